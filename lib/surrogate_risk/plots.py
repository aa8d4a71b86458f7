"""The three standard pictures of a loss, with one colour and line style per loss."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ._validation import Array
from .losses import LossLike, MarginLoss, as_loss
from .theory.conditional import minimiser
from .theory.transform import psi

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Losses: TypeAlias = LossLike | Iterable[LossLike]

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
}


def line_style(loss: LossLike) -> dict[str, Any]:
    """Keywords for Matplotlib's ``plot``: the loss's colour, line style and label.

    A loss from outside the catalogue is solid black.

    Parameters
    ----------
    loss : MarginLoss or str
        A loss, its name or its formula.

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
    name = as_loss(loss).name
    colour, dashes = _STYLES.get(name.partition(",")[0], ("#000000", "-"))
    # Matplotlib would read a name with two dollar signs as mathematics.
    return {"color": colour, "linestyle": dashes, "label": name.replace("$", r"\$")}


def _draw(
    losses: Losses,
    ax: "Axes | None",
    grid: Array,
    curve: Callable[[MarginLoss, Array], Array],
    **labels: str,
) -> "Axes":
    if ax is None:
        import matplotlib.pyplot as plt  # Only here, so that importing the library opens no GUI.

        ax = plt.subplots()[1]
    several = losses if isinstance(losses, Iterable) and not isinstance(losses, str) else [losses]
    drawn: list[tuple[str, Any]] = []
    for loss in map(as_loss, several):
        style = line_style(loss)
        # Members of one family share a style, and grow thinner in turn.
        drawn.append((style["color"], style["linestyle"]))
        width = 2.2 * 0.62 ** (drawn.count(drawn[-1]) - 1)
        ax.plot(grid, curve(loss, grid), linewidth=width, **style)
    ax.set(**labels)
    ax.legend()
    return ax


def plot_losses(losses: Losses, ax: "Axes | None" = None) -> "Axes":
    """Draw φ for one loss or several, over the 0-1 loss.

    Parameters
    ----------
    losses : MarginLoss, str or list
        One loss or several.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> ax = sr.plot_losses(["squared", "logistic"])
    """
    margins = np.linspace(-2.5, 2.5, 501)
    ax = _draw(
        losses, ax, margins, MarginLoss.__call__, xlabel="margin $z$", ylabel=r"$\varphi(z)$"
    )
    ax.fill_between([-2.5, 0], 1, color="#dddddd", linewidth=0, label="0-1 loss", zorder=0)
    top = 3.2 * max(1, *(np.take(line.get_ydata(), len(margins) // 2) for line in ax.lines[-1:]))
    ax.set(xlim=(-2.5, 2.5), ylim=(-0.03 * top, top))
    ax.legend()
    return ax


def plot_minimisers(losses: Losses, ax: "Axes | None" = None) -> "Axes":
    """Draw z*(η) for one loss or several. Infinite scores are left out.

    Parameters
    ----------
    losses : MarginLoss, str or list
        One loss or several.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.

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
    return _draw(losses, ax, chances, minimiser, xlabel=r"$\eta$", ylabel=r"best score $z^*(\eta)$")


def plot_psi(losses: Losses, ax: "Axes | None" = None) -> "Axes":
    """Draw ψ for one loss or several.

    Parameters
    ----------
    losses : MarginLoss, str or list
        One loss or several.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default, a new figure.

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
        losses, ax, np.linspace(0, 1, 201), psi, xlabel=r"$\theta$", ylabel=r"$\psi(\theta)$"
    )
