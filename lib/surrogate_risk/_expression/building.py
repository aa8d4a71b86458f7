"""Build SymPy expressions within limits on size, avoiding the simplifications that can hang."""

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from .precise import mp, precise

z = sympy.Symbol("z", real=True)

MAX_EXPONENT = 10_000
_MAX_BITS = 4000


def _is_long(exponent: sympy.Expr) -> bool:
    return bool(exponent.is_Rational and (exponent.q > 1000 or abs(exponent) > MAX_EXPONENT))


def has_long_exponent(expression: sympy.Expr) -> bool:
    """Whether simplifying could stall inside one integer operation, where no step is counted."""
    return any(_is_long(power.exp) for power in expression.atoms(sympy.Pow))


def _is_unwieldy(base: sympy.Expr, exponent: sympy.Expr) -> bool:
    """Whether SymPy would build a vast integer to simplify, say, 12**1.123456789."""
    coefficient = abs(base.as_coeff_Mul()[0])
    return _is_long(exponent) and coefficient not in (0, 1)


def build(function: Callable[..., Any], *arguments: Any) -> Any:
    """Apply a SymPy function, avoiding those of its simplifications that can hang."""
    if function is sympy.Pow and _is_unwieldy(*arguments):
        coefficient, rest = arguments[0].as_coeff_Mul()
        size = sympy.Float(abs(coefficient), mp.dps) ** arguments[1]
        return size * (sympy.sign(coefficient) * rest) ** arguments[1]
    if function in (sympy.Max, sympy.Min) and any(argument.has(z) for argument in arguments):
        return function(*arguments, evaluate=False)
    return function(*arguments)


def substitute(expression: Any, replacements: Mapping[Any, Any]) -> Any:
    """Like ``xreplace``, but safe with exponents such as 1 + 1e-12."""
    if expression in replacements:
        return sympy.sympify(replacements[expression], strict=True)
    arguments = tuple(substitute(argument, replacements) for argument in expression.args)
    return expression if arguments == expression.args else build(expression.func, *arguments)


def checked(function: Callable[..., Any], *arguments: Any) -> Any:
    """Apply a SymPy function to what a user wrote, within the limits on size."""
    if function in (sympy.Max, sympy.Min) and not all(isinstance(a, sympy.Expr) for a in arguments):
        raise TypeError("max and min take numbers, not conditions")
    exponents = []
    if function is sympy.Pow:
        exponents = [arguments[1].as_coeff_Add()[0] if arguments[1].has(z) else arguments[1]]
    elif function is sympy.exp:
        terms = sympy.Add.make_args(arguments[0])
        exponents = [term.as_coeff_Mul()[0] for term in terms if term.has(sympy.log)]
        if any(map(_is_long, exponents)):
            raise ValueError("formula has exp(c*log(u)) with a very long c; write it as u^c")
    _check_exponents(exponents)
    result = build(function, *arguments)
    if isinstance(result, sympy.Expr):
        _check_exponents([power.exp for power in result.atoms(sympy.Pow) if power.exp.is_Number])
        _check_numbers(result)
    return result


def _check_exponents(exponents: list[sympy.Expr]) -> None:
    for exponent in exponents:
        if abs(size := precise(exponent)) > MAX_EXPONENT:
            raise ValueError(
                f"formula may have exponents up to {MAX_EXPONENT:,}; got {mp.nstr(size, 6)}"
            )


def _check_numbers(expression: sympy.Expr) -> None:
    for number in expression.atoms(sympy.Rational):
        if max(number.p.bit_length(), number.q.bit_length()) > _MAX_BITS:
            raise ValueError("formula may hold numbers of up to 1,200 digits; got a longer one")
    if not expression.has(z) and not abs(value := precise(expression)) <= 1e300:
        found = "an undefined one" if mp.isnan(value) else "a larger one"
        raise ValueError(f"formula may hold only real constants up to 1e300; got {found}")
