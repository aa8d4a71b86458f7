"""Exact risks against closed forms and SciPy's quadrature; learning curves."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import expon, norm
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import surrogate_risk as sr
from rivals import logistic_regression


def test_finite_cells_by_hand():
    cells = sr.FiniteDistribution([0.2, 0.9], [0.25, 0.75])
    assert cells.bayes_risk() == pytest.approx(0.125)
    assert cells.excess_risk([0, 1]) == pytest.approx(0.15)
    assert cells.excess_surrogate_risk(sr.squared(), [0, 1]) == pytest.approx(0.09 + 0.03)
    noisy = cells.with_label_noise(0.1).with_label_noise(0.25)
    assert noisy.eta(cells.points) == pytest.approx([0.38, 0.66])
    assert cells.eta(cells.points) == pytest.approx([0.2, 0.9])


@pytest.mark.parametrize("dimension", [1, 4])
@pytest.mark.parametrize("flip", [0, 0.2])
def test_two_gaussians_against_the_normal_distribution(dimension, flip):
    gaussians = sr.TwoGaussians(0.8, dimension, prior=0.3).with_label_noise(flip)
    w, b = np.array([1.1, -0.4, 0.2, 0.3])[:dimension], -0.25
    length = np.linalg.norm(w)
    means = np.array([0.8 * w[0] + b, 0.8 * w[0] - b])  # Of the margin, in each class.
    error = norm.cdf(-means / length) @ [0.3, 0.7]
    cut = np.log(7 / 3) / 1.6
    best = 0.3 * norm.cdf(cut - 0.8) + 0.7 * norm.sf(cut + 0.8)

    def score(X):
        return X @ w + b

    assert gaussians.excess_risk(score) == pytest.approx((1 - 2 * flip) * (error - best), rel=1e-8)
    risk = ((1 - flip) * np.exp(-means) + flip * np.exp(means)) @ [0.3, 0.7] * np.exp(length**2 / 2)
    assert gaussians.surrogate_risk(sr.exponential(), score) == pytest.approx(risk, rel=1e-8)


def test_the_best_score_has_no_excess():
    gaussians = sr.TwoGaussians()
    assert gaussians.excess_surrogate_risk(sr.logistic(), lambda X: 2 * X) < 1e-10
    assert gaussians.excess_surrogate_risk(sr.hinge(), np.sign) < 1e-9


@pytest.mark.parametrize("beta", [0.25, 0.5, 0.9, 1])
@pytest.mark.parametrize("cut", [0.3, -2e-3])
def test_low_noise_threshold(beta, cut):
    excess = sr.LowNoise(beta, strength=0.8).excess_risk(lambda X: X - cut)
    assert excess == pytest.approx(0.4 * beta * abs(cut) ** (1 / beta), rel=1e-6, abs=0)


def test_a_step_function_on_any_line():
    line = sr.LineDistribution(lambda x: np.exp(-x), expon())

    def score(X):
        return np.select([X < 0.31, X < 1.7], [2.0, -0.5], 0.25)

    def integrand(x):
        return expon.pdf(x) * sr.conditional_risk(sr.hinge(), np.exp(-x), score(np.array(x)))

    expected = quad(integrand, 0, 60, points=[0.31, 1.7])[0]
    assert line.surrogate_risk(sr.hinge(), score) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    "distribution",
    [
        sr.FiniteDistribution([0.1, 0.7], [0.3, 0.7]),
        sr.TwoGaussians(0.5, 3, prior=0.2).with_label_noise(0.1),
        sr.LowNoise(0.4),
    ],
)
def test_samples_have_the_stated_bayes_risk(distribution):
    X, y = distribution.sample(40_000, 0)
    error = np.mean((distribution.eta(X) >= 0.5) != (y > 0))
    assert error == pytest.approx(distribution.bayes_risk(), abs=4 * 0.5 / 200)


def test_bad_distributions():
    with pytest.raises(ValueError, match="sum to 1"):
        sr.FiniteDistribution([0.1, 0.2], [0.5, 0.6])
    with pytest.raises(ValueError, match="beta must lie"):
        sr.LowNoise(2)
    with pytest.raises(ValueError, match="linear in X"):
        sr.TwoGaussians(dimension=2).excess_risk(lambda X: np.sign(X[:, 0]))


def test_curves_do_not_depend_on_n_jobs():
    def curve(**options):
        tree = DecisionTreeClassifier(splitter="random", max_depth=2)
        return sr.learning_curve(tree, sr.LowNoise(0.5), [1, 60], repeats=3, **options).excess_risk

    assert np.array_equal(curve(), curve(n_jobs=2))
    assert not np.array_equal(curve(), curve(random_state=1))


def test_a_well_specified_model_has_the_parametric_rate():
    model, sizes = logistic_regression(1e-6), [100, 1000, 10_000]
    curve = sr.learning_curve(
        model, sr.TwoGaussians(1, 4), sizes, loss=sr.logistic(), progress=False
    )
    # Wilks: n times the excess log-loss in nats tends to half the number of parameters.
    assert curve.excess_surrogate_risk[-1].mean() * np.log(2) * 1e4 == pytest.approx(2.5, rel=0.5)
    assert curve.exponent().estimate == pytest.approx(1, abs=0.2)


def test_exponent_intervals_cover_the_truth():
    rng, sizes = np.random.default_rng(0), np.array([10, 100, 1000])
    covered = 0
    for _ in range(100):
        risks = rng.exponential(size=(3, 40)) * sizes[:, None] ** -0.7
        _, low, high = sr.LearningCurve(sizes, risks, risks).exponent()
        covered += low < 0.7 < high
        assert high - low < 0.4
    assert covered >= 85
    with pytest.raises(ValueError, match="positive, finite mean"):
        sr.LearningCurve(sizes, 0 * risks, risks).exponent()


def test_a_pipeline_gives_its_own_loss_and_the_surrogate_risk_can_be_skipped():
    def curve(model, **options):
        return sr.learning_curve(model, sr.TwoGaussians(), [40], repeats=2, **options)

    model = sr.SurrogateClassifier("exponential")
    plain, skipped = curve(model), curve(model, surrogate=False)
    assert np.allclose(
        curve(make_pipeline(model)).excess_surrogate_risk, plain.excess_surrogate_risk
    )
    assert np.isnan(skipped.excess_surrogate_risk).all()
    assert np.array_equal(skipped.excess_risk, plain.excess_risk)
