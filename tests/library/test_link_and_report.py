import numpy as np
import pandas as pd
import pytest
import sympy
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.special import expit

import surrogate_risk as sr

SCORES = np.array([-np.inf, -1e5, -300, -2, 0, 0.3, 300, 1e5, np.inf])


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (sr.logistic(), expit(SCORES)),
        (sr.exponential(), expit(2 * SCORES)),
        (sr.savage(), expit(2 * SCORES)),
        (sr.squared(), np.clip((1 + SCORES) / 2, 0, 1)),
        ("where(z < -2, 9 + 6*log(-1 - z), (1 - z)_+^2)", np.clip((1 + SCORES) / 2, 0, 1)),
        (sr.modified_huber(), np.clip((1 + SCORES) / 2, 0, 1)),
    ],
)
def test_links_at_every_score(loss, expected):
    assert_allclose(sr.link(loss, SCORES), expected, rtol=1e-11)


@pytest.mark.parametrize(
    ("loss", "reason"),
    [
        (sr.hinge(), "kink at z = 1"),
        ("max(exp(-z), 2 - 3z)", "kink"),
        (sr.sigmoid(), "share one best score"),
        ("-log(clip(sigmoid(z), 1e-3, 1 - 1e-3))", "share one best score"),
        ("-log(sigmoid(z).clamp(min=1e-12))", "share one best score"),
        (sr.perceptron(), "not calibrated"),
    ],
)
def test_no_link_says_why(loss, reason):
    with pytest.raises(sr.NoLinkError, match=reason):
        sr.link(loss, 0.5)


@pytest.mark.parametrize("loss", sr.catalogue().values(), ids=list(sr.catalogue()))
def test_report_on_the_catalogue(loss):
    card = sr.report(loss)
    assert (card.intensity is None) == (loss.name == "perceptron")
    assert ("estimated" in str(card)) == (loss.name in ("sigmoid", "ramp"))
    assert card.calibration.reason in str(card)
    assert [len(ax.lines) for ax in card.figure().axes[:3]] in ([3] * 3, [4] * 3)


def test_a_name_stays_text_on_the_card():
    card = sr.report(sr.MarginLoss("max(0, -z)", name='<b>"$\\x$"</b>'))._repr_html_()
    assert "<b>" not in card and "&lt;b&gt;" in card


def test_each_catalogue_loss_has_a_style_of_its_own():
    losses = [*sr.catalogue().values(), sr.delta_hinge(0.5), sr.power_loss(0.5)]
    for key in ("color", "linestyle"):
        assert len({sr.line_style(loss)[key] for loss in losses}) == len(losses)


def test_the_card_typesets_its_mathematics():
    card = sr.report(sr.power_loss(0.75))._repr_html_()
    assert r"\sqrt[4]{3}" in card and "**" not in card


def test_a_table_of_losses():
    table = sr.compare({"<i>$5 & Δ_1": "exp(-z)", "flat": "perceptron", "capped": "ramp"})
    frame = pd.DataFrame(table)
    assert frame["S"][0] == sympy.sqrt(2) and frame["I"][1] is None
    assert frame["convex"].tolist() == [True, True, False] and frame["link"].sum() == 1
    assert "<i>" not in table._repr_html_() and r"\(\sqrt{2}\)" in table._repr_html_()
    assert "1 (estimated)" in str(table) and "\\" not in str(table)
    latex = pd.DataFrame(table.latex_rows()).to_latex(index=False)
    assert r"$<$i$>$\$5 \& $\Delta$\_1 & $e^{- z}$ & yes" in latex and latex.isascii()


@pytest.mark.parametrize("plot", [sr.plot_losses, sr.plot_link])
@pytest.mark.parametrize("family", [sr.delta_hinge, lambda k: f"exp(-{k}*z)"])
def test_eight_members_of_a_family_get_eight_styles(plot, family):
    together, in_turn = Figure().subplots(2)
    plot([family(k) for k in range(1, 9)], together)
    for k in range(1, 9):
        plot(family(k), in_turn)
    for ax in (together, in_turn):
        assert len({line.get_color() for line in ax.lines}) == 8
        assert len({str(line._unscaled_dash_pattern) for line in ax.lines}) == 8
        assert len({line.get_linewidth() for line in ax.lines}) == 1


def test_mathematics_in_a_legend_only_when_asked_for():
    losses = [sr.MarginLoss("exp(-z)", r"$\gamma$"), "log(1 + exp(-z))/2", "max(0, 1 - abs(z))^2"]
    for math, expected in ((False, r"\$\gamma\$"), (True, r"$\gamma$")):
        ax = sr.plot_losses(losses, Figure().subplots(), math=math)
        ax.figure.draw_without_rendering()
        assert ax.get_legend_handles_labels()[1][0] == expected
    assert ax.get_legend_handles_labels()[1][1].startswith(r"$\frac{\log")
