"""Read one submission, however it was edited, and work out which cell is which."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from IPython.core.inputtransformer2 import TransformerManager

from ..book.notebooks import WRITTEN_STUB
from .assignment import Assignment, Item, names_bound
from .inbox import MAX_BYTES, Opener

_MARKER = re.compile(r"^(?:# |\*\*)(Answer to|Test of) question (\d+), assignment (\w+)\**", re.M)


class Unmarkable(Exception):
    """No mark can be had. The arguments are the status and the reason."""


class _Cell(NamedTuple):
    kind: str
    source: str
    label: str  # nbgrader's name for it, such as "answer-2", or "" if that was stripped.


@dataclass
class Submission:
    """The code to run, in order; each question's own cells; and what had to be put right."""

    code: list[str] = field(default_factory=list)
    answers: dict[str, list[str]] = field(default_factory=dict)
    repairs: list[str] = field(default_factory=list)


def _only_notebook(files: Mapping[str, list[Opener]]) -> bytes:
    if not files:
        raise Unmarkable("no notebook", "no .ipynb file was handed in")
    contents = set()
    for name, opener in ((key, opener) for key in files for opener in files[key]):
        try:
            with opener() as file:
                content = file.read(MAX_BYTES + 1)
        except Exception as error:  # A zip can be damaged, encrypted or oddly compressed.
            raise Unmarkable(
                "corrupt", f"{name} could not be read ({type(error).__name__})"
            ) from None
        if len(content) > MAX_BYTES:
            raise Unmarkable("too large", f"{name} is over {MAX_BYTES // 10**6} MB")
        contents.add(content)
        if len(contents) > 1:
            raise Unmarkable("several notebooks", f"keep one of: {', '.join(files)}")
    return contents.pop()


def _cell(raw: Any) -> _Cell:
    source = raw.get("source") or ""
    text = "".join(source).replace("\r\n", "\n").encode(errors="replace").decode().strip()
    try:
        label = str(raw["metadata"]["nbgrader"]["grade_id"])
    except (KeyError, TypeError):
        label = ""
    return _Cell(raw["cell_type"], text, label)


def _cells(content: bytes) -> list[_Cell]:
    """Parsed leniently: nbformat would reject a notebook over a duplicated cell id."""
    try:
        try:
            notebook = json.loads(content)  # This reads UTF-8 and UTF-16, with or without a mark.
        except UnicodeDecodeError:
            notebook = json.loads(content.decode("cp1252", errors="replace"))
        return [_cell(raw) for raw in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Unmarkable("corrupt", "the file is not a readable Jupyter notebook") from None


def _check_identity(cells: list[_Cell], assignment: Assignment) -> None:
    text = "\n".join(cell.source for cell in cells)
    codes = set(re.findall(r"assignment ([0-9a-f]{10})\b", text))
    if assignment.code in codes:
        return
    if codes:
        reason = f"this is assignment {min(codes)}, not {assignment.code}"
        raise Unmarkable("wrong assignment", reason)
    if not any(item.statement.strip() in text for item in assignment.items):
        raise Unmarkable("wrong assignment", "it holds none of this assignment's questions")


def _role(cell: _Cell, assignment: Assignment) -> str:
    """The cell's label, taken from its text if the metadata is gone."""
    markers = [found for found in _MARKER.findall(cell.source) if found[2] == assignment.code]
    if markers:  # An answer merged with its test is still an answer.
        kind, number, _ = min(markers)
        return f"{kind.split()[0].lower()}-{number}"
    return cell.label


def _sets(source: str, item: Item) -> bool:
    try:
        python = TransformerManager().transform_cell(source)
    except Exception:  # The tokenizer has its own ways to reject broken code.
        return False
    return bool(names_bound(python) & set(item.answer_names))


def _written_answer(cells: list[_Cell], roles: list[str], label: str, item: Item) -> list[str]:
    """The labelled cells, and any unlabelled text between the question and the next one."""
    texts, is_inside = [], False
    for cell, role in zip(cells, roles, strict=True):
        if cell.source.startswith("## Question "):
            is_inside = cell.source.startswith(item.statement.splitlines()[0])
            texts.append(cell.source.replace(item.statement.strip(), "") if is_inside else "")
        elif role == label or (is_inside and not role and cell.kind != "code"):
            texts.append(_MARKER.sub("", cell.source).replace(WRITTEN_STUB, ""))
    return list(dict.fromkeys(text.strip() for text in texts if text.strip()))


def _repairs(cells: list[_Cell], roles: list[str], assignment: Assignment) -> list[str]:
    counts, repairs, order = Counter(roles), [], []
    for number, item in enumerate(assignment.items, start=1):
        answer, test = f"answer-{number}", f"test-{number}"
        order += [answer, test]
        if counts[answer] != 1:
            fate = "was copied" if counts[answer] else "is missing"
            repairs.append(f"the answer cell of question {number} {fate}")
        tests = [cell.source for cell, role in zip(cells, roles, strict=True) if role == test]
        if item.test and tests != [item.visible_test.strip()]:
            repairs.append(f"the test of question {number} was restored")
    places = [order.index(role) for role in dict.fromkeys(roles) if role in order]
    if places != sorted(places):
        repairs.append("cells were out of order")
    if not any(cell.label for cell in cells):
        repairs.append("cell metadata was missing")
    return repairs


def read_submission(files: Mapping[str, list[Opener]], assignment: Assignment) -> Submission:
    cells = _cells(_only_notebook(files))
    _check_identity(cells, assignment)
    roles = [_role(cell, assignment) for cell in cells]
    # A spare copy of a stub must not undo an answer, and tests come from the record.
    given = {"", assignment.setup, *(item.stub.strip() for item in assignment.items)}
    code = [
        (cell.source, role)
        for cell, role in zip(cells, roles, strict=True)
        if cell.kind == "code" and cell.source not in given and not role.startswith("test-")
    ]
    submission = Submission([source for source, _ in code], {}, _repairs(cells, roles, assignment))
    for number, item in enumerate(assignment.items, start=1):
        label = f"answer-{number}"
        submission.answers[item.name] = (
            list(dict.fromkeys(s for s, role in code if role == label or _sets(s, item)))
            if item.test
            else _written_answer(cells, roles, label, item)
        )
    return submission
