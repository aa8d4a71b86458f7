"""Compare two SymPy formulas by their values, over the whole range of each symbol."""

import random
import unicodedata
from collections.abc import Callable, Iterator, Mapping

import mpmath
import sympy

from .sweeps import Draw

Domain = Mapping[str, tuple[float, float]]
Point = dict[str, float]
UNIT = (1e-6, 1 - 1e-6)
# In this course each of these has a meaning, so it never stands in for another symbol.
_RESERVED = {"eta", "theta", "z", "mu", "Delta", "delta"}


def _spelt_out(name: str) -> str:
    """θ, \\theta and theta are one name, and so are k₁, k_1 and k1."""
    letters = []
    for letter in unicodedata.normalize("NFKC", name).replace("\\var", ""):
        *kind, word = unicodedata.name(letter, letter).split()
        spelt = word.title() if letter.isupper() else word.lower()
        letters.append(spelt if "GREEK" in kind else letter * letter.isalnum())
    return "".join(letters)


def with_names(formula: sympy.Expr, names: set[str]) -> sympy.Expr:
    """The formula in plain symbols, so that their spelling and assumptions do not matter."""
    spelt = {symbol: _spelt_out(symbol.name) for symbol in formula.free_symbols}
    strange, missing = set(spelt.values()) - names, names - set(spelt.values())
    if len(strange) == len(missing) == 1 and not strange & _RESERVED:
        spelt = {key: min(missing) if name in strange else name for key, name in spelt.items()}
    return formula.xreplace({old: sympy.Symbol(name, real=True) for old, name in spelt.items()})


def _evaluator(formula: sympy.Expr, names: list[str]) -> Callable[[Point], float]:
    symbols = [sympy.Symbol(name, real=True) for name in names]
    try:
        function = sympy.lambdify(symbols, formula, "mpmath")
    except (KeyError, NotImplementedError):  # A division by zero, or an unfinished limit.
        return lambda point: float("nan")

    def value(point: Point) -> float:
        try:
            with mpmath.workdps(60):
                result = mpmath.mpc(function(*(mpmath.mpf(point[name]) for name in names)))
        except (ArithmeticError, TypeError, ValueError, NameError):
            return float("nan")
        return float(result.real if abs(result.imag) < 1e-30 else "nan")

    return value


def _points(formula: sympy.Expr, ranges: Domain) -> Iterator[Point]:
    """Round values first. Then every scale, and both sides of each of the formula's own breaks."""
    for share in (0.5, 0.2, 0.8):
        yield {
            name: share if high <= 1 else max(low, 0) // 1 + 4 * share
            for name, (low, high) in ranges.items()
        }
    draw = Draw(random.Random(0), 1)
    tests = [test.lhs - test.rhs for test in sympy.ordered(formula.atoms(sympy.Rel))]
    for count in range(300):
        yield (point := {name: draw.real(*ends) for name, ends in ranges.items()})
        for test in tests if count < 3 else ():
            for symbol in sympy.ordered(test.free_symbols):
                line = test.subs({s: point[s.name] for s in test.free_symbols - {symbol}})
                if (slope := line.diff(symbol)).is_number and slope:
                    (low, high), root = ranges[symbol.name], float(-line.subs(symbol, 0) / slope)
                    near = [root + step * (abs(root) or 1) for step in (0, -1e-5, 1e-5)]
                    yield from (point | {symbol.name: at} for at in near if low <= at <= high)


def first_difference(
    answer: sympy.Expr, expected: sympy.Expr, domain: Domain, agree: Callable[[float, float], bool]
) -> str | None:
    needed = {symbol.name for symbol in expected.free_symbols}
    given, wanted = (with_names(one.doit().removeO(), needed) for one in (answer, expected))
    strange = sorted({symbol.name for symbol in given.free_symbols} - needed)
    names = [*sorted(needed), *strange]
    yours, right = _evaluator(given, names), _evaluator(wanted, names)
    for point in _points(given, {name: domain.get(name, UNIT) for name in names}):
        if not agree(yours(point), right(point)):
            if strange:
                allowed = ", ".join(sorted(needed))
                return f"your formula holds {strange[0]}, but may hold only {allowed}"
            at = ", ".join(f"{name} = {value:.9g}" for name, value in point.items())
            return (
                f"at {at} your formula gives {yours(point):.9g}, but should give {right(point):.9g}"
            )
    return None
