"""Find each student's notebooks in a folder or a zip. Nothing is extracted or modified."""

import contextlib
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

MAX_BYTES = 50_000_000
_NOTEBOOK = re.compile(r"(.*)\.ipynb(\.txt|\.json)?", re.I | re.S)
_OTHER_WORK = (".pdf", ".py", ".zip", ".docx")  # Loose files that are probably a student's.
_CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")

Opener = Callable[[], IO[bytes]]
Entry = tuple[tuple[str, ...], Opener | None]  # A folder has no opener.


@dataclass
class Inbox:
    """For each student, their notebooks by file name; and the loose files that were passed over."""

    notebooks: dict[str, dict[str, list[Opener]]] = field(default_factory=dict)
    ignored: list[str] = field(default_factory=list)


def _readable(name: str) -> str:
    raw = name.encode("utf-8", "surrogateescape")
    try:
        return unicodedata.normalize("NFC", raw.decode("utf-8"))
    except UnicodeDecodeError:
        return raw.decode("latin-1")


def _folder_entries(folder: Path) -> Iterator[Entry]:
    for path in sorted(folder.rglob("*")):
        parts = tuple(map(_readable, path.relative_to(folder).parts))
        yield parts, partial(io.FileIO, path) if path.is_file() else None


def _zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so.
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        parts = tuple(part for part in re.split(r"[/\\]", _readable(name)) if part.strip("."))
        yield parts, None if member.is_dir() else partial(archive.open, member)


def _is_clutter(part: str) -> bool:
    is_hidden = part.startswith(".") and not _NOTEBOOK.fullmatch(part)
    return is_hidden or part.startswith("._") or part in _CLUTTER


def _without_wrapper(entries: list[Entry], source: Path) -> list[Entry]:
    """Drop a folder that holds the whole class, as opposed to one student's work."""
    tops = {parts[0] for parts, opener in entries if len(parts) > 1 or opener is None}
    if len(tops) != 1 or any(len(p) == 1 and _NOTEBOOK.fullmatch(p[0]) for p, _ in entries):
        return entries
    inside = [parts for parts, _ in entries if len(parts) > 1 and _NOTEBOOK.fullmatch(parts[-1])]
    owners = {parts[1] for parts in inside}
    is_class = len(owners) > (1 if source.is_file() or all(len(p) > 2 for p in inside) else 2)
    if is_class or tops == {source.stem}:
        unwrapped = [
            (parts[1:] if parts[0] in tops else parts, opener) for parts, opener in entries
        ]
        return _without_wrapper([entry for entry in unwrapped if entry[0]], source)
    return entries


def _sort(entries: Iterator[Entry], source: Path) -> Inbox:
    inbox = Inbox()
    kept = [
        (parts, opener) for parts, opener in entries if parts and not any(map(_is_clutter, parts))
    ]
    for parts, opener in _without_wrapper(kept, source):
        notebook = _NOTEBOOK.fullmatch(parts[-1])
        if len(parts) > 1 or (opener is None and not notebook):
            student = parts[0]
        elif notebook or parts[0].lower().endswith(_OTHER_WORK):
            student = (notebook[1] or parts[0]) if notebook else PurePosixPath(parts[0]).stem
        else:
            inbox.ignored.append(parts[0])
            continue
        files = inbox.notebooks.setdefault(student, {})
        if notebook and opener:
            files.setdefault("/".join(parts), []).append(opener)
    return inbox


@contextlib.contextmanager
def open_inbox(source: Path) -> Iterator[Inbox]:
    if source.is_dir():
        yield _sort(_folder_entries(source), source)
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            yield _sort(_zip_entries(archive), source)
    else:
        found = "neither" if source.exists() else "nothing"
        raise ValueError(f"submissions must be a folder or a zip file; found {found} at {source}")
