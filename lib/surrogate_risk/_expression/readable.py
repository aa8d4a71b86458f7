"""Show the numbers that began as floats as decimals, not as fractions of seventeen digits."""

import math

import sympy

from .._validation import without_rounding_error
from .building import substitute


def _decimal(number: sympy.Expr) -> sympy.Expr:
    """Fifteen digits, and more if they are needed to tell 1 + Δ from 1."""
    hidden = -math.log10(abs(number - 1) or 1) if abs(number - 1) < 1e-3 else 0
    digits = 15 + int(hidden)
    return sympy.Float(str(number.evalf(digits)), digits)


def _shown(number: sympy.Expr) -> sympy.Expr:
    if number.is_Float:
        return _decimal(number) if number._prec > 53 else number
    parts = [str(abs(number.p)), str(number.q)]
    if all(len(part) <= 15 and len(part.replace("0", "")) <= 10 for part in parts):
        return number
    simple = without_rounding_error(number)
    return _decimal(number) if simple == number else simple


def readable(expression: sympy.Expr) -> sympy.Expr:
    """The expression for people. The library goes on computing with the exact one."""
    numbers = {number: _shown(number) for number in expression.atoms(sympy.Rational, sympy.Float)}
    return substitute(expression, {old: new for old, new in numbers.items() if new is not old})
