"""Checks for the exercises of "Design a loss"."""

from itertools import combinations, product

import numpy as np
import sympy
from numpy.typing import NDArray
from scipy.stats import binom

import surrogate_risk as sr
from coursekit.checking.checker import Exercise
from coursekit.checking.comparing import Tolerance

Array = NDArray[np.float64]
theta, r = sympy.symbols("theta r", positive=True)
z = sympy.Symbol("z", real=True)


def _disagreement(scores: Array, labels: Array) -> float:
    return float(np.mean((scores >= 0) != (labels > 0)))


def _clean_error(scores: Array, labels: Array, rho: float) -> float:
    flips = np.array([[1 - rho, rho], [rho, 1 - rho]])
    wrong = _disagreement(scores, labels)
    return float(np.linalg.solve(flips, [wrong, 1 - wrong])[0])


def _profit_of_best_score() -> sympy.Expr:
    best = (theta ** (r / (1 - r)) - 1) ** (-1 / r)
    return theta * best - (1 + best**r) ** (1 / r) + 1


def _family(intensity: sympy.Expr) -> sympy.Expr:
    return (1 + abs(z) ** (1 / (1 - intensity))) ** (1 - intensity) - z


def _judge_order(
    formula: sympy.Expr, intensity: sympy.Expr, conductivity: sympy.Expr
) -> str | None:
    if not isinstance(formula, sympy.Expr):
        return "a SymPy expression in z is needed"
    loss = sr.MarginLoss(formula)
    if not (sr.is_convex(loss) and sr.is_calibrated(loss)):
        return "your loss must be convex and calibrated"
    for name, found, wanted in (
        ("intensity", sr.intensity(loss), intensity),
        ("conductivity", sr.conductivity(loss), conductivity),
        ("value at 0", loss(0), 1),
    ):
        if not np.isclose(float(found), float(wanted), rtol=1e-4):
            return f"your loss's {name} is {float(found):.5g}, but should be {wanted}"
    return None


def _expected_best(m: int, n: int, risk: float) -> float:
    """Add one classifier at a time, keeping the distribution of the least count."""
    counts = np.arange(n + 1)
    single = least = binom.pmf(counts, n, risk)
    for _ in range(m - 1):
        least = np.bincount(
            np.minimum.outer(counts, counts).ravel(), np.outer(least, single).ravel()
        )
    return float(least @ counts / n)


def _constant_is_best(distance: float, rho: float) -> bool:
    """The risk is piecewise linear, so some best line has scores ±1 at two of the points."""
    x, labels, mass = np.array([[0, 1, distance], [-1, 1, 1], [0.25, 0.5, 0.25]])

    def risk(scores: Array) -> float:
        kept, flipped = (np.maximum(0, 1 - sign * labels * scores) for sign in (1, -1))
        return float(mass @ ((1 - rho) * kept + rho * flipped))

    return all(
        risk(first + (second - first) * (x - left) / (right - left)) >= risk(np.ones(3)) - 1e-13
        for (left, right), first, second in product(combinations(x, 2), (-1, 1), (-1, 1))
    )


def _critical_distance(rho: float) -> float:
    low, high = 1.0, 1000.0
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (low, middle) if _constant_is_best(middle, rho) else (middle, high)
    return high


EXERCISES = {
    "clean_error": Exercise(
        cases=[
            (np.array([1.5, -0.2, 0.7, -2.0, 0.4]), np.array([1, 1, -1, -1, 1]), 0.2),
            (np.array([0.0, -1.0, 2.0, 0.5]), np.array([1, -1, -1, 1]), 0.1),
            (np.array([1.0, -1.0, 3.0]), np.array([1, -1, 1]), 0.25),
            (np.array([0.0, 0.0, 1.0, -1.0]), np.array([-1, -1, 1, -1]), 0.15),
        ],
        expected=_clean_error,
        mistakes={
            "that is the error on the noisy labels; correct it for the flips.": (
                lambda scores, labels, rho: _disagreement(scores, labels)
            ),
            "flips also hide some real mistakes, so subtracting ρ is not enough.": (
                lambda scores, labels, rho: _disagreement(scores, labels) - rho
            ),
            "a score of 0 predicts +1, so it is wrong when the label is −1.": (
                lambda scores, labels, rho: (np.mean(scores * labels < 0) - rho) / (1 - 2 * rho)
            ),
            "clipping the estimate at 0 makes it biased.": (
                lambda scores, labels, rho: max(0, _clean_error(scores, labels, rho))
            ),
        },
    ),
    "family_transform": Exercise(
        cases=[()],
        expected=_profit_of_best_score,
        tolerance=Tolerance(domain={"r": (1.3, 6)}),
        mistakes={
            "that is only the leading term near θ = 0.": (
                lambda: (1 - 1 / r) * theta ** (r / (r - 1))
            ),
            "g(0) must be 0, so subtract φ(0) = 1 from the even part.": (
                lambda: _profit_of_best_score() - 1
            ),
        },
    ),
    "made_to_order": Exercise(
        cases=[
            (sympy.Rational(1, 2), sympy.Integer(2)),
            (sympy.Rational(2, 3), sympy.Integer(4)),
            (sympy.Rational(3, 4), sympy.Rational(3, 2)),
        ],
        judge=_judge_order,
        mistakes={
            "the intensity is right; now multiply the loss by a constant to set S.": (
                lambda intensity, conductivity: _family(intensity)
            ),
            "multiplying moved φ(0); adding a constant moves it back and leaves ψ alone.": (
                lambda intensity, conductivity: (
                    _family(intensity) / (intensity * conductivity ** (1 / intensity))
                )
            ),
        },
    ),
    "expected_best_error": Exercise(
        cases=[(2, 3, 0.5), (1, 10, 0.3), (50, 100, 0.2), (8, 114, 0.05)],
        expected=_expected_best,
        mistakes={
            "that is the mean for one classifier; the least of several is lower.": (
                lambda m, n, risk: risk
            ),
            "that is the number of mistakes; divide by n for the rate.": (
                lambda m, n, risk: n * _expected_best(m, n, risk)
            ),
            "binom.sf(k, ...) is Pr(B > k), so the sum starts at k = 0.": (
                lambda m, n, risk: np.sum(binom.sf(np.arange(1, n + 1), n, risk) ** m) / n
            ),
        },
    ),
    "critical_distance": Exercise(
        cases=[(0.2,), (0.03,), (0.3,), (0.4,)],
        expected=_critical_distance,
        mistakes={
            "the slope at x = 1 must be allowed too, which matters under heavy noise.": (
                lambda rho: (1 - rho) / rho
            ),
            "the slope at x = 0 may be as gentle as −(1 − 2ρ), which allows a smaller L.": (
                lambda rho: 1 / rho
            ),
        },
    ),
}
