"""Read a typed formula as mathematics. Nothing in it is ever run as code."""

import ast
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

import sympy

from .precise import OPERATIONS, mp, precise

z = sympy.Symbol("z", real=True)

MAX_LENGTH = 2000
MAX_EXPONENT = 10_000
_MAX_BITS = 4000


def _is_long(exponent: sympy.Expr) -> bool:
    return bool(exponent.is_Rational and (exponent.q > 1000 or abs(exponent) > MAX_EXPONENT))


def has_long_exponent(expression: sympy.Expr) -> bool:
    """Whether simplifying could stall inside one integer operation, where no time limit reaches."""
    return any(_is_long(power.exp) for power in expression.atoms(sympy.Pow))


def _is_unwieldy(base: sympy.Expr, exponent: sympy.Expr) -> bool:
    """Whether SymPy would build a vast integer to simplify, say, 12**1.123456789."""
    coefficient = abs(base.as_coeff_Mul()[0])
    return _is_long(exponent) and coefficient not in (0, 1)


def _build(function: Callable[..., Any], *arguments: Any) -> Any:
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
    return expression if arguments == expression.args else _build(expression.func, *arguments)


def _checked(function: Callable[..., Any], *arguments: Any) -> Any:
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
    result = _build(function, *arguments)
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


def _log(value: sympy.Expr, base: sympy.Expr = sympy.E) -> sympy.Expr:
    return sympy.log(value) / sympy.log(base)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name.lower(): getattr(sympy, name)
        for name in [
            "exp",
            "sqrt",
            "Abs",
            "Max",
            "Min",
            "Piecewise",
            "Heaviside",
            "sign",
            "sinh",
            "cosh",
            "tanh",
            "asinh",
            "atan",
            "sin",
            "cos",
            "erf",
            "erfc",
            "Rational",
            "Eq",
            "Ne",
            "And",
            "Or",
            "Not",
        ]
    },
    "log": _log,
    "ln": sympy.log,
    "log2": lambda value: _log(value, sympy.Integer(2)),
    "log10": lambda value: _log(value, sympy.Integer(10)),
    "log1p": lambda value: sympy.log(1 + value),
    "arctan": sympy.atan,
    "maximum": sympy.Max,
    "minimum": sympy.Min,
    "sgn": sympy.sign,
}
_NAMES = {"z": z, "e": sympy.E, "E": sympy.E, "pi": sympy.pi}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: sympy.Add,
    ast.Sub: lambda left, right: left - right,
    ast.Mult: sympy.Mul,
    ast.Div: lambda left, right: left / right,
    ast.Pow: sympy.Pow,
    ast.USub: lambda value: -value,
    ast.UAdd: lambda value: +value,
    ast.Lt: sympy.Lt,
    ast.LtE: sympy.Le,
    ast.Gt: sympy.Gt,
    ast.GtE: sympy.Ge,
    ast.Eq: sympy.Eq,
    ast.NotEq: sympy.Ne,
    ast.BitAnd: sympy.And,
    ast.BitOr: sympy.Or,
    ast.Invert: sympy.Not,
    ast.And: sympy.And,
    ast.Or: sympy.Or,
}
_SPELLINGS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∗", "*")
    | {"÷": "/", "^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "π": " pi ", "√": " sqrt"}
    | {"{": "(", "}": ")", "[": "(", "]": ")", "\u200b": ""}
)
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[^\W\d]\w*|\*\*|[<>=!]=|\S")
_KEYWORDS = ("if", "else", "and", "or")


def _as_python_syntax(formula: str) -> str:
    """Respell superscripts, bars, Unicode signs and products written without a star."""
    text = re.sub("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᶻ]+", lambda power: f"^({power[0]})", formula)
    text = unicodedata.normalize("NFKC", text).translate(_SPELLINGS)
    text = re.sub(r"\|((?:(?!Eq|Ne)[^|<>=])+)\|", r" abs(\1)", text)
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        last = tokens[-1] if tokens else "("
        ends_value = last == ")" or last in _NAMES or last[-1].isdigit()
        starts_value = token == "(" or (token.isidentifier() and token not in _KEYWORDS)
        if ends_value and starts_value and last.lower() not in _FUNCTIONS:
            before = [earlier for earlier in tokens[:-1] if earlier != "-"][-1:]
            if last != ")" and before in (["/"], ["**"]):
                raise ValueError(
                    f"formula is ambiguous at '{last}{token}': add brackets or a *, "
                    f"as in e^(-2*z) or (1/2)*z; got {formula!r}"
                )
            tokens.append("*")
        tokens.append(token)
    return " ".join(tokens)


def _read(node: ast.expr) -> Any:
    match node:
        case ast.Constant(bool(truth)):
            return sympy.true if truth else sympy.false
        case ast.Constant(int(number) | float(number)):
            if abs(number) == math.inf:
                raise ValueError("formula may hold only real constants up to 1e300; got more")
            return _checked(sympy.Rational, repr(number))
        case ast.Name(name) if name in _NAMES:
            return _NAMES[name]
        case ast.Name(name):
            raise ValueError(f"formula may use only the variable z, e and pi; got {name!r}")
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _checked(_OPERATORS[type(operator)], _read(left), _read(right))
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return _checked(_OPERATORS[type(operator)], _read(operand))
        case ast.BoolOp(operator, values):
            return _OPERATORS[type(operator)](*map(_read, values))
        case ast.Compare(left, operators, rest) if all(type(o) in _OPERATORS for o in operators):
            sides = pairwise(map(_read, [left, *rest]))
            tests = zip(operators, sides, strict=True)
            return sympy.And(*[_OPERATORS[type(operator)](*pair) for operator, pair in tests])
        case ast.IfExp(condition, then, otherwise):
            return sympy.Piecewise((_read(then), _read(condition)), (_read(otherwise), True))
        case ast.Call(ast.Name(name), pairs, []) if name.lower() == "piecewise":
            if not all(isinstance(pair, ast.Tuple) for pair in pairs):
                raise TypeError("Piecewise takes pairs (value, condition)")
            return sympy.Piecewise(*[tuple(map(_read, vars(pair)["elts"])) for pair in pairs])
        case ast.Call(ast.Name(name), arguments, []) if name.lower() in _FUNCTIONS:
            return _checked(_FUNCTIONS[name.lower()], *map(_read, arguments))
    raise ValueError(
        f"formula may use arithmetic and the functions {', '.join(sorted(_FUNCTIONS))}; "
        f"got {ast.unparse(node)!r}"
    )


def parse(formula: str) -> sympy.Expr:
    """The SymPy expression in z that a typed formula means."""
    if len(formula) > MAX_LENGTH:
        raise ValueError(f"formula may have up to {MAX_LENGTH:,} characters; got {len(formula):,}")
    try:
        expression = _read(ast.parse(_as_python_syntax(formula), mode="eval").body)
        if not isinstance(expression, sympy.Expr):
            raise TypeError("this is a condition, not a number")
    except (SyntaxError, TypeError, AttributeError, IndexError, ZeroDivisionError) as error:
        raise ValueError(
            "formula must be an expression in z, such as 'max(0, 1 - z)^2'; "
            f"got {formula!r} ({getattr(error, 'msg', error)})"
        ) from None
    return expression


def adopt(expression: sympy.Expr) -> sympy.Expr:
    """Put a user's SymPy expression under the same limits, with z as its variable."""
    if len(expression.free_symbols) > 1:
        names = ", ".join(sorted(map(str, expression.free_symbols)))
        raise ValueError(f"formula must have one variable, the margin z; got {names}")

    def rebuild(node: Any) -> Any:
        if node.is_Symbol:
            return z
        if node.is_Float and node._prec <= 53:
            return _checked(sympy.Rational, repr(float(node)))
        if node.is_Atom:
            return node
        if type(node).__name__ not in {*OPERATIONS, "Piecewise", "ExprCondPair"}:
            raise ValueError(
                f"formula may use the functions {', '.join(sorted(_FUNCTIONS))}; got {node.func}"
            )
        return _checked(node.func, *map(rebuild, node.args))

    return rebuild(expression)
