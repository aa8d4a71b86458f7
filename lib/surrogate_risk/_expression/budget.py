"""A limit on the work of SymPy calls, which can otherwise run for ever.

Work is counted in steps, which are calls of Python functions, so that no answer depends on the
speed of the machine. A million steps take two or three seconds.
"""

import inspect
import math
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")


class UndecidedError(ValueError):
    """A question about a formula could be settled neither exactly nor by sound numerics."""


class _Spent(BaseException):
    """Not an Exception, because SymPy catches those and carries on."""


def within(steps: int, work: Callable[[], T]) -> T:
    """Return ``work()``, or raise UndecidedError once it has taken that many steps.

    A profile hook works in any thread and on Windows, where an alarm signal does not.
    """
    outer: Any = sys.getprofile()
    # Work inside another limit is charged to that one too.
    outer_left = outer.spend(0) if hasattr(outer, "spend") else math.inf
    allowed = left = min(steps, outer_left)

    def spend(amount: float) -> float:
        nonlocal left
        left -= amount
        return left

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal left
        if event == "call":
            left -= 1
            # Python discards an exception raised while it closes a generator.
            if left < 0 and not frame.f_code.co_flags & inspect.CO_GENERATOR:
                raise _Spent

    vars(watch)["spend"] = spend
    sys.setprofile(watch)
    try:
        return work()
    except _Spent:
        if outer_left <= steps:
            raise
        raise UndecidedError(f"SymPy had not finished after {steps:,} steps") from None
    finally:
        sys.setprofile(None)
        if hasattr(outer, "spend"):
            outer.spend(allowed - left)
        if outer is None or callable(outer):
            sys.setprofile(outer)
        else:
            outer.enable()  # cProfile registers its Profile object, not a function.


def attempt(steps: int, work: Callable[[], T]) -> T | None:
    """Return ``work()``, or None if SymPy fails or runs out of steps.

    None says nothing about the question. Follow it with another sound method, or raise.
    """
    try:
        return within(steps, work)
    except Exception:  # SymPy says "I cannot" with a dozen unrelated exception types.
        return None
