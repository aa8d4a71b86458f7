"""The standard pictures of a loss, with one colour and line style per loss."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import sympy

from ._validation import Array
from .losses import LossLike, MarginLoss, as_loss, phi_of
from .theory.conditional import minimiser
from .theory.link import link
from .theory.transform import psi

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Losses: TypeAlias = LossLike | Iterable[LossLike] | Mapping[str, LossLike]

# Colours from the palettes of Okabe and Ito and of Tol. No two dash patterns are alike,
# so the lines can also be told apart in grey.
_STYLES: dict[str, tuple[str, Any]] = {
    "hinge": ("#0072B2", "-"),
    "exponential": ("#D55E00", "--"),
    "logistic": ("#009E73", "-."),
    "squared": ("#CC79A7", ":"),
    "squared hinge": ("#E69F00", (0, (7, 2))),
    "modified Huber": ("#56B4E9", (0, (3, 1, 1, 1, 1, 1))),
    "Δ-hinge": ("#882255", (0, (5, 1))),
    "power": ("#332288", (0, (8, 1.5, 1, 1.5))),
    "sigmoid": ("#999933", (0, (2, 1))),
    "ramp": ("#44AA99", (0, (4, 3))),
    "savage": ("#AA4499", (0, (6, 1, 2, 1))),
    "perceptron": ("#666666", (0, (1, 3))),
    "focal": ("#117733", (0, (9, 2, 3, 2))),
    "generalised cross-entropy": ("#CC6677", (0, (2, 2, 6, 2))),
    "label smoothing": ("#6699CC", (0, (1, 1, 1, 1, 5, 1))),
}


def several(losses: Losses) -> list[MarginLoss]:
    """One loss, or a list or dict of them. A dict's keys become their names."""
    if isinstance(losses, Mapping):
        return [MarginLoss(phi_of(loss).expression, name) for name, loss in losses.items()]
    if isinstance(losses, str) or not isinstance(losses, Iterable):
        return [as_loss(losses)]
    return [as_loss(loss) for loss in losses]


def _label(loss: MarginLoss, math: bool) -> str:
    if not math:  # Matplotlib would read a name with two dollar signs as mathematics.
        return loss.name.replace("$", r"\$")
    if loss.name != str(loss.expression) or loss.expression.has(sympy.Piecewise):
        return loss.name  # Matplotlib cannot typeset cases.
    return f"${sympy.latex(loss.expression)}$"


def line_style(loss: LossLike, *, math: bool = False) -> dict[str, Any]:
    """Keywords for Matplotlib's ``plot``: the loss's colour, line style and label.

    A loss from outside the catalogue is solid black.

    Parameters
    ----------
    loss : MarginLoss or str
        A loss, its name or its formula.
    math : bool
        Whether to typeset the legend: a loss with no name shows its formula, and what a name
        holds between dollar signs is read as mathematics.

    Returns
    -------
    dict
        ``color``, ``linestyle`` and ``label``.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> sr.line_style(sr.MarginLoss("exp(-z)", name="mine"))
    {'color': '#000000', 'linestyle': '-', 'label': 'mine'}
    """
    loss = as_loss(loss)
    colour, dashes = _STYLES.get(loss.name.partition(",")[0], ("#000000", "-"))
    return {"color": colour, "linestyle": dashes, "label": _label(loss, math)}


def _distinct(styles: list[dict[str, Any]], taken: list[Any]) -> None:
    """Give a line whose colour is in use, as in a family, a spare colour and dash pattern."""
    wanted = [*map(str, taken), *(style["color"] for style in styles)]
    spare = [pair for pair in _STYLES.values() if pair[0] not in wanted] or [*_STYLES.values()]
    # The solid line comes last, since a loss from outside the catalogue is solid already.
    spare.sort(key=lambda pair: pair[1] == "-")
    repeats = [s for k, s in enumerate(styles) if s["color"] in wanted[: len(taken) + k]]
    for index, style in enumerate(repeats):
        # Once the spare styles are used up, colours and patterns pair off differently.
        style["color"] = spare[index % len(spare)][0]
        style["linestyle"] = spare[(index + index // len(spare)) % len(spare)][1]


def _draw(
    losses: Losses,
    ax: "Axes | None",
    math: bool,
    grid: Array,
    curve: Callable[[MarginLoss, Array], Array],
    **labels: str,
) -> "Axes":
    chosen = several(losses)
    curves = [curve(loss, grid) for loss in chosen]
    if ax is None:
        import matplotlib.pyplot as plt  # Only here, so that importing the library opens no GUI.

        ax = plt.subplots()[1]
    styles = [line_style(loss, math=math) for loss in chosen]
    _distinct(styles, [line.get_color() for line in ax.lines])
    for values, style in zip(curves, styles, strict=True):
        ax.plot(grid, values, linewidth=2.2, **style)
    ax.set(**labels)
    ax.legend(handlelength=2.8)
    return ax


def plot_losses(losses: Losses, ax: "Axes | None" = None, *, math: bool = False) -> "Axes":
    """Draw φ for one loss or several, over the 0-1 loss.

    Parameters
    ----------
    losses : MarginLoss, str, list or dict
        One loss or several. A dict's keys are the names to show.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.
    math : bool
        Whether to typeset the legend: a loss with no name shows its formula, and what a name
        holds between dollar signs is read as mathematics.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> ax = sr.plot_losses(["squared", "logistic"])
    """
    losses, margins = several(losses), np.linspace(-2.5, 2.5, 501)
    ax = _draw(
        losses, ax, math, margins, MarginLoss.__call__, xlabel="margin $z$", ylabel=r"$\varphi(z)$"
    )
    ax.fill_between([-2.5, 0], 1, color="#dddddd", linewidth=0, label="0-1 loss", zorder=0)
    top = 3.2 * max([1, *(loss(0) for loss in losses)])
    ax.set(xlim=(-2.5, 2.5), ylim=(-0.03 * top, top))
    ax.legend(handlelength=2.8)
    return ax


def plot_minimisers(losses: Losses, ax: "Axes | None" = None, *, math: bool = False) -> "Axes":
    """Draw z*(η) for one loss or several. Infinite scores are left out.

    Parameters
    ----------
    losses : MarginLoss, str, list or dict
        One loss or several. A dict's keys are the names to show.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.
    math : bool
        Whether to typeset the legend: a loss with no name shows its formula, and what a name
        holds between dollar signs is read as mathematics.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> ax = sr.plot_minimisers(["squared", "logistic"])
    """
    chances = np.linspace(0.004, 0.996, 250)
    return _draw(
        losses, ax, math, chances, minimiser, xlabel=r"$\eta$", ylabel=r"best score $z^*(\eta)$"
    )


def plot_psi(losses: Losses, ax: "Axes | None" = None, *, math: bool = False) -> "Axes":
    """Draw ψ for one loss or several.

    Parameters
    ----------
    losses : MarginLoss, str, list or dict
        One loss or several. A dict's keys are the names to show.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.
    math : bool
        Whether to typeset the legend: a loss with no name shows its formula, and what a name
        holds between dollar signs is read as mathematics.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> ax = sr.plot_psi(["squared", "logistic"])
    """
    return _draw(
        losses, ax, math, np.linspace(0, 1, 201), psi, xlabel=r"$\theta$", ylabel=r"$\psi(\theta)$"
    )


def plot_link(losses: Losses, ax: "Axes | None" = None, *, math: bool = False) -> "Axes":
    """Draw the `link` of one loss or several. Each must have one.

    Parameters
    ----------
    losses : MarginLoss, str, list or dict
        One loss or several. A dict's keys are the names to show.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.
    math : bool
        Whether to typeset the legend: a loss with no name shows its formula, and what a name
        holds between dollar signs is read as mathematics.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> ax = sr.plot_link(["squared", "logistic"])
    """
    scores = np.linspace(-4, 4, 401)
    return _draw(losses, ax, math, scores, link, xlabel="score $f$", ylabel=r"probability $\eta$")
