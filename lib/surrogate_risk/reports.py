"""Everything that the library knows about one loss, on one card."""

import base64
import html
import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import sympy

from .losses import LossLike, MarginLoss, as_loss, exponential, hinge, logistic
from .plots import plot_losses, plot_minimisers, plot_psi
from .theory.calibration import Calibration, NotCalibratedError, calibration, is_convex
from .theory.link import link, why_no_link
from .theory.rates import NoPowerLawError, conductivity, intensity

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _described(number: sympy.Expr) -> str:
    if number.is_Float:
        return f"{float(number):.4g} (estimated)"
    return str(number) if number.is_Rational else f"{number} ≈ {float(number):.4g}"


@dataclass(frozen=True, repr=False)
class Report:
    """The result of `report`: a card in a notebook, and text when printed.

    Attributes
    ----------
    loss, convex, calibration
        The loss, whether it is convex, and its `Calibration`.
    intensity, conductivity
        I and S, or None if the loss has none.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> sr.report("hinge").intensity
    1
    """

    loss: MarginLoss
    convex: bool
    calibration: Calibration
    intensity: sympy.Expr | None
    conductivity: sympy.Expr | None

    def _facts(self) -> dict[str, str]:
        lacking = "no power law was found" if self.calibration else "it is not calibrated"
        facts = {
            "φ(z)": str(self.loss.expression),
            "Convex": "yes" if self.convex else "no",
            "Calibrated": f"{'yes' if self.calibration else 'no'}: {self.calibration.reason}",
        }
        for label, value in (
            ("Intensity I", self.intensity),
            ("Conductivity S", self.conductivity),
        ):
            facts[label] = f"none: {lacking}" if value is None else _described(value)
        if reason := why_no_link(self.loss):
            return facts | {"Link": f"none: {reason if self.calibration else lacking}"}
        chances = ", ".join(f"{chance:.3f}" for chance in link(self.loss, np.array([0.25, 0.5, 1])))
        return facts | {"Link": f"scores 1/4, 1/2, 1 give probabilities {chances}"}

    def figure(self) -> "Figure":
        """φ, the minimiser and ψ, each beside the hinge, exponential and logistic losses.

        Returns
        -------
        matplotlib.figure.Figure
            The card's picture.

        Examples
        --------
        >>> import surrogate_risk as sr
        >>> figure = sr.report("savage").figure()
        """
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6.6, 5.2), layout="constrained")
        *panels, key = figure.subplots(2, 2).flat
        classics = [loss for loss in (hinge(), exponential(), logistic()) if loss != self.loss]
        for plot, ax in zip((plot_losses, plot_minimisers, plot_psi), panels, strict=True):
            plot([*classics, self.loss], ax).legend().remove()
        panels[1].set_ylim(-4, 4)
        lines, names = panels[0].get_legend_handles_labels()
        key.legend(
            lines, [n if len(n) < 26 else "this loss" for n in names], loc="center", frameon=False
        )
        key.set_axis_off()
        return figure

    def __repr__(self) -> str:
        lines = [f"  {label:<16}{fact}" for label, fact in self._facts().items()]
        return "\n".join([f"Loss: {self.loss.name}", *lines])

    def _repr_html_(self) -> str:
        picture = io.BytesIO()
        self.figure().savefig(picture, format="svg", metadata={"Date": None})
        name = html.escape(self.loss.name)
        rows = "".join(
            f'<tr><th scope="row" style="text-align:left;padding-right:1em">{label}</th>'
            f'<td style="text-align:left">{html.escape(fact)}</td></tr>'
            for label, fact in self._facts().items()
        )
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width:42em;padding:0.8em;'
            'border:1px solid #999;border-radius:6px;text-align:left">'
            f"<strong>Loss: {name}</strong><table>{rows}</table>"
            f'<img style="max-width:100%" alt="The loss {name}, its best score and its '
            'ψ-transform, each beside the three classic losses." '
            f'src="data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"></div>'
        )


def report(loss: LossLike) -> Report:
    """Convexity, calibration, I and S, the link and three plots, for any loss.

    Parameters
    ----------
    loss : MarginLoss or str
        A loss, its name or its formula.

    Returns
    -------
    Report
        A card in a notebook, and text when printed.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> print(sr.report("max(0, 1 - z)^2"))
    Loss: Max(0, 1 - z)**2
      φ(z)            Max(0, 1 - z)**2
      Convex          yes
      Calibrated      yes: φ is convex and differentiable at 0, with φ′(0) = -2
      Intensity I     1/2
      Conductivity S  1
      Link            scores 1/4, 1/2, 1 give probabilities 0.625, 0.750, 1.000
    """
    loss = as_loss(loss)
    try:
        law = intensity(loss), conductivity(loss)
    except (NotCalibratedError, NoPowerLawError):
        law = None, None
    return Report(loss, is_convex(loss), calibration(loss), *law)
