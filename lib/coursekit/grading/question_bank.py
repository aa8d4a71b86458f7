"""Graded questions: read their files, and draw their parameters from a seed."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from nbformat import NotebookNode

from ..book.notebooks import read_myst, tags

BUILT_IN = Path(__file__).with_name("questions")
SETUP = "import numpy as np\nimport sympy\n\nimport surrogate_risk as sr"


@dataclass(frozen=True)
class Question:
    """One question with its parameters filled in. A written one has a rubric and no test."""

    name: str
    title: str
    points: float
    statement: str
    answer: str = ""
    test: str = ""
    rubric: str = ""


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _role(cell: NotebookNode) -> str:
    marked = [tag for tag in tags(cell) if tag in ("parameters", "test", "rubric")]
    return marked[0] if marked else "answer" if cell.cell_type == "code" else "statement"


def draw_question(path: Path, seed: int) -> Question:
    """The question in a file, for one seed. Its name is ``FOLDER-FILE``."""
    name = f"{path.parent.name}-{path.stem}"
    try:
        notebook = read_myst(path)
    except Exception as error:  # jupytext and YAML have exception types of their own.
        raise ValueError(f"{path} is not a readable MyST notebook: {error}") from None
    parts = {_role(cell): cell.source for cell in notebook.cells}
    points = notebook.metadata.get("points")
    shape = set(parts) - {"parameters"}
    if len(parts) != len(notebook.cells) or shape not in (
        {"statement", "answer", "test"},
        {"statement", "rubric"},
    ):
        raise ValueError(
            f"{path} must hold one statement, then an answer and a test, or else a rubric; "
            f"got {', '.join(map(_role, notebook.cells))}"
        )
    if isinstance(points, bool) or not isinstance(points, int | float) or not 0 < points < np.inf:
        raise ValueError(f"{path} must give positive points in its front matter; got {points!r}")
    if "answer" in parts and "BEGIN SOLUTION" not in parts["answer"]:
        raise ValueError(
            f"{path} must mark its solution with ### BEGIN SOLUTION, or students see it"
        )
    if "test" in parts and "BEGIN HIDDEN TESTS" not in parts["test"]:
        raise ValueError(
            f"{path} must mark tests with ### BEGIN HIDDEN TESTS, or students see them"
        )

    # Each question has a stream of its own, so adding a chapter changes no other question.
    entropy = int.from_bytes(hashlib.sha256(f"{seed}/{name}".encode()).digest())
    values: dict[str, Any] = {"np": np, "rng": np.random.default_rng(entropy)}
    try:
        exec(parts.pop("parameters", ""), values)
    except Exception as error:
        raise ValueError(f"{path}: its parameters cell failed with {error!r}") from error

    def fill(placeholder: re.Match[str]) -> str:
        if placeholder[1] not in values:
            raise ValueError(f"{path} uses {placeholder[0]}, which its parameters do not define")
        return str(_plain(values[placeholder[1]]))

    filled = {role: re.sub(r"<<(\w+)>>", fill, text) for role, text in parts.items()}
    heading, _, statement = filled.pop("statement").partition("\n")
    if not heading.startswith("#"):
        raise ValueError(f"{path} must open its statement with a heading; got {heading!r}")
    return Question(name, heading.lstrip("# "), points, statement.strip(), **filled)


def question_files(chapter: str, *folders: Path) -> list[Path]:
    """A chapter's question files in the given banks, each of which has a folder per chapter."""
    return [path for folder in folders for path in sorted((folder / chapter).glob("*.md"))]
