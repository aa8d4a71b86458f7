"""What release 0.1.0 stored and offered. The files beside this one were written by that release."""

import inspect
import json
import pickle
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, ndtr
from sklearn.base import clone

import surrogate_risk as sr

STORED = Path(__file__).with_name("release-0.1.0")
SIGNATURES = json.loads((STORED / "signatures.json").read_text(encoding="utf-8"))


def stored(name):
    """The object, after it has also been saved and loaded by this release."""
    return pickle.loads(pickle.dumps(pickle.loads((STORED / f"{name}.pickle").read_bytes())))


def test_losses():
    assert stored("loss") == sr.modified_huber() and stored("loss").name == "mine"
    *catalogue, rounded, tiny, power = stored("catalogue")
    assert catalogue == list(sr.catalogue().values())
    assert (tiny, power) == (sr.delta_hinge(1e-12), sr.power_loss(0.75))
    assert rounded == sr.delta_hinge(0.1 * 3)


def test_a_fitted_classifier_predicts_and_refits():
    model, X = stored("classifier"), [[0, 1], [1, 0], [2, 1], [3, 0], [1, 1], [2, 0]]
    then = [0.24449772, 0.23844398, 0.76155602, 0.75550228, 0.50413147, 0.49586853]
    assert_allclose(model.predict_proba(X)[:, 1], then, atol=1e-8)
    assert "alpha=0.1" in repr(model)
    for again in (clone(model), model):
        assert_allclose(again.fit(X, list("aabbba")).predict_proba(X)[:, 1], then, atol=1e-7)


def test_a_risk_limit():
    limit = stored("limit")
    assert_allclose(limit.probability_at(pd.DataFrame({"dose": [-1, 0, 3]})), [0, 1 / 3, 1])
    assert "tend to +∞: dose." in str(limit)


def test_distributions():
    assert stored("finite").bayes_risk() == pytest.approx(0.3)
    assert stored("gaussians").bayes_risk() == pytest.approx(ndtr(-1))
    assert_allclose(stored("line").eta([[0.5]]), expit(0.5))
    assert stored("finite").excess_surrogate_risk("hinge", [0, 0]) == pytest.approx(0.4)


def test_results_and_names():
    verdict, worst, card, derivation, curve = stored("results")
    assert verdict and worst.eta.tolist() == [0.25] and "Intensity I     1/2" in str(card)
    assert derivation.series(3).removeO() == 3 * sr.theta**2 / 2
    assert np.isfinite(curve.excess_risk).all()
    assert len(stored("names")) > 50


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_released_argument_keeps_its_place_and_default(name):
    now = inspect.signature(reduce(getattr, name.split("."), sr))
    then = SIGNATURES[name]
    kept = [
        parameter.replace(annotation=parameter.empty)
        for parameter in now.parameters.values()
        if parameter.default is parameter.empty or f"{parameter.name}=" in then
    ]
    assert str(inspect.Signature(kept)) == then
    by_place = [p.name for p in now.parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD]
    kept_by_place = [p.name for p in kept if p.kind is p.POSITIONAL_OR_KEYWORD]
    assert by_place[: len(kept_by_place)] == kept_by_place
