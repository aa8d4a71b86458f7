"""Reading formulas, refusing bad ones, and evaluating the rest accurately."""

import copy
import pickle

import mpmath
import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import surrogate_risk as sr

MARGINS = np.array([-3, -1, -0.4, 0, 0.3, 1, 2.5])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("max(0, 1-z)^2", lambda z: np.maximum(0, 1 - z) ** 2),
        ("ln(1 + e^(-z))", lambda z: np.log1p(np.exp(-z))),
        ("abs(1 − z)", lambda z: abs(1 - z)),
        ("|1−z|²", lambda z: (1 - z) ** 2),
        ("max{0, 1 – 2z}", lambda z: np.maximum(0, 1 - 2 * z)),
        ("2(1-z)^2 + 3×z²", lambda z: 2 * (1 - z) ** 2 + 3 * z**2),
        ("e^{-z}", lambda z: np.exp(-z)),
        ("log(1 + exp(-z), 2)", lambda z: np.log2(1 + np.exp(-z))),
        ("  1e-1 * Max(0,\n 1 - z) ", lambda z: np.maximum(0, 1 - z) / 10),
        ("1 if -1 ≤ z < 1 else 2", lambda z: np.where((z >= -1) & (z < 1), 1, 2)),
        ("Piecewise((5, Eq(z, 0) | (z > 2)), (1, True))", lambda z: 1 + 4 * ((z == 0) | (z > 2))),
        ("√(1 + z^2) - z", lambda z: np.sqrt(1 + z**2) - z),
        ("max(exp(-z), 2 - 3z)", lambda z: np.maximum(np.exp(-z), 2 - 3 * z)),
    ],
)
def test_formulas_as_people_type_them(typed, meant):
    assert_allclose(sr.MarginLoss(typed)(MARGINS), meant(MARGINS), rtol=1e-12)


def test_a_sympy_expression_may_use_any_one_symbol():
    m = sympy.Symbol("m")
    assert sr.MarginLoss(sympy.Max(0, 1 - m) ** 1.5) == sr.delta_hinge(0.5)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("exp(-k*z)", "only the variable z.*'k'"),
        (sympy.Symbol("a") * sr.z**2, "one variable.*a, z"),
        (sympy.gamma(sr.z), "got gamma"),
        ("log(z)", "undefined at z = 0"),
        ("sqrt(z)", "undefined at z = -"),
        ("1/(10z - 1)^2", "undefined at z = 0.1"),
        ("Piecewise((1, z < 2))", "undefined at z = 2"),
        ("1 - z", "non-negative"),
        ("(z - 0.3)^2 - 1e-9", "non-negative.*z = 0.3"),
        ("exp(-z) - 1e-9", "non-negative"),
        ("z + " * 500 + "z", "2,000 characters; got 2,001"),
        ("9^9^9^9", "exponents up to"),
        ("((z + 1)^1000)^1000", "exponents up to"),
        ("exp(exp(exp(exp(9))))", "constants up to"),
        ("exp(z + 10^15 * log(2))", "write it as"),
        ("e^e^e^e^e^z", "finite"),
        ("z^z^z^z^z", "finite"),
        ("(" * 900 + "z" + ")" * 900, "must be an expression"),
        ("abs(sin(z))", "finitely many cases"),
        ("e^-2z", "ambiguous"),
        ("z < 1", "condition, not a number"),
        ("max(z < 1, 2)", "not conditions"),
        ("", "must be an expression"),
        ("1/0", "undefined"),
        ("np.linalg.norm(z)", "may use"),
        ("(1 - z)^2_+", "ambiguous"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_formulas_are_refused_with_the_cause(formula, cause):
    with pytest.raises(ValueError, match=f"(?s)^formula.*{cause}"):
        sr.MarginLoss(formula)


def test_a_formula_is_never_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in (
        "open('ran', 'w')",
        "__import__('os').mkdir('ran')",
        "z.__class__",
        "np.save('ran', z)",
        "lambda: 1",
    ):
        with pytest.raises(ValueError, match="formula"):
            sr.MarginLoss(code)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("use", [sr.MarginLoss, sr.is_convex])
def test_a_numpy_function_is_shown_how_to_write_a_formula(use):
    with pytest.raises(TypeError, match=r'MarginLoss\("max\(0, 1 - z\)\^2"\)'):
        use(lambda z: np.exp(-z))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sr.psi(sr.hinge(), [0.5, 1.5]), r"theta must lie in \[0, 1\]; got 1.5"),
        (lambda: sr.psi(sr.hinge(), np.nan), "theta.*got nan"),
        (lambda: sr.psi(sr.hinge(), "0.5"), "theta must be a real number"),
        (lambda: sr.psi(sr.hinge(), 1j), "theta must be a real number"),
        (lambda: sr.minimiser(sr.hinge(), -0.1), "eta.*got -0.1"),
        (lambda: sr.conditional_risk(sr.hinge(), 0.5, np.nan), "z.*got nan"),
        (lambda: sr.psi_inverse(sr.hinge(), -1e-3), "excess_risk.*got -0.001"),
        (lambda: sr.delta_hinge(0), "delta must be positive.*got 0"),
        (lambda: sr.delta_hinge(np.nan), "delta must be positive.*got nan"),
        (lambda: sr.delta_hinge("1"), "delta must be a positive real"),
        (lambda: sr.power_loss(1.5), "intensity must lie.*got 1.5"),
        (lambda: sr.hinge().scaled(outer=-1), "outer must be positive"),
        (lambda: sr.hinge().derivative(0, side="up"), "side must be"),
        (lambda: sr.rate_bound(sr.hinge(), 0), "n must lie"),
        (lambda: sr.worst_case(sr.hinge(), [0.1, 0.2]), "theta must be one finite number"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


LOSSES = [
    *sr.catalogue().values(),
    *map(sr.delta_hinge, [1e-12, 0.5, 50]),
    *map(sr.power_loss, [0.1, 0.999]),
    sr.MarginLoss("log(1 + exp(z)) - z"),
    sr.MarginLoss("sqrt(1 + z^2) - z"),
]


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)
def test_values_and_slopes_agree_with_mpmath_out_to_700(loss):
    margins = [-700, -41.5, -0.7, 0.2, 19.5, 41.5, 700]
    exact = sympy.lambdify(sr.z, loss.expression, "mpmath")
    with mpmath.workdps(700):
        values = [float(exact(mpmath.mpf(at))) for at in margins]
        slopes = [float(mpmath.diff(exact, at)) for at in margins]
    assert np.isfinite(values).all()
    assert_allclose(loss(margins), values, rtol=1e-11, atol=1e-300)
    assert_allclose(loss.derivative(margins), slopes, rtol=1e-11, atol=1e-300)


def test_probit_loss_survives_sympys_rewriting_of_erfc():
    from scipy.special import log_ndtr

    margins = np.array([-200.0, -40, -3, 3, 9])
    assert_allclose(
        sr.MarginLoss("-log(erfc(-z/sqrt(2))/2)")(margins), -log_ndtr(margins), rtol=1e-11
    )


def test_one_sided_slopes_and_limits():
    assert (sr.hinge().derivative(1, "left"), sr.hinge().derivative(1, "right")) == (-1, 0)
    assert sr.sigmoid()([-np.inf, np.inf]).tolist() == [2, 0]
    assert sr.logistic()([-np.inf, np.inf]).tolist() == [np.inf, 0]


def test_shapes_follow_the_input():
    assert isinstance(sr.hinge()(0), float)
    for function in (sr.psi, sr.psi_inverse, sr.minimiser, sr.optimal_risk, sr.wrong_sign_risk):
        for loss in (sr.logistic(), sr.ramp()):
            assert isinstance(function(loss, 0.3), float)
            assert function(loss, np.full((2, 3), 0.3)).shape == (2, 3)
            assert function(loss, []).shape == (0,)
    assert sr.conditional_risk(sr.hinge(), [[0.1], [0.2]], [0, 1, 2]).shape == (2, 3)


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)
def test_losses_survive_pickling_and_printing(loss):
    for twin in (pickle.loads(pickle.dumps(loss)), copy.copy(loss), eval(repr(loss), vars(sr))):
        assert twin == loss and twin.name == loss.name
