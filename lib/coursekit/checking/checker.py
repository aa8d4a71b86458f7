"""Check a practice exercise, and name the likely mistake when the answer is wrong."""

import copy
import runpy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..book.contents import chapters
from .comparing import Tolerance, show

Function = Callable[..., Any]
CORRECT, WRONG, NOT_ATTEMPTED = "correct", "not yet right", "not attempted"


@dataclass(frozen=True)
class Exercise:
    """How one answer, always a function, is judged.

    Attributes
    ----------
    cases
        Fixed argument tuples to call it with. A derivation takes none: ``[()]``.
    expected
        A function that gives the right result for a case.
    judge
        In place of ``expected`` where many results are right: ``judge(result, *case)``
        returns None, or what is wrong.
    mistakes
        Advice, and a function that makes the mistake which the advice is about.
    """

    cases: Sequence[tuple[Any, ...]]
    expected: Function | None = None
    judge: Callable[..., str | None] | None = None
    mistakes: Mapping[str, Function] = field(default_factory=dict)
    tolerance: Tolerance = field(default_factory=Tolerance)

    def fault(self, answer: Function, name: str) -> str | None:
        """What is wrong with the answer, on the first case where anything is."""
        for case in self.cases:
            try:
                result = _call(answer, case)
                if self.judge is not None and result is not None:
                    found = self.judge(result, *case)
                else:
                    wanted = _call(self.expected, case) if self.expected else ...
                    found = self.tolerance.difference(result, wanted)
            except NotImplementedError:
                raise
            except Exception as error:
                found = f"there was an error: {type(error).__name__}: {error}"
            if found:
                return f"For {name}({', '.join(map(show, case))}), {found.rstrip('.')}."
        return None

    def advice(self, answer: Function) -> str | None:
        """The advice for the known mistake that behaves exactly as the answer does."""
        for advice, mistake in self.mistakes.items():
            imitation = Exercise(self.cases, expected=mistake, tolerance=self.tolerance)
            if imitation.fault(answer, "") is None:
                return advice
        return None


def _call(function: Function, case: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):
        return function(*copy.deepcopy(case))  # An answer may overwrite its arguments.


def exercises_of(chapter: str) -> Mapping[str, Exercise]:
    """A chapter's checks, which sit beside its solved exercises."""
    if chapter not in chapters():
        raise ValueError(f"chapter must be one of {', '.join(chapters())}; got {chapter!r}")
    return runpy.run_path(str(chapters()[chapter].solved_path.with_suffix(".py")))["EXERCISES"]


class Checker:
    """Checks the answers to one chapter's exercises, and remembers the verdicts.

    >>> check = Checker("bayes-classifier")
    >>> def bayes_risk(mass, eta):
    ...     raise NotImplementedError
    >>> check(bayes_risk)
    bayes_risk: not attempted.
    """

    def __init__(self, chapter: str) -> None:
        self._exercises = exercises_of(chapter)
        self._verdicts = dict.fromkeys(self._exercises, NOT_ATTEMPTED)

    def __call__(self, answer: Function) -> None:
        """Print the verdict on a function, which is recognised by its name."""
        name = getattr(answer, "__name__", "")
        if name not in self._exercises or not callable(answer):
            raise ValueError(
                f"answer must be one of the functions {', '.join(self._exercises)}, passed "
                f"without calling it; got {show(answer)}"
            )
        exercise, notes = self._exercises[name], []
        try:
            if fault := exercise.fault(answer, name):
                advice = exercise.advice(answer)
                notes = [fault, f"Likely cause: {advice}"] if advice else [fault]
            self._verdicts[name] = WRONG if fault else CORRECT
        except NotImplementedError:
            self._verdicts[name] = NOT_ATTEMPTED
        print(f"{name}: {self._verdicts[name]}.", *notes, sep="\n  ")

    @property
    def all_correct(self) -> bool:
        """Whether every coded exercise of the chapter has been checked and found correct."""
        return set(self._verdicts.values()) == {CORRECT}

    def summary(self) -> None:
        """Print the latest verdict on each coded exercise."""
        verdicts = list(self._verdicts.values())
        print(f"{verdicts.count(CORRECT)} of {len(verdicts)} coded exercises correct.")
        for name, verdict in self._verdicts.items():
            print(f"  {name}: {verdict}")
