"""The record in an assignment folder: all that grading needs, in a versioned format."""

import ast
import json
from dataclasses import asdict, dataclass
from pathlib import Path

FORMAT = 1
RECORD = "assignment.json"


@dataclass(frozen=True)
class Item:
    """One question as it was set. A written one has no test."""

    name: str
    title: str
    points: float
    statement: str
    stub: str
    visible_test: str
    test: str
    answer_names: list[str]


@dataclass(frozen=True)
class Assignment:
    """``code`` identifies the assignment inside the cells, where no editor strips it."""

    code: str
    seed: int
    chapters: list[str]
    setup: str
    items: list[Item]

    @property
    def marked(self) -> list[Item]:
        return [item for item in self.items if item.test]

    def as_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1, ensure_ascii=False) + "\n"

    @classmethod
    def load(cls, folder: Path) -> "Assignment":
        path = folder / RECORD
        if not path.is_file():
            raise ValueError(f"{folder} is not a folder made by `assign`: it has no {RECORD}")
        try:
            record = json.loads(path.read_text(encoding="utf-8-sig"))
            if (version := record.pop("format")) == FORMAT:
                return cls(**record | {"items": [Item(**item) for item in record["items"]]})
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"{path} is damaged: {error!r}") from None
        raise ValueError(f"{path} has format {version}, but this release reads format {FORMAT}")


def names_bound(code: str) -> set[str]:
    """The global names that Python code sets; none if it does not parse."""
    try:
        pending: list[ast.AST] = [ast.parse(code)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return set()
    names = set()
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            pending.extend(ast.iter_child_nodes(node))
    return names
