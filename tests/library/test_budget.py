"""Work is limited in steps: no answer depends on a clock, and running out is never an answer."""

import subprocess
import sys

import pytest
import sympy

import surrogate_risk as sr
from surrogate_risk._expression import curvature, limits, solve
from surrogate_risk._expression.budget import attempt, within

QUESTIONS = """
import surrogate_risk as sr, sympy
assert sr.intensity("log1p(exp(-z)) + abs(z)^2.1") == sympy.Rational(1, 2)
assert sr.derive(sr.logistic()).series(3).removeO() == sr.theta**2 / (2 * sympy.log(2))
assert sr.is_calibrated("exp(-z) + z^2 * log(1 + 1/(z^2 + 1))")
"""
FAST_CLOCKS = """
import time
for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time"):
    for clock in (name, name + "_ns"):
        setattr(time, clock, lambda real=getattr(time, clock): 25 * real())
"""


@pytest.mark.parametrize("machine", [FAST_CLOCKS, "import time; del time.thread_time"])
def test_answers_do_not_depend_on_the_clock(machine):
    subprocess.run([sys.executable, "-c", machine + QUESTIONS], check=True)


def test_the_limit_stops_work_that_swallows_errors():
    def stubborn():
        while True:
            attempt(10**9, lambda: sympy.expand((sr.theta + sr.eta + sr.Delta) ** 200))

    with pytest.raises(sr.UndecidedError):
        within(50_000, stubborn)


def test_running_out_is_undecided_and_is_not_remembered(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(solve, "_STEPS", 10)
        with pytest.raises(sr.NoClosedFormError, match="undecided"):
            sr.derive("(7 - z)^2")
    assert sr.derive("(7 - z)^2").psi == 49 * sr.theta**2


def test_without_sympy_the_numerical_routes_give_the_same_answers(monkeypatch):
    monkeypatch.setattr(curvature, "_STEPS", 0)
    monkeypatch.setattr(limits, "_STEPS", 0)
    assert float(sr.intensity("exp(-z) + 5z^4")) == pytest.approx(0.5, abs=1e-9)
    assert sr.is_calibrated("2 - z + abs(z)^1.01 + z^2")


def test_a_limit_that_cannot_be_measured_is_not_guessed(monkeypatch):
    loss = sr.MarginLoss("log(3 + z^2) / log(5 + 7z^4)")
    monkeypatch.setattr(limits, "_STEPS", 0)
    limits.one_sided_limit.cache_clear()
    with pytest.raises(sr.UndecidedError, match="undecided"):
        loss(float("inf"))
    monkeypatch.undo()
    assert loss(float("inf")) == 0.5
