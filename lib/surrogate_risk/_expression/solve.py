"""Derive z*, C* and ψ in closed form, by solving C′ = 0 on each smooth branch of the loss."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import sympy

from .budget import UndecidedError, attempt, within
from .building import has_long_exponent, substitute, z
from .limits import exact_value
from .piecewise import Branch, PiecewiseFunction
from .precise import mp, precise

eta = sympy.Symbol("eta", positive=True)
theta = sympy.Symbol("theta", positive=True)
Delta = sympy.Symbol("Delta", positive=True)

# SymPy cannot be told that η < 1, so η and 1 - η travel as two positive symbols.
_p, _q = sympy.symbols("p q", positive=True)
_STEPS, _STEPS_TO_SIMPLIFY = 5_000_000, 600_000

Parameters = Mapping[sympy.Symbol, sympy.Expr]
Minimiser = Callable[[float], float]
Stretch = tuple[sympy.Expr, sympy.Expr, sympy.Expr]  # z*, C*, and the η up to which they hold.


class ClosedForms(NamedTuple):
    minimiser: sympy.Expr
    optimal_risk: sympy.Expr
    psi: sympy.Expr
    near_zero: sympy.Expr  # ψ on its first stretch, with the parameters still symbols.
    parameters: Parameters


def series(near_zero: sympy.Expr, parameters: Parameters, order: int) -> sympy.Expr | None:
    expansion = attempt(_STEPS, lambda: _expand(near_zero, order))
    if expansion is None:
        return None
    return substitute(expansion.removeO(), parameters) + sympy.Order(theta**order)


def _expand(function: sympy.Expr, order: int) -> sympy.Expr:
    # Derivatives at 0 are far quicker than `series` for exponents such as 1/Δ.
    terms, derivative = [], function
    for power in range(order):
        value = substitute(derivative, {theta: 0})
        if value.has(sympy.nan, sympy.zoo, sympy.oo):
            return sympy.series(function, theta, 0, order)
        terms.append(sympy.factor(sympy.simplify(value)) / sympy.factorial(power) * theta**power)
        derivative = derivative.diff(theta) if power < order - 1 else derivative
    return sympy.Add(*terms) + sympy.Order(theta**order)


def _distributed(expression: sympy.Expr) -> sympy.Expr:
    return sympy.powdenest(sympy.expand_power_base(expression, force=True), force=True)


def _collected(expression: sympy.Expr) -> sympy.Expr:
    """Multiply out each sum for which that is shorter, and so use η + (1 - η) = 1."""

    def collect(node: sympy.Expr) -> sympy.Expr:
        is_small = node.is_Add and all(
            abs(p.exp) < 9 for p in node.atoms(sympy.Pow) if p.exp.is_number
        )
        return min(node, sympy.expand(node), key=sympy.count_ops) if is_small else node

    return sympy.bottom_up(expression, collect)


def _shortest(expression: sympy.Expr) -> sympy.Expr:
    def by_factors() -> sympy.Expr:
        together = sympy.bottom_up(expression, lambda e: sympy.together(e) if e.is_Add else e)
        return sympy.powsimp(sympy.factor_terms(sympy.expand_power_base(together, force=True)))

    ways = by_factors, lambda: sympy.simplify(expression)
    forms = [*(attempt(_STEPS_TO_SIMPLIFY, way) for way in ways), expression]
    return min((form for form in forms if form is not None), key=sympy.count_ops)


def _stationary_points(right: sympy.Expr, left: sympy.Expr) -> list[sympy.Expr]:
    """Solutions of p φ′(z) = q φ′(-z), where φ is ``right`` at z and ``left`` at -z."""
    near, far = -right.diff(z), -substitute(left.diff(z), {z: -z})
    near, far = (sympy.powsimp(side, force=True) for side in (near, far))
    # Taking the root first spares SymPy a polynomial of degree 1,000 when Δ = 1/1000.
    (factor, core), (other_factor, other_core) = (
        sympy.powsimp(sympy.factor_terms(side)).as_independent(z, as_Add=False)
        for side in (near, far)
    )
    if core.is_Pow and other_core.is_Pow and core.exp == other_core.exp:
        root = 1 / core.exp
        equation = _p**root * core.base - (_q * other_factor / factor) ** root * other_core.base
    else:
        equation = _p * near - _q * far
    return sympy.solve(equation, z, simplify=False, check=False)


def _risk_at(right: sympy.Expr, left: sympy.Expr, score: sympy.Expr) -> sympy.Expr:
    """C at a stationary point."""
    if right == left and right.is_Pow and right.base.diff(z).is_number and right.exp.free_symbols:
        # For φ = (b - kz)^r, C′ = 0 makes p φ(z)/(b - kz) equal on both sides, so C is 2b times it.
        top, bottom = sympy.fraction(sympy.factor_terms(sympy.together(right.base.subs(z, score))))
        power = right.exp - 1
        scale = 2 * right.base.subs(z, 0) * _p
        return sympy.powsimp(scale * _distributed(top**power)) / _distributed(bottom**power)
    values = [_shortest(substitute(right, {z: score})), _shortest(substitute(left, {z: -score}))]
    return _shortest(_p * values[0] + _q * values[1])


def _chance_at(branch: Branch, score: sympy.Expr, side: int) -> sympy.Expr:
    """The η at which the branch has a stationary point at one of its ends."""
    if score is sympy.oo:
        return sympy.S.One
    right = exact_value(branch.right.derivative, score, side)
    left = exact_value(branch.left.derivative, -score, -side)
    if right is None or left is None:
        raise NotImplementedError
    return sympy.S.One if right >= 0 else sympy.simplify(left / (left + right))


def _without_abs(expression: sympy.Expr, sample: Parameters) -> sympy.Expr:
    return expression.replace(sympy.Abs, lambda u: sympy.sign(substitute(u, sample)) * u)


def _solve_branch(
    minimiser: Minimiser, branch: Branch, chance: float, parameters: Parameters
) -> tuple[sympy.Expr, sympy.Expr]:
    """z* and C* inside a branch: the stationary point that the numbers confirm at one η."""
    symbolic = {1 + value: 1 + symbol for symbol, value in parameters.items()}
    right, left = (
        side.expression.replace(sympy.Pow, lambda base, power: base ** symbolic.get(power, power))
        for side in (branch.right, branch.left)
    )
    for root in _stationary_points(right, left):
        for form in (_shortest(root), root):
            value = precise(substitute(form, {_p: eta, _q: 1 - eta, **parameters}), mp.mpf(chance))
            if np.isclose(float(value), minimiser(chance), rtol=1e-7, atol=0):
                sample = {_p: sympy.Float(chance), _q: 1 - sympy.Float(chance), **parameters}
                return form, _without_abs(_risk_at(right, left, form), sample)
    raise NotImplementedError


def _stretches(
    phi: PiecewiseFunction, minimiser: Minimiser, parameters: Parameters
) -> list[Stretch]:
    """The formulas that hold in turn as η rises from 1/2."""
    stretches, reached = [], sympy.S.Half
    for branch in phi.branches:
        if (start := _chance_at(branch, branch.low, 1)) > reached:  # z* rests at a kink.
            right = exact_value(branch.right, branch.low, 1)
            left = exact_value(branch.left, -branch.low, -1)
            stretches.append((branch.low, _p * right + _q * left, start))
        if start == 1:
            break
        is_straight = all(side.expression.diff(z, 2) == 0 for side in (branch.right, branch.left))
        reached = start if is_straight else _chance_at(branch, branch.high, -1)
        if reached > start:
            chance = float(start + reached) / 2
            stretches.append((*_solve_branch(minimiser, branch, chance, parameters), reached))
    return stretches


def _in_eta(expression: sympy.Expr) -> sympy.Expr:
    return _collected(substitute(_with_unit_sum(expression), {_p: eta, _q: 1 - eta}))


def _with_unit_sum(expression: sympy.Expr) -> sympy.Expr:
    return substitute(expression, {_p + _q: 1})


def _transform(at_zero: sympy.Expr, risk: sympy.Expr) -> sympy.Expr:
    # With p and q doubled first, powers of 2 cancel before 1 ± θ hides them inside sums.
    halved = sympy.expand_power_base(substitute(_with_unit_sum(risk), {_p: _p / 2, _q: _q / 2}))
    halved = sympy.powsimp(sympy.expand_power_base(sympy.factor_terms(halved)))
    difference = at_zero - substitute(halved, {_p: 1 + theta, _q: 1 - theta})
    return sympy.expand(difference) if difference.is_polynomial(theta) else _collected(difference)


def _both_halves(upper: list[tuple[sympy.Expr, sympy.Expr]], sign: int) -> sympy.Expr:
    """Extend (formula, η up to which it holds) to η < 1/2, where p and q change places."""
    mirrored = [sign * substitute(formula, {_p: _q, _q: _p}) for formula, _ in upper]
    if len(upper) == 1:
        difference = substitute(upper[0][0] - mirrored[0], {_p: eta, _q: 1 - eta})
        sample = substitute(difference, dict.fromkeys(difference.free_symbols - {eta}, 2))
        if abs(precise(sample, mp.euler)) < 1e-100:
            return _in_eta(upper[0][0])
    starts = [sympy.S.Half, *(end for _, end in upper[:-1])]
    lower = [(_in_eta(form), eta < 1 - start) for form, start in zip(mirrored, starts, strict=True)]
    rest = [(_in_eta(formula), True if end == 1 else eta < end) for formula, end in upper]
    return sympy.Piecewise(*lower[::-1], *rest)


def _assemble(at_zero: sympy.Expr, stretches: list[Stretch], parameters: Parameters) -> ClosedForms:
    transform = [
        (_transform(at_zero, risk), True if end == 1 else theta < 2 * end - 1)
        for _, risk, end in stretches
    ]
    return ClosedForms(
        substitute(_both_halves([(score, end) for score, _, end in stretches], -1), parameters),
        substitute(_both_halves([(risk, end) for _, risk, end in stretches], 1), parameters),
        substitute(sympy.Piecewise(*transform), parameters),
        transform[0][0],
        parameters,
    )


def solve(phi: PiecewiseFunction, minimiser: Minimiser) -> ClosedForms:
    """For a convex calibrated loss. The numerical ``minimiser`` picks among SymPy's roots."""
    # An exponent such as 1 + 1e-12 would stall SymPy, so it is solved for as 1 + a symbol.
    powers = [p for p in phi.expression.atoms(sympy.Pow) if p.base.has(z) and p.exp.is_number]
    shifted = {p.exp for p in powers if p.base not in (z, abs(z)) or has_long_exponent(p)}
    awkward = [r for r in shifted if r > 1 and r != 2]
    parameters = {sympy.Dummy(positive=True): r - 1 for r in awkward}
    if has_long_exponent(substitute(phi.expression, dict.fromkeys(awkward, 2))):
        raise NotImplementedError

    def work() -> ClosedForms:
        at_zero = exact_value(phi.branches[0].right, sympy.S.Zero, 1)
        return _assemble(at_zero, _stretches(phi, minimiser, parameters), parameters)

    try:
        return within(_STEPS, work)
    except UndecidedError:
        raise
    except Exception as error:  # SymPy says "I cannot" with a dozen unrelated exception types.
        raise NotImplementedError from error


def solve_delta_hinge(delta: sympy.Expr) -> ClosedForms:
    # Beyond ±1 one term of C is constant and the other grows, so only this branch matters.
    branch = (1 - z) ** (1 + Delta)
    (root,) = _stationary_points(branch, branch)
    score = sympy.factor_terms(sympy.together(root))
    whole = (score, _risk_at(branch, branch, score), sympy.S.One)
    return _assemble(sympy.S.One, [whole], {Delta: delta})
