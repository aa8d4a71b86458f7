"""Mark one submission, so that whatever goes wrong in a question costs only that question."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from nbformat.v4 import new_code_cell, new_output
from nbgrader.utils import determine_grade

from .assignment import Assignment, Item
from .inbox import Opener
from .session import DIED, TIMEOUT, Limits, Outcome, Session, Stopped, start_session
from .submission import Submission, Unmarkable, read_submission


@dataclass
class Result:
    """``marks`` has no entry for a question on which no mark could be had."""

    status: str
    reason: str
    marks: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    answers: dict[str, list[str]] = field(default_factory=dict)
    printed: dict[str, str] = field(default_factory=dict)


def _points(item: Item, outcome: Outcome) -> float:
    """nbgrader's rule: an error earns nothing, and a test that ends in a number earns that."""
    cell = new_code_cell(metadata={"nbgrader": {"grade": True, "points": item.points}})
    if outcome.error:
        cell.outputs = [new_output("error", ename=outcome.error, evalue="", traceback=[])]
    elif outcome.value is not None:
        cell.outputs = [new_output("execute_result", {"text/plain": outcome.value})]
    return float(determine_grade(cell)[0] or 0)


class _Marker:
    """Code that hangs or kills Python is set aside, and the rest runs again in a new process."""

    def __init__(self, assignment: Assignment, submission: Submission, limits: Limits) -> None:
        self.assignment, self.submission, self.limits = assignment, submission, limits
        self.stopped: dict[str, tuple[str, str]] = {}
        self.outcomes: dict[str, Outcome] = {}
        self.marks: dict[str, float] = {}
        self.deadline = time.monotonic() + limits.submission_seconds

    def _run(self, session: Session, code: str, names: list[str] | None = None) -> Outcome:
        if time.monotonic() > self.deadline:
            seconds = self.limits.submission_seconds
            raise Unmarkable(TIMEOUT, f"the notebook ran for over {seconds:g} s in all")
        if code not in self.stopped:
            try:
                source = code if names is None else f"{self.assignment.setup}\n{code}"
                self.outcomes[code] = session.run(source, names)
            except Stopped as stop:
                self.stopped[code], self.outcomes[code] = stop.args, Outcome(*stop.args)
                raise
        return self.outcomes[code]

    def _test(self, session: Session, item: Item) -> None:
        if self.marks.get(item.name, 0) < item.points:
            earned = _points(item, self._run(session, item.test, item.answer_names))
            self.marks[item.name] = max(earned, self.marks.get(item.name, 0))

    def _run_cells(self, session: Session, cells: list[str]) -> list[str]:
        """Run cells in order, and return those that lacked a name which another may yet set."""
        waiting = []
        for place, cell in enumerate(cells):
            if self._run(session, cell).error == "NameError":
                waiting.append(cell)
            # Test as soon as the answer is final, before a later question reuses its variables.
            for item in self.assignment.marked:
                own = self.submission.answers[item.name]
                if cell in own and not set(own) & {*waiting, *cells[place + 1 :]}:
                    self._test(session, item)
        return waiting

    def _attempt(self, session: Session) -> None:
        cells = self.submission.code
        while len(waiting := self._run_cells(session, cells)) not in (0, len(cells)):
            cells = waiting
        for item in self.assignment.marked:
            self._test(session, item)

    def run(self) -> None:
        while True:
            with start_session(self.limits) as session:
                try:
                    problem = session.run(self.assignment.setup, seconds=120).error
                except Stopped as stop:
                    problem = stop.args[1]
                if problem:
                    raise Unmarkable(DIED, f"the assignment's own imports failed: {problem}")
                try:
                    return self._attempt(session)
                except Stopped:
                    continue

    def comment(self, item: Item) -> str:
        """What happened, without giving away a hidden test."""
        if self.marks[item.name] == item.points:
            return "Correct."
        if not (own := self.submission.answers[item.name]):
            return "No answer was found."
        for outcome in (self.outcomes[cell] for cell in own):
            if outcome.error:
                return f"Your code stopped. {outcome.error}: {outcome.message}"
        error, message, *_ = self.outcomes[item.test]
        if error in ("", "AssertionError") and not (message and message in item.visible_test):
            return "The answer did not pass every test."
        return f"The test stopped. {error}: {message}"

    def result(self) -> Result:
        result = Result("ok", "marked as submitted", answers=self.submission.answers)
        notes = list(self.submission.repairs)
        places: dict[str, str] = {}
        for number, item in enumerate(self.assignment.items, start=1):
            if item.test:
                own = [*self.submission.answers[item.name], item.test]
                places |= dict.fromkeys(own, f"question {number}")
                result.comments[item.name] = self.comment(item)
                result.printed[item.name] = "".join(self.outcomes[c].printed for c in own[:-1])
                has_died = any(
                    self.stopped[cell][0] == DIED for cell in own if cell in self.stopped
                )
                if self.marks[item.name] or not has_died:
                    result.marks[item.name] = self.marks[item.name]
        for cell, (kind, why) in self.stopped.items():
            notes.append(f"{kind} in {places.get(cell, 'an added cell')}: {why}")
        kinds = {kind for kind, _ in self.stopped.values()}
        if DIED in kinds and not any(result.marks.values()):
            result.marks = {}
        if notes:
            result.status, result.reason = min(kinds, default="repaired"), "; ".join(notes)
        return result


def mark(assignment: Assignment, files: Mapping[str, list[Opener]], limits: Limits) -> Result:
    try:
        marker = _Marker(assignment, read_submission(files, assignment), limits)
        marker.run()
        return marker.result()
    except Unmarkable as problem:
        return Result(*problem.args)
    except Exception as error:  # Whatever one submission does, the rest of the class is marked.
        return Result("error", f"grading failed with {error!r}")
