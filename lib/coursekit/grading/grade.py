"""Grade a class. Files are replaced whole and at the end, so an interruption loses nothing."""

import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from .assignment import Assignment
from .feedback import feedback_page, file_names
from .gradebook import as_csv, merged_rows, read_rows
from .inbox import Inbox, open_inbox
from .marking import Result, mark
from .session import Limits


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)


def _mark_all(assignment: Assignment, inbox: Inbox, limits: Limits, jobs: int) -> dict[str, Result]:
    pool = ThreadPoolExecutor(jobs)  # Each thread only waits on a worker process.
    try:
        futures = {
            student: pool.submit(mark, assignment, inbox.notebooks[student], limits)
            for student in sorted(inbox.notebooks, key=lambda name: (name.casefold(), name))
        }
        for _ in tqdm(as_completed(futures.values()), "Grading", len(futures), unit="student"):
            pass
        return {student: future.result() for student, future in futures.items()}
    finally:
        limits.cancelled.set()
        pool.shutdown(cancel_futures=True)


def grade(folder: Path, submissions: Path, limits: Limits, jobs: int) -> dict[str, Result]:
    """Write ``grades.csv`` and ``feedback/`` in the assignment's folder."""
    assignment, sheet = Assignment.load(folder), folder / "grades.csv"
    read_rows(sheet, assignment)  # If the old marks cannot be kept, say so before the long part.
    if folder.resolve().is_relative_to(submissions.resolve()):
        raise ValueError(f"submissions must not contain the assignment's folder; got {submissions}")
    with open_inbox(submissions) as inbox:
        for name in inbox.ignored:
            print(f"Ignored, as it is not a notebook: {name!r}", file=sys.stderr)
        if not inbox.notebooks:
            raise ValueError(f"{submissions} holds no STUDENT.ipynb and no STUDENT/ folder")
        results = _mark_all(assignment, inbox, limits, jobs)

    # Read again, because marks may have been typed in the meantime.
    rows = merged_rows(read_rows(sheet, assignment), results, assignment)
    (folder / "feedback").mkdir(exist_ok=True)
    for (student, name), row in zip(file_names(results).items(), rows, strict=False):
        _replace(
            folder / "feedback" / name, feedback_page(student, results[student], row, assignment)
        )
    if sheet.exists():
        _replace(folder / "grades.previous.csv", sheet.read_bytes())
    _replace(sheet, as_csv(rows, assignment))
    return results
