"""grades.csv: rewrite the automatic marks, and keep all that the instructor typed."""

import csv
import hashlib
import io
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from .assignment import Assignment
from .marking import Result

Row = dict[str, str]
_FIRST = ["student", "status", "score", "max_score"]
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d+)?|[.,]\d+)")


def key_of(student: str) -> str:
    """A name for the row that no spreadsheet alters, as it would 007 or an accented name."""
    return "k" + hashlib.sha256(student.encode()).hexdigest()[:10]


def _as_text(value: str) -> str:
    """A leading apostrophe stops a spreadsheet from reading text as a formula."""
    # Some locales split on semicolons, so what follows one can open a cell too.
    return re.sub(r"(^|;)(?=\s*[=+@-]|[\t\r])", r"\1'", value)


def _decoded(content: bytes) -> str:
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _table(path: Path, known: list[str]) -> tuple[list[str], list[list[str]]]:
    text = _decoded(path.read_bytes())
    spelling = {name.lower(): name for name in known}
    for delimiter in ",;\t|":
        try:
            reader = csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
            )
            lines = [[cell.strip() for cell in line] for line in reader]
        except csv.Error:
            continue
        for place, line in enumerate(lines):
            header = [spelling.get(cell.lower(), cell) for cell in line]
            if {"student", "status"} <= set(header):
                return header, [line for line in lines[place + 1 :] if any(line)]
    raise ValueError(
        f"{path} has no header with the columns student and status, so the marks in it could "
        "not be kept; mend it, or move it away to start afresh"
    )


def columns_of(assignment: Assignment) -> list[str]:
    return [*_FIRST, *(item.name for item in assignment.items), "reason", "key"]


def read_rows(path: Path, assignment: Assignment) -> list[Row]:
    """The rows of an earlier grades.csv, however a spreadsheet has saved it since."""
    if not path.exists():
        return []
    header, lines = _table(path, columns_of(assignment))
    width = max(map(len, [header, *lines]))
    names: list[str] = []
    for place, name in enumerate(header + [""] * (width - len(header)), start=1):
        names.append(name if name and name not in names else f"{name or 'column'} {place}")
    numeric = {"score", "max_score", *(item.name for item in assignment.items)}
    rows = []
    for line in lines:
        row = {
            name: value for name, value in zip(names, line, strict=False) if value or name in header
        }
        if "key" in header and not re.fullmatch(r"(k\w{10})?", row.get("key", "")):
            raise ValueError(
                f"{path}: the row of {row.get('student')!r} has slipped out of its columns; "
                "if a mark has a decimal comma, write it with a point"
            )
        for name in numeric & set(row):
            if _NUMBER.fullmatch(row[name]):
                row[name] = row[name].replace(",", ".")
        rows.append(row)
    return rows


def _row_key(row: Row) -> str:
    name = unicodedata.normalize("NFC", row.get("student", ""))
    return row.get("key") or key_of(re.sub(r"(^|;)'(?=\s*[=+@-])", r"\1", name))


def merged_rows(
    earlier: list[Row], results: Mapping[str, Result], assignment: Assignment
) -> list[Row]:
    """A row for each result, and after them the earlier rows of students not graded this time."""
    remaining, rows = list(earlier), []
    for student, result in results.items():
        # Of two rows for one student the first is updated, and the second stays as it is.
        row = next((old for old in remaining if _row_key(old) == key_of(student)), None)
        if row is not None:
            remaining.remove(row)
        marks = {item.name: result.marks.get(item.name) for item in assignment.marked}
        marks["score"] = sum(result.marks.values()) if result.marks else None
        marks["max_score"] = sum(item.points for item in assignment.marked)
        rows.append(
            (row or {})
            | {"student": _as_text(student), "status": result.status}
            | {name: "" if value is None else f"{value:g}" for name, value in marks.items()}
            | {"reason": result.reason, "key": key_of(student)}
        )
    return rows + remaining


def as_csv(rows: list[Row], assignment: Assignment) -> bytes:
    columns = list(
        dict.fromkeys([*columns_of(assignment), *(name for row in rows for name in row)])
    )
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for line in [columns, *([row.get(name, "") for name in columns] for row in rows)]:
        writer.writerow(cell if _NUMBER.fullmatch(cell) else _as_text(cell) for cell in line)
    text = buffer.getvalue()
    # Excel reads accents correctly only after a byte-order mark.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace")
