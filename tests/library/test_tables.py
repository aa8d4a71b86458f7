"""Data as people hold it: sparse, wide, unbalanced, or in a DataFrame with factors."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import log_expit
from sklearn.datasets import load_iris
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import surrogate_risk as sr
from rivals import logistic_regression
from surrogate_risk import SurrogateClassifier

NATS = "log(1 + exp(-z))"


def documents(n, d, words=20):
    rng = np.random.default_rng(0)
    places = np.arange(n).repeat(words), (d * rng.random(n * words) ** 3).astype(int)
    X = sparse.csr_matrix((rng.random(n * words), places), (n, d))
    return X, np.where(X @ rng.normal(size=d) + rng.normal(size=n) > 1, 1, -1)


def objective(model, loss, alpha, X, y):
    weights = model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_
    risk = sr.MarginLoss(loss)(y * model.decision_function(X)).mean()
    return risk + alpha / 2 * np.sum(weights**2)


@pytest.mark.parametrize("class_weight", ["balanced", {1: 5}, {-1: 0.2, 1: 3}])
def test_class_weights_are_scikit_learns(class_weight):
    X, y = documents(300, 8, 2)
    ours = SurrogateClassifier(NATS, 0, class_weight=class_weight).fit(X, y)
    theirs = logistic_regression(0, class_weight=class_weight, tol=1e-10, solver="newton-cg").fit(
        X, y
    )
    assert_allclose(ours.predict_log_proba(X), theirs.predict_log_proba(X), atol=1e-6)


@pytest.mark.parametrize("class_weight", ["even", {7: 1}, {1: -1}, {1: 0}])
def test_bad_class_weights(class_weight):
    with pytest.raises(ValueError, match=r"class_weight|positive weight"):
        SurrogateClassifier(class_weight=class_weight).fit([[0], [1]], [0, 1])


def test_log_probabilities_keep_their_digits_in_both_tails():
    model, far = SurrogateClassifier().fit([[-1], [1]], [0, 1]), [[-500], [-10], [0], [10], [500]]
    scores = model.decision_function(far)
    assert_allclose(model.predict_log_proba(far), log_expit(np.c_[-scores, scores]), rtol=1e-10)
    assert not hasattr(SurrogateClassifier("hinge"), "predict_log_proba")


@pytest.mark.parametrize("shape", [(80, 30), (60, 900), (700, 3000), (8000, 300)])
@pytest.mark.parametrize("alpha", [1e-2, 1e-6])
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_sparse_logistic_regression(shape, alpha, fit_intercept):
    X, y = documents(*shape)
    theirs = logistic_regression(
        alpha * len(y), tol=1e-10, solver="newton-cg", fit_intercept=fit_intercept
    ).fit(X, y)
    for form in (X, sparse.coo_array(X), X.toarray()):
        ours = SurrogateClassifier(NATS, alpha, fit_intercept).fit(form, y)
        assert objective(ours, NATS, alpha, X, y) == pytest.approx(
            objective(theirs, NATS, alpha, X, y), rel=1e-7
        )


def test_a_wide_hinge_agrees_with_libsvm():
    X, y = documents(300, 200_000)
    theirs = SVC(kernel="linear", C=1 / (1e-2 * len(y)), tol=1e-9).fit(X, y)
    ours = SurrogateClassifier("hinge", 1e-2).fit(X, y)
    assert objective(ours, "hinge", 1e-2, X, y) == pytest.approx(
        objective(theirs, "hinge", 1e-2, X, y), rel=1e-6
    )


@pytest.mark.parametrize("loss", ["logistic", "modified_huber", "savage", sr.focal(2)], ids=str)
def test_a_smooth_loss_needs_memory_in_proportion_to_the_non_zeros(loss):
    X, y = documents(10_000, 50_000)
    model = SurrogateClassifier(loss, 1e-4).fit(X[:50], y[:50])
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    pull = y * model.loss_.derivative(y * model.decision_function(X)) / len(y)
    assert peak < 100 * X.nnz and np.linalg.norm(X.T @ pull + 1e-4 * model.coef_[0]) < 1e-6


def test_a_kink_is_refused_past_the_stated_size():
    with pytest.raises(ValueError, match=r"too large for a loss with a kink.*6,000"):
        SurrogateClassifier("hinge").fit(*documents(7000, 7000))


def test_three_classes_are_sent_to_one_against_the_rest():
    X, y = load_iris(return_X_y=True)
    with pytest.raises(ValueError, match="OneVsRestClassifier"):
        SurrogateClassifier().fit(X, y)
    assert OneVsRestClassifier(SurrogateClassifier()).fit(X, y).score(X, y) > 0.9


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(50, 9, 90), "ward": np.arange(90) % 3 + 1})
    frame["sex"] = rng.choice(["f", "m"], 90)
    return frame, pd.Series(rng.choice(["case", "control"], 90))


@pytest.mark.parametrize("kind", ["category", str, "string", object])
def test_factors_agree_with_statsmodels(patients, kind):
    frame, y = patients
    theirs = smf.logit("y ~ age + ward + C(sex)", frame.assign(y=(y == "control") * 1)).fit(disp=0)
    for fit_intercept in (False, True):
        limit = sr.risk_limit(frame.astype({"sex": kind}), y, NATS, fit_intercept=fit_intercept)
        assert_allclose(limit.probability_at(frame), theirs.predict(), atol=1e-8)
    assert limit.coefficients["sex=m"] == pytest.approx(theirs.params["C(sex)[T.m]"])
    assert limit.positive_class == "control" and "the class 'control'" in str(limit)


@pytest.mark.parametrize("ward", [1, 2])
def test_a_category_of_integers_shows_the_separation_that_a_number_hides(patients, ward):
    frame, y = patients
    y[frame.ward == ward] = "case"
    assert not sr.risk_limit(frame, y, NATS).is_easy.any()
    limit = pickle.loads(pickle.dumps(sr.risk_limit(frame.astype({"ward": "category"}), y, NATS)))
    assert limit.is_easy.tolist() == (frame.ward == ward).tolist()
    assert limit.separating_levels == {"ward": {ward: "case"}}
    assert f"Levels of ward that separate: {ward} (all 'case')." in str(limit)
    assert f"tend to -∞: ward={ward}." in str(limit)
    with pytest.raises(ValueError, match=r"column 'ward' must hold the levels.*got 4"):
        limit.probability_at(frame.assign(ward=4))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1.0, np.nan, 3], "missing.*'dose'.*row 1"),
        (pd.array([1, None, 3], "Int64"), "missing.*'dose'"),
        (pd.Categorical(["a", None, "b"]), "missing.*'dose'"),
        (["a", " ", "b"], "missing.*'dose'"),
        ([1, np.inf, 3], "infinity in column 'dose'"),
        ([1, "n/a", 3], "'dose' must hold numbers or text.*'n/a'"),
        (pd.to_datetime(["2020-01-01"] * 3), "'dose' holds dates"),
    ],
)
def test_a_bad_column_is_named(values, cause):
    with pytest.raises(ValueError, match=cause):
        sr.risk_limit(pd.DataFrame({"age": [1, 2, 3], "dose": values}), [0, 1, 0], NATS)
