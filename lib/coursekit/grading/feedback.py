"""One self-contained page of feedback for each student."""

import re
from collections.abc import Iterable
from html import escape

from .assignment import Assignment, Item
from .gradebook import Row, key_of
from .marking import Result

_STYLE = (
    "body{font:16px/1.5 sans-serif;max-width:46em;margin:2em auto;padding:0 1em}"
    "pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#f3f4f5;padding:.7em}"
    "h2{font-size:1.15em;border-top:1px solid #ccc;padding-top:.8em}"
)
_LONGEST_ANSWER = 20_000
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.I)  # Not file names on Windows.


def file_names(students: Iterable[str]) -> dict[str, str]:
    """A file name for each student that is safe, and distinct even where case is ignored."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for student in students:
        safe = re.sub(r"[^\w .,'()-]", "_", student)[:50].strip(". ")
        if safe != student or safe.casefold() in taken or _RESERVED.fullmatch(safe):
            safe = f"{safe}-{key_of(student)}"
        taken.add(safe.casefold())
        names[student] = f"{safe}.html"
    return names


def _block(text: str) -> str:
    cut = "\n[cut short]" if len(text) > _LONGEST_ANSWER else ""
    return f"<pre>{escape(text[:_LONGEST_ANSWER])}{cut}</pre>"


def _section(number: int, item: Item, result: Result, row: Row) -> str:
    mark = row.get(item.name) or ("no mark" if item.test else "not yet marked")
    parts = [
        f"<h2>Question {number}: {escape(item.title)}</h2>",
        f"<p><strong>{escape(mark)}</strong> (out of {item.points:g}). "
        f"{escape(result.comments.get(item.name, ''))}</p>",
    ]
    if answers := result.answers.get(item.name):
        parts += ["<p>Your answer:</p>", _block("\n\n".join(answers))]
    elif result.answers and not item.test:
        parts.append("<p>No answer was found.</p>")
    if printed := result.printed.get(item.name):
        parts += ["<p>It printed:</p>", _block(printed)]
    return "\n".join(parts)


def feedback_page(student: str, result: Result, row: Row, assignment: Assignment) -> bytes:
    score = f"{row['score']} out of {row['max_score']}" if row["score"] else "none could be given"
    sections = [
        _section(number, item, result, row) for number, item in enumerate(assignment.items, start=1)
    ]
    title = f"Feedback for {escape(student)}"
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body><h1>{title}</h1>",
        f"<p>Assignment {escape(assignment.code)}. Automatic score: <strong>{score}</strong>.</p>",
        f"<p>Status: {escape(result.status)} ({escape(result.reason)}).</p>",
        *sections,
        "</body></html>\n",
    ]
    return "\n".join(lines).encode(errors="replace")
