"""Call a student's function: quietly, not for ever, and saying where it went wrong."""

import _thread
import contextlib
import copy
import inspect
import io
import linecache
import re
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

import numpy as np

Function = Callable[..., Any]
_SYMPY_NAMES = {"arctanh": "atanh", "arccosh": "acosh", "arcsinh": "asinh", "arctan": "atan"}
_SYMPY_NAMES |= dict.fromkeys(("log2", "log10", "log1p"), "log") | {"expm1": "exp"}
_HINTS = {
    "truth value of Relational": "Python's and NumPy's max, min and if cannot decide this for a "
    "symbol; use sympy.Max, sympy.Min or sympy.Piecewise.",
    "Cannot convert expression to float|ufunc '\\w+' not supported for the input types": "If you "
    "gave a symbol to math or SciPy, use SymPy's function, such as sympy.sqrt or sympy.exp.",
    "truth value of an array": "For arrays, use np.maximum, np.minimum or np.where.",
    r"operand type\(s\) for \^|bitwise_xor": "In Python a power is written **, not ^.",
}


class NotAttempted(Exception):
    """The stub is still in place."""


class Stopped(Exception):
    """The call was stopped from outside. The message says where it had got to."""


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    printed: str = ""
    error: str = ""


class Capped(io.StringIO):
    """Keeps the first characters that are written to it, so that a loop cannot fill the memory."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def write(self, text: str) -> int:
        super().write(text[: max(self._limit - self.tell(), 0)])
        return len(text)


def _namespace(answer: Function) -> dict[str, Any]:
    return getattr(inspect.unwrap(getattr(answer, "pyfunc", answer)), "__globals__", {})


def numbers_in_code(answer: Function) -> list[float]:
    """The constants in a function, in those of its own that it calls, and in globals it reads."""
    namespace, seen, found = _namespace(answer), set(), set()
    waiting: list[Any] = [answer]
    while waiting:
        if id(item := waiting.pop()) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, CodeType):
            waiting += [*item.co_consts, *map(namespace.get, item.co_names)]
        elif inspect.isfunction(item) and item.__globals__ is namespace:
            waiting += [item.__code__, *(item.__defaults__ or ())]
        elif type(item) in (int, float) and abs(item) < 1e100:
            found.add(float(item))
    return sorted(found)


def _own_frames(error: BaseException, answer: Function) -> list[tuple[FrameType, int]]:
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, line) for frame, line in frames if frame.f_globals is _namespace(answer)]


def where(error: BaseException, answer: Function) -> str:
    """The last line of the student's own code that was running."""
    if not (frames := _own_frames(error, answer)):
        return ""
    frame, line = frames[-1]
    source = linecache.getline(frame.f_code.co_filename, line).strip()
    return f" on line {line}" + (f", `{source}`" if source else "")


def _explained(error: BaseException, answer: Function) -> str:
    message = " ".join(str(error).split())[:200].rstrip(".")
    hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, str(error))]
    if missing := re.search(r"has no callable (\w+) method", message):
        name = _SYMPY_NAMES.get(missing[1], missing[1])
        hints.append(f"NumPy cannot work on SymPy's symbols and numbers; use sympy.{name}.")
    text = f"there was an error{where(error, answer)}: {type(error).__name__}: {message}"
    return " ".join([f"{text.rstrip(': ')}.", *hints])


@contextlib.contextmanager
def _interrupted_after(seconds: float, has_fired: threading.Event) -> Iterator[None]:
    def fire() -> None:
        has_fired.set()
        _thread.interrupt_main()

    timer = threading.Timer(seconds, fire)
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            # A shell's background job ignores interrupts, and would ignore ours.
            if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                undo.callback(signal.signal, signal.SIGINT, signal.SIG_IGN)
            undo.callback(timer.cancel)
            timer.start()
        yield


@contextlib.contextmanager
def quietly() -> Iterator[io.StringIO]:
    with (
        contextlib.redirect_stdout(Capped(2000)) as printed,
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        yield printed


def run(answer: Function, case: tuple[Any, ...], seconds: float) -> Outcome:
    """One call, on copies of the arguments, since an answer may overwrite them."""
    has_fired = threading.Event()
    try:
        with quietly() as printed, _interrupted_after(seconds, has_fired):
            return Outcome(answer(*copy.deepcopy(case)), printed.getvalue())
    except KeyboardInterrupt as interrupt:
        if not has_fired.is_set():
            raise
        raise Stopped(where(interrupt, answer)) from None
    except (Exception, SystemExit) as error:
        # SymPy raises NotImplementedError too, but from its own code.
        *_, (last, _) = traceback.walk_tb(error.__traceback__)
        if isinstance(error, NotImplementedError) and last.f_globals is _namespace(answer):
            raise NotAttempted from None
        return Outcome(printed=printed.getvalue(), error=_explained(error, answer))
