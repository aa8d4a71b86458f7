"""The symbolic route, against the formulas in Zhang, Liu and Tao."""

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose
from sympy import Min, log, sqrt

import surrogate_risk as sr
from surrogate_risk import Delta, eta, theta

POINTS = np.array([0.07, 0.3, 0.55, 0.85])


def values(expression):
    return [float(expression.subs({eta: x, theta: x, Delta: 0.7})) for x in POINTS]


def test_the_three_examples():
    entropy = -(eta * log(eta) + (1 - eta) * log(1 - eta)) / log(2)
    for loss, score, risk, leading in [
        (sr.hinge(), sympy.sign(2 * eta - 1), 2 * Min(eta, 1 - eta), theta),
        (sr.exponential(), log(eta / (1 - eta)) / 2, 2 * sqrt(eta * (1 - eta)), theta**2 / 2),
        (sr.logistic(), log(eta / (1 - eta)), entropy, theta**2 / (2 * log(2))),
    ]:
        found = sr.derive(loss)
        assert_allclose(values(found.minimiser), values(score), rtol=1e-12)
        assert_allclose(values(found.optimal_risk), values(risk), rtol=1e-12)
        assert_allclose(values(found.psi), values(1 - risk.subs(eta, (1 + theta) / 2)), rtol=1e-12)
        assert found.series(3).removeO() == leading


def test_general_delta():
    found, p, q = sr.derive_delta_hinge(), eta ** (1 / Delta), (1 - eta) ** (1 / Delta)
    assert_allclose(values(found.minimiser), values((p - q) / (p + q)), rtol=1e-12)
    risk = 2 ** (1 + Delta) * eta * (1 - eta) / (p + q) ** Delta
    assert_allclose(values(found.optimal_risk), values(risk), rtol=1e-12)
    quartic = (Delta**2 - 1) * (3 * Delta + 2) / (24 * Delta**3)
    expansion = (1 + Delta) / (2 * Delta) * theta**2 + quartic * theta**4
    assert sympy.simplify(found.series(5).removeO() - expansion) == 0


def test_a_tiny_delta_does_not_stall_sympy():
    series = sr.derive(sr.delta_hinge(1e-12)).series(3).removeO()
    assert series == sympy.Rational(10**12 + 1, 2) * theta**2


def test_the_power_family():
    assert_allclose(values(sr.derive(sr.power_loss(0.75)).psi), 0.75 * POINTS ** (4 / 3))


def test_a_loss_with_two_kinks():
    found = sr.derive("max(0, 1 - z, (2 - z)/4)")
    assert_allclose(values(found.psi), np.maximum(2 * POINTS / 3, (3 * POINTS - 1) / 2))


@pytest.mark.parametrize(
    ("loss", "error", "cause"),
    [
        ("-log(erfc(-z/sqrt(2))/2)", sr.NoClosedFormError, "no closed form"),
        (sr.sigmoid(), sr.NoClosedFormError, "not convex"),
        (sr.perceptron(), sr.NotCalibratedError, "kink"),
    ],
)
def test_it_says_when_there_is_no_closed_form(loss, error, cause):
    with pytest.raises(error, match=cause):
        sr.derive(loss)
