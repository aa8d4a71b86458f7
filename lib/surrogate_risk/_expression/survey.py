"""Where to look at a formula, so that none of its features falls between two points."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import sympy

from .._validation import Array
from .building import z
from .evaluate import Smooth

_HALF_LINE = np.union1d(np.geomspace(1e-12, 1e12, 577), np.arange(0, 16, 1 / 64))
_AROUND = np.geomspace(1e-15, 1, 121)
_MOST_CROSSINGS = 20  # More are the mark of a sine, whose zeros are no special places.


def survey(low: float, high: float, landmarks: tuple[float, ...] = ()) -> Array:
    """Points strictly between two margins, crowding towards 0, the two ends and each landmark."""
    steps = _HALF_LINE[1::4]
    parts = [-_HALF_LINE, _HALF_LINE, np.array(landmarks)]
    if np.isfinite(high - low):
        parts.append(np.linspace(low, high, 65))
    parts += [end + side * steps for end, side in ((low, 1), (high, -1)) if 0 < abs(end) < np.inf]
    parts += [mark * (1 + side * _AROUND) for mark in landmarks for side in (-1, 1)]
    points = np.unique(np.concatenate(parts)) + 0.0
    return points[(points > low) & (points < high)]


def _crossings(function: Smooth, points: Array) -> list[float]:
    """Where the function changes sign, as closely as floats can tell."""
    found: list[float] = []
    for _ in range(10):
        values, errors = function.with_error(points)
        is_clear = (np.abs(values) > errors) | np.isinf(values)
        points, signs = points[is_clear], np.sign(values[is_clear])
        cells = np.flatnonzero(np.diff(signs))
        if not 0 < cells.size <= _MOST_CROSSINGS:
            break
        found = ((points[cells] + points[cells + 1]) / 2).tolist()
        points = np.linspace(points[cells], points[cells + 1], 65, axis=1).ravel()
    return found


def _inner_parts(expression: sympy.Expr) -> Iterator[sympy.Expr]:
    """What is raised to a power or put into a function, and each factor, from the inside out."""
    for node in sympy.postorder_traversal(expression):
        if not node.is_Add:
            is_product = node.is_Mul
            yield from (a for a in node.args if a.has(z) and (a.is_Add or not is_product))


@lru_cache(maxsize=1024)
def landmarks(expression: sympy.Expr, low: float, high: float) -> tuple[float, ...]:
    """The zeros and turning points of a smooth formula and of its parts, between two margins.

    A narrow feature sits at one: exp(-(z - 30)²) looks like 0 unless one looks near z = 30.
    """
    found: set[float] = set()
    for part in dict.fromkeys([*_inner_parts(expression), expression]):
        smooth = Smooth(part)
        slope = smooth.derivative
        if not slope.expression.has(z):
            rise = slope.precise(0)
            new = [float(-smooth.precise(0) / rise)] if rise else []
        else:
            points = survey(low, high, tuple(found))
            new = [*_crossings(smooth, points), *_crossings(slope, points)]
        for mark in new:
            is_known = any(abs(mark - other) <= 1e-14 * abs(mark) for other in found)
            if low < mark < high and abs(mark) > 1e-12 and not is_known:
                found.add(mark)
    return tuple(sorted(found))
