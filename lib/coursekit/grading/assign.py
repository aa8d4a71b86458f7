"""Make an assignment folder: a notebook for students, one with solutions, and the record."""

import ast
import hashlib
from collections.abc import Sequence
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ..book.contents import Chapter, chapters
from ..book.notebooks import (
    WRITTEN_STUB,
    as_json,
    without_hidden_tests,
    without_solution,
    write_text,
)
from ..book.repository import install_code
from .assignment import RECORD, Assignment, Item, names_bound
from .question_bank import BUILT_IN, SETUP, Question, draw_question, question_files


def find_chapters(wanted: Sequence[str]) -> list[Chapter]:
    """Chapters by number or name, once each and in reading order."""
    known = {key: c for c in chapters().values() for key in (str(c.number), c.name)}
    keys = [key.strip().lower() for given in wanted for key in given.split(",") if key.strip()]
    unknown = [key for key in keys if key.removesuffix(".md") not in known]
    if unknown or not keys:
        choices = ", ".join(f"{c.number} ({c.name})" for c in chapters().values())
        raise ValueError(f"chapters must be among {choices}; got {', '.join(unknown) or 'none'}")
    return sorted({known[key.removesuffix(".md")] for key in keys}, key=lambda c: c.number)


def prerequisite_warnings(chosen: Sequence[Chapter]) -> list[str]:
    return [
        f"Chapter {chapter.number} builds on Chapter {need.number} ({need.title}), "
        "which is not part of this assignment."
        for chapter in chosen
        for need in map(chapters().__getitem__, chapter.prerequisites)
        if need not in chosen
    ]


def _draw(chosen: Sequence[Chapter], seed: int, private: Path | None) -> list[Question]:
    if private is not None:
        files = sorted(private.rglob("*.md"))
        if not files:
            raise ValueError(f"questions must be a folder of CHAPTER/NAME.md files; got {private}")
        for path in files:
            is_placed = path.parent.parent == private and path.parent.name in chapters()
            if (
                not is_placed
                and path.name != "README.md"
                and ".ipynb_checkpoints" not in path.parts
            ):
                raise ValueError(
                    f"{path} must sit in a folder named one of {', '.join(chapters())}"
                )
    banks = [BUILT_IN] if private is None else [BUILT_IN, private]
    # A private file takes the place of a built-in one of the same name.
    paths = {(c.name, path.name): path for c in chosen for path in question_files(c.name, *banks)}
    return [draw_question(path, seed) for path in paths.values()]


def _names_tested(question: Question) -> list[str]:
    try:
        ast.parse(question.answer)
        nodes = ast.walk(ast.parse(question.test))
    except SyntaxError as error:
        raise ValueError(f"question {question.name} is not valid Python: {error}") from None
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    names = used & names_bound(question.answer) - names_bound(question.test)
    if question.test and not names:
        raise ValueError(f"the test of question {question.name} uses no name that its answer sets")
    return sorted(names)


def _item(question: Question, number: int, code: str) -> Item:
    label, statement = f"question {number}, assignment {code}", question.statement
    points = f"{question.points:g} point{'s' * (question.points != 1)}"
    heading = f"## Question {number}: {question.title} ({points})"
    if question.test:
        stub = f"# Answer to {label}\n{without_solution(question.answer)}"
        test = f"# Test of {label}\n{question.test}"
    else:
        stub, test = f"**Answer to {label}**\n\n{WRITTEN_STUB}", ""
    return Item(
        name=question.name,
        title=question.title,
        points=question.points,
        statement=f"{heading}\n\n{statement}",
        stub=stub,
        visible_test=without_hidden_tests(test),
        test=test,
        answer_names=_names_tested(question),
    )


def _graded(cell: NotebookNode, name: str, *, solution: bool, points: float | None) -> NotebookNode:
    cell.metadata["nbgrader"] = {
        "schema_version": 3,
        "grade_id": name,
        "solution": solution,
        "grade": points is not None,
        "locked": not solution,
        "task": False,
    } | ({} if points is None else {"points": points})
    return cell


def _introduction(assignment: Assignment, chosen: Sequence[Chapter]) -> str:
    reading = "\n".join(f"- Chapter {c.number}: {c.title} ({c.minutes} minutes)" for c in chosen)
    warnings = "".join(f"**Prerequisite.** {text}\n\n" for text in prerequisite_warnings(chosen))
    return (
        f"# Surrogate losses: assignment {assignment.code}\n\n"
        f"**Reading**\n\n{reading}\n\n{warnings}"
        "Run the first code cell, then put each answer in its answer cell, keeping the cell's "
        "first line. You may add cells. The test under an answer checks only its form; further "
        "tests run when it is graded. Hand in this notebook.\n\n"
        "On Binder, work is lost after 10 idle minutes. Keep a copy with *File → Download*, and "
        "restore it with *Upload Files*."
    )


def _notebook(assignment: Assignment, introduction: str, solutions: Sequence[Question] = ()) -> str:
    setup = _graded(new_code_cell(assignment.setup), "setup", solution=False, points=None)
    cells = [new_markdown_cell(introduction), setup]
    for number, item in enumerate(assignment.items, start=1):
        answer, test = item.stub, item.visible_test
        if solutions:
            solved = solutions[number - 1]
            rubric = f"BEGIN SOLUTION\n\n{solved.rubric}\n\nEND SOLUTION"
            answer = f"{item.stub.splitlines()[0]}\n{solved.answer or chr(10) + rubric}"
            test = item.test
        cells.append(new_markdown_cell(item.statement))
        if item.test:
            cells += [
                _graded(new_code_cell(answer), f"answer-{number}", solution=True, points=None),
                _graded(new_code_cell(test), f"test-{number}", solution=False, points=item.points),
            ]
        else:
            written = new_markdown_cell(answer)
            cells.append(_graded(written, f"answer-{number}", solution=True, points=item.points))
    return as_json(cells)


def assign(
    chosen: Sequence[Chapter], seed: int, out: Path, private: Path | None = None
) -> Assignment:
    """Create the folder ``out``. Nothing is written unless every question could be drawn."""
    if out.exists() or out.is_symlink():
        raise ValueError(f"{out} already exists, and is never overwritten; choose another --out")
    questions = _draw(chosen, seed, private)
    code = hashlib.sha256(repr([q.statement for q in questions]).encode()).hexdigest()[:10]
    items = [_item(question, number, code) for number, question in enumerate(questions, start=1)]
    setup = f"{install_code()}\n\n{SETUP}"
    assignment = Assignment(code, seed, [chapter.name for chapter in chosen], setup, items)
    introduction = _introduction(assignment, chosen)
    files = {
        "assignment.ipynb": _notebook(assignment, introduction),
        "solution.ipynb": _notebook(assignment, introduction, questions),
        RECORD: assignment.as_json(),
        ".gitignore": "# Solutions and grades must not reach a public fork.\n*\n",
    }
    out.mkdir(parents=True)
    for name, text in files.items():
        write_text(out / name, text)
    return assignment
