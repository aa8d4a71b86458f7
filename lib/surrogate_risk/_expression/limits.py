"""One-sided limits of a smooth piece, at a knot or at infinity."""

from functools import lru_cache

import sympy

from .budget import UndecidedError, attempt
from .building import has_long_exponent, substitute, z
from .evaluate import Smooth
from .precise import Big, agree, mp, precise

_STEPS = 2_000_000
step = sympy.Symbol("step", positive=True)


def _approaching(expression: sympy.Expr, knot: sympy.Expr, side: int) -> sympy.Expr:
    """The expression in a positive step that falls to 0, so that (-z)^r / z cancels."""
    return substitute(expression, {z: knot + side * step if knot.is_finite else -side / step})


def _sympy_limit(expression: sympy.Expr) -> sympy.Expr | None:
    if has_long_exponent(expression):
        return None
    return attempt(_STEPS, lambda: sympy.limit(expression, step, 0, "+"))


def exact_value(piece: Smooth, knot: sympy.Expr, side: int) -> sympy.Expr | None:
    """The limit from the right (+1) or the left (-1) as a SymPy number, if SymPy can find it."""
    if mp.isfinite(precise(piece.expression, precise(knot))):
        return substitute(piece.expression, {z: knot})
    if mp.isfinite(precise(nearby := _approaching(piece.expression, knot, side), mp.zero)):
        return substitute(nearby, {step: 0})
    limit = _sympy_limit(nearby)
    return None if limit is None or mp.isnan(precise(limit)) else limit


@lru_cache(maxsize=4096)
def one_sided_limit(piece: Smooth, knot: sympy.Expr, side: int) -> Big:
    """The limit from the right (+1) or the left (-1), to 25 digits or more; NaN if none."""
    at = precise(knot)
    if mp.isfinite(at) and mp.isfinite(value := piece.precise(at)):
        return value
    nearby = _approaching(piece.expression, knot, side)
    if mp.isfinite(at) and mp.isfinite(value := precise(nearby, mp.zero)):
        return value
    near, nearer = (
        piece.precise(at + side * distance if mp.isfinite(at) else -side / distance)
        for distance in (mp.mpf("1e-40"), mp.mpf("1e-90"))
    )
    if agree(near, nearer) or mp.isnan(nearer):
        return nearer
    if abs(nearer) > 1e20 * abs(near) > 1e20 or mp.isinf(nearer):
        return mp.sign(nearer) * mp.inf
    if abs(nearer) <= 1e-20 * abs(near):
        return mp.zero
    # Arithmetic with infinities is sound where it gives a number; erf's cut-off is not.
    value = precise(nearby, mp.zero, infinite=True)
    if not mp.isnan(value) and not nearby.has(sympy.erf, sympy.erfc):
        return value
    if (limit := _sympy_limit(nearby)) is None or limit.has(sympy.Limit):
        raise UndecidedError(
            f"the limit of {piece.expression} at z = {knot} is undecided: it settles too slowly "
            "to be measured, and SymPy did not find it"
        )
    return precise(limit)
