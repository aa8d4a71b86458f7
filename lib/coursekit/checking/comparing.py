"""Compare a student's answer with the right one by value, never by printed text."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy

_brief = reprlib.Repr()
_brief.maxlist = _brief.maxtuple = 8
_brief.maxother = _brief.maxstring = 120


def show(value: Any) -> str:
    """A value as a student would type it, shortened if long."""
    if isinstance(value, np.ndarray):
        return " ".join(np.array2string(value, precision=8, threshold=12, separator=", ").split())
    if isinstance(value, float | np.floating):
        return f"{value:.9g}"
    if isinstance(value, tuple):
        return f"({', '.join(map(show, value))})"
    if isinstance(value, sympy.Basic):
        return str(value)
    if callable(value) and hasattr(value, "__name__"):
        return str(value.__name__)
    return _brief.repr(value.item() if isinstance(value, np.generic) else value)


@dataclass(frozen=True)
class Tolerance:
    """How close is close enough, and where symbols range: by default over (0, 1)."""

    rtol: float = 1e-6
    atol: float = 1e-12
    domain: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def difference(self, answer: Any, expected: Any) -> str | None:
        """None if the two agree, and otherwise how they differ."""
        plainly = f"you returned {show(answer)}, but the answer is {show(expected)}"
        if answer is None and expected is not None:
            return "your function returned nothing; is a `return` missing?"
        if isinstance(expected, tuple):
            is_sequence = isinstance(answer, tuple | list) or getattr(answer, "ndim", 0) > 0
            if not is_sequence or len(answer) != len(expected):
                return f"you returned {show(answer)}, but {len(expected)} values are needed"
            for place, pair in enumerate(zip(answer, expected, strict=True), start=1):
                if found := self.difference(*pair):
                    return f"in value {place} of {len(expected)}, {found}"
            return None
        if isinstance(expected, sympy.Expr) and expected.free_symbols:
            return self._formula_difference(answer, expected)
        if expected is None or isinstance(expected, str):
            return None if isinstance(answer, type(expected)) and answer == expected else plainly
        try:
            given, wanted = np.asarray(answer, dtype=float), np.asarray(expected, dtype=float)
        except (TypeError, ValueError):
            return plainly
        if given.shape != wanted.shape:
            return f"you returned shape {given.shape}, but the answer has shape {wanted.shape}"
        close = np.isclose(given, wanted, self.rtol, self.atol, equal_nan=True)
        if close.all():
            return None
        if close.size <= 12:
            return plainly
        where = tuple(np.argwhere(~close)[0].tolist())
        return f"entry {list(where)} is {show(given[where])}, but should be {show(wanted[where])}"

    def _formula_difference(self, answer: Any, expected: sympy.Expr) -> str | None:
        names = sorted(map(str, expected.free_symbols))
        if not isinstance(answer, sympy.Expr | int | float):
            needed = f"a SymPy expression in {', '.join(names)}"
            return f"you returned {show(answer)}, but {needed} is needed"
        formulas = [sympy.sympify(formula).removeO() for formula in (answer, expected)]
        # Symbols match by name, so that the student's assumptions on them do not matter.
        names = sorted({*names, *map(str, formulas[0].free_symbols)})
        for step in range(1, 25):
            point = {}
            for place, name in enumerate(names):
                low, high = self.domain.get(name, (0.02, 0.98))
                point[name] = round(low + (high - low) * (step * (2 + 3 * place) ** 0.5 % 1), 3)
            given, wanted = (_value_at(formula, point) for formula in formulas)
            if not np.isclose(given, wanted, self.rtol, self.atol):
                where = ", ".join(f"{name} = {value}" for name, value in point.items())
                return (
                    f"at {where} your formula gives {show(given)}, but should give {show(wanted)}"
                )
        return None


def _value_at(formula: sympy.Expr, point: dict[str, float]) -> float:
    numbers = {symbol: sympy.Float(point[str(symbol)], 30) for symbol in formula.free_symbols}
    try:
        return float(formula.doit().subs(numbers).evalf(30, chop=1e-60))
    except (TypeError, ValueError):
        return float("nan")
