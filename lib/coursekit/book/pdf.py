"""Print the built book with Chromium: a handout for each chapter, and the whole book."""

import io
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Browser, Page
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, NameObject

from .browser import serve, visit
from .contents import Chapter, chapters

# Chromium records a place only if its own page links to it, so link to them all, unseen.
_PREPARE = """() => {
  document.documentElement.dataset.theme = "light";
  document.querySelectorAll(".course-solution").forEach(solution => solution.remove());
  const links = [...document.querySelectorAll(".bd-article [id]")].map(
    target => Object.assign(document.createElement("a"), {href: "#" + target.id}));
  document.querySelector(".bd-article").append(...links);
}"""
_FOOTER = (
    '<div style="font:8px sans-serif;width:100%;text-align:center">'
    '<span class="title"></span> · <span class="pageNumber"></span></div>'
)


def _print(page: Page, address: str) -> tuple[str, bytes]:
    visit(page, address)
    page.evaluate(_PREPARE)
    page.evaluate("document.title = document.title.split(' — ')[0]")
    return page.title(), page.pdf(
        format="A4",
        scale=0.8,
        print_background=True,
        margin={"top": "18mm", "bottom": "20mm", "left": "20mm", "right": "20mm"},
        display_header_footer=True,
        header_template="<span></span>",
        footer_template=_FOOTER,
    )


def _bind(printed: dict[str, tuple[str, bytes]], site: str, path: Path) -> None:
    """Join printed pages. A link between them jumps within the file; one to elsewhere is text."""
    writer = PdfWriter()
    places: dict[tuple[str, str], ArrayObject] = {}
    owners: list[str] = []
    for name, (title, content) in printed.items():
        part, first = PdfWriter(io.BytesIO(content)), len(owners)
        for sheet in part.pages:
            writer.add_page(sheet, excluded_keys=["/StructParents"])
            owners.append(name)
        writer.add_outline_item(title=title, page_number=first)
        places[name, ""] = ArrayObject([writer.pages[first].indirect_reference, NameObject("/Fit")])
        for anchor, target in part.named_destinations.items():
            sheet = writer.pages[first + (part.get_destination_page_number(target) or 0)]
            place = ArrayObject([sheet.indirect_reference, *target.dest_array[1:]])
            places[name, anchor.lstrip("/")] = place

    for name, sheet in zip(owners, writer.pages, strict=True):
        kept = ArrayObject()
        for reference in sheet.annotations or []:
            link = reference.get_object()
            address = str(link.get("/A", {}).get("/URI", ""))
            if "/Dest" in link or address.startswith(site):
                parts = urlsplit(address)
                owner = parts.path.lstrip("/").removesuffix(".html") or name
                anchor = str(link.get("/Dest", unquote(parts.fragment))).lstrip("/")
                if (found := places.get((owner, anchor), places.get((owner, "")))) is None:
                    continue
                link.pop("/A", None)
                link[NameObject("/Dest")] = found
            kept.append(reference)
        sheet[NameObject("/Annots")] = kept
    writer.compress_identical_objects()
    writer.write(path)


def print_book(browser: Browser, html: Path, out: Path, chosen: Sequence[Chapter]) -> None:
    """Write the chosen chapters' handouts and, if that is all of them, ``book.pdf``."""
    if not (html / "index.html").exists():
        raise SystemExit(f"There is no book in {html}; run `make book` first.")
    references = "chapters/bibliography"
    files = {
        f"{c.number:02}-{c.name}": [f"chapters/{c.name}", f"exercises/solved/{c.name}", references]
        for c in chosen
    }
    if len(chosen) == len(chapters()):
        body = [name for names in files.values() for name in names[:-1]]
        back = [f"chapters/{name}" for name in ("notation", "sources", "api")]
        files["book"] = ["chapters/index", *body, *back, references]
    out.mkdir(parents=True, exist_ok=True)
    with serve(html) as site:
        page = browser.new_page()
        needed = dict.fromkeys(name for names in files.values() for name in names)
        printed = {name: _print(page, f"{site}/{name}.html") for name in needed}
    for file, names in files.items():
        _bind({name: printed[name] for name in names}, site, out / f"{file}.pdf")
    print(f"Wrote {len(files)} files to {out}.")
