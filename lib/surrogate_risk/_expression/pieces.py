"""Cut a formula into smooth pieces, so that slopes and limits are taken on the right branch.

SymPy alone reports the slope of max(0, -z) at 0 as -1/2, which would make it calibrated.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import sympy

from .building import substitute, z
from .evaluate import Smooth
from .precise import Big, agree, mp, precise
from .survey import landmarks, survey

_SWITCHES = (sympy.Max, sympy.Min, sympy.Abs, sympy.sign, sympy.Heaviside, sympy.Piecewise)
_FAR = np.geomspace(1e12, 1e150, 24)  # A logarithm can take this long to reach a cap.


class Piece(NamedTuple):
    low: sympy.Expr
    high: sympy.Expr
    expression: sympy.Expr


def _quadratic_zeros(function: sympy.Expr) -> list[sympy.Expr]:
    c, b, a = (substitute(function.diff(z, k), {z: 0}) / sympy.factorial(k) for k in range(3))
    if a == 0:
        return [] if b == 0 else [-c / b]
    if precise(discriminant := b**2 - 4 * a * c) < 0:
        return []
    return [(-b + sign * sympy.sqrt(discriminant)) / (2 * a) for sign in (-1, 1)]


def _root(function: Smooth, low: Big, high: Big) -> Big:
    is_rising = function.precise(low) < 0
    for _ in range(100):  # The faster method below needs a nearly straight stretch.
        if abs(high - low) < 1e-12 * abs(high):
            break
        middle = (low + high) / 2
        low, high = (middle, high) if (function.precise(middle) < 0) == is_rising else (low, middle)
    return mp.findroot(function.precise, (low, high), solver="anderson", verify=False)


def _numerical_zeros(function: sympy.Expr, low: float, high: float) -> Iterator[sympy.Expr]:
    smooth, points = Smooth(function), survey(low, high, landmarks(function, low, high))
    points = np.union1d(points, [at for at in (*-_FAR, *_FAR) if low < at < high])
    signs = np.sign(smooth.careful(points))
    if function.has(sympy.sin, sympy.cos) and np.count_nonzero(np.diff(signs)) > 50:
        raise ValueError(
            f"formula must have finitely many cases; got one for each zero of {function}"
        )
    for before, after in pairwise(np.flatnonzero(np.abs(signs) == 1)):
        if after == before + 2 and signs[before + 1] == 0:
            yield sympy.Rational(points[before + 1])
        elif signs[before] != signs[after]:
            root = _root(smooth, mp.mpf(points[before]), mp.mpf(points[after]))
            simple = sympy.Rational(float(root)).limit_denominator(10**6)
            is_exact = smooth.precise(precise(simple)) == 0
            yield simple if is_exact else sympy.Float(root._mpf_, mp.dps)


def _cut(piece: Piece, functions: list[sympy.Expr]) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """The intervals into which the zeros of ``functions`` divide a piece."""
    low, high = float(piece.low), float(piece.high)
    zeros: list[sympy.Expr] = []
    for function in functions:
        if function.is_polynomial(z) and function.diff(z, 3) == 0:
            new = _quadratic_zeros(function)
        else:
            new = [] if function.is_positive else list(_numerical_zeros(function, low, high))
        for first, second in pairwise(new):
            is_double = agree(precise(first), precise(second), 1e-190)
            if float(first) == float(second) and not is_double:
                raise ValueError(
                    "formula must have cases that floating point can tell apart; "
                    f"got two that meet at z = {float(first):g}"
                )
        zeros += new
    inside = {float(zero): zero for zero in zeros if low < float(zero) < high}
    return list(pairwise([piece.low, *(inside[key] for key in sorted(inside)), piece.high]))


def _first_switch(node: sympy.Basic) -> sympy.Basic | None:
    """A case distinction whose test is already smooth."""
    is_piecewise = isinstance(node, sympy.Piecewise)
    for child in [pair.cond for pair in node.args] if is_piecewise else node.args:
        if (found := _first_switch(child)) is not None:
            return found
    return node if isinstance(node, _SWITCHES) else None


def _tests(switch: sympy.Basic) -> list[sympy.Expr]:
    """Smooth functions whose signs decide the switch (for Max and Min, its first pair)."""
    if isinstance(switch, sympy.Piecewise):
        relations = sympy.Tuple(*[pair.cond for pair in switch.args]).atoms(sympy.Rel)
        return [relation.lhs - relation.rhs for relation in sympy.ordered(relations)]
    if isinstance(switch, sympy.Max | sympy.Min):
        return [switch.args[0] - switch.args[1]]
    return [switch.args[0]]


def _branch(switch: sympy.Basic, at: Big) -> sympy.Expr:
    if isinstance(switch, sympy.Piecewise):
        return next((value for value, test in switch.args if precise(test, at)), sympy.nan)
    if mp.isnan(test := precise(_tests(switch)[0], at)):
        return sympy.nan
    if isinstance(switch, sympy.Max | sympy.Min):
        first_wins = (test > 0) == isinstance(switch, sympy.Max)
        return switch.func(switch.args[0 if first_wins else 1], *switch.args[2:], evaluate=False)
    sign = int(mp.sign(test))
    if isinstance(switch, sympy.Abs):
        return sign * switch.args[0]
    return switch.func(sign, *switch.args[1:])


def interior(low: sympy.Expr, high: sympy.Expr) -> Big:
    """A point between two margins, near 0 if it can be, and unlikely to be special."""
    start, end = precise(low), precise(high)
    if abs(end) < abs(start):
        start, end = end, start
    if mp.isinf(start):
        return mp.euler
    return start + mp.sign(end - start) * min(abs(end - start), max(1, abs(start))) * mp.euler


def _resolve(piece: Piece) -> Iterator[Piece]:
    switch = _first_switch(piece.expression)
    if switch is None:
        # A zero under a root, a logarithm or a fraction bar hides a kink or a pole.
        powers = [p for p in piece.expression.atoms(sympy.Pow) if not p.exp.is_Integer or p.exp < 0]
        bases = [node.args[0] for node in [*powers, *piece.expression.atoms(sympy.log)]]
        yield from (Piece(*interval, piece.expression) for interval in _cut(piece, bases))
        return
    for low, high in _cut(piece, _tests(switch)):
        branch = _branch(switch, interior(low, high))
        if branch is sympy.nan:
            yield Piece(low, high, sympy.nan)
            continue
        chosen = substitute(piece.expression, {switch: branch})
        if chosen.has(switch):  # SymPy has put it back, as in sqrt(u**2) = Abs(u).
            chosen = substitute(chosen, {switch: branch})
        yield from _resolve(Piece(low, high, chosen))


def split(expression: sympy.Expr, extra_knots: tuple[sympy.Expr, ...]) -> list[Piece]:
    """Smooth pieces that cover the real line, from left to right."""
    stretches = pairwise([-sympy.oo, *extra_knots, sympy.oo])
    return [piece for ends in stretches for piece in _resolve(Piece(*ends, expression))]
