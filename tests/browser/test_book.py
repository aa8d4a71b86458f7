"""Every page of the built book, in Chromium. `make test` builds the book first."""

import gzip
import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from axe_playwright_python.sync_playwright import Axe
from pypdf import PdfReader

from coursekit.book.browser import serve, visit
from coursekit.book.contents import ROOT, chapters
from coursekit.book.pdf import print_book
from coursekit.book.practice import read_practice

HTML = ROOT / "_build/html"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
PAGES = [TOC["root"], *(entry["file"] for part in TOC["parts"] for entry in part["chapters"])]
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def site():
    assert (HTML / "index.html").exists(), "run `make book` first"
    with serve(HTML) as address:
        yield address


@pytest.fixture
def page(browser, site):
    """A tab that fails its test on a script error, a missing file or a third-party request."""
    tab, faults = browser.new_page(), []

    def refuse(route):
        faults.append(f"third party: {route.request.url}")
        route.abort()

    tab.route(lambda url: not url.startswith(site), refuse)
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
    yield tab
    tab.close()
    assert not faults


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]*)"', path.read_text(encoding="utf-8")))


def dead_links(page, site):
    for address in page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)"):
        parts = urlsplit(address)
        target = HTML / unquote(parts.path[1:])
        if address.startswith(site) and not (
            target.is_file() and (not parts.fragment or unquote(parts.fragment) in anchors(target))
        ):
            yield address


def serious_findings(page):
    # axe's preloading fetches imported style sheets from the wrong folder.
    options = {"resultTypes": ["violations"], "preload": False}
    violations = Axe().run(page, options=options).response["violations"]
    return [
        (found["id"], [node["html"][:150] for node in found["nodes"][:3]])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("name", PAGES)
def test_page(page, site, name):
    visit(page, f"{site}/{name}.html")
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    assert not page.locator(
        "mjx-merror, mjx-mtext[style*='red'], .output.stderr, .traceback"
    ).count()
    assert not page.locator("article .math:not(:has(mjx-container))").count()
    assert not list(dead_links(page, site))

    pictures = page.eval_on_selector_all(
        "article img", "images => images.map(i => [i.alt, i.getAttribute('src'), i.naturalWidth])"
    )
    assert all(len(alt.split()) >= 8 and width for alt, _, width in pictures)
    assert len({alt for alt, _, _ in pictures}) == len(pictures)
    own = [HTML / f"{name}.html"]
    own += [own[0].parent / source for _, source, _ in pictures if not source.startswith("data:")]
    assert sum(len(gzip.compress(path.read_bytes())) for path in own) < 1_000_000

    for slider in page.locator(".course-slider").all():
        control, shown = slider.locator("input"), slider.locator("img:visible")
        control.press("Home")
        before = shown.get_attribute("src"), slider.locator("output").inner_text()
        control.press("ArrowRight")
        assert shown.get_attribute("src") != before[0]
        assert slider.locator("output").inner_text() != before[1]

    page.add_style_tag(content="* { transition: none !important }")
    assert not serious_findings(page)
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    page.set_viewport_size({"width": 375, "height": 700})
    page.evaluate("dispatchEvent(new Event('resize'))")
    assert not serious_findings(page)
    assert page.evaluate(SIDEWAYS) == 0
    overhang = """boxes => boxes.filter(box => box.getBoundingClientRect().right > 376
        && !box.closest('table, .course-wide')).map(box => box.textContent)"""
    assert not page.eval_on_selector_all("article mjx-container", overhang)


def test_the_menu_opens_on_a_phone(page, site):
    page.set_viewport_size({"width": 375, "height": 700})
    visit(page, f"{site}/chapters/notation.html")
    page.locator(".primary-toggle:visible").first.click()
    page.locator(".bd-sidebar-primary").get_by_role("link", name="Bibliography").click(timeout=5000)
    page.wait_for_url("**/bibliography.html")


def test_search_finds_conductivity(page, site):
    page.goto(f"{site}/search.html?q=conductivity")
    page.locator("#search-results a[href*='chapters/intensity']").first.wait_for()


def test_there_are_at_least_five_sliders():
    pages = [(HTML / f"{name}.html").read_text(encoding="utf-8") for name in PAGES]
    assert sum(text.count('class="course-slider"') for text in pages) >= 5


def test_a_handout_has_the_exercises_but_no_solutions(browser, site, tmp_path):
    chapter = chapters()["psi-transform"]
    print_book(browser, HTML, tmp_path, [chapter])
    handout = PdfReader(tmp_path / "03-psi-transform.pdf")
    text = " ".join(sheet.extract_text() for sheet in handout.pages)
    assert f"Exercise 3.{len(read_practice(chapter)[1])}" in text
    assert "Hint" in text and "Solution" not in text
    links = [link.get_object() for sheet in handout.pages for link in sheet.annotations or []]
    assert sum("/Dest" in link for link in links) > 10
    assert not any(str(link.get("/A", {}).get("/URI")).startswith("http://127") for link in links)
