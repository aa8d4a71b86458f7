"""Everything that the library knows about a loss: on a card for one, in a table for many."""

import base64
import html
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from .losses import LossLike, MarginLoss, as_loss, exponential, hinge, logistic
from .plots import Losses, plot_losses, plot_minimisers, plot_psi, several
from .theory.calibration import Calibration, NotCalibratedError, calibration, is_convex
from .theory.link import has_link, link, why_no_link
from .theory.rates import NoPowerLawError, conductivity, intensity

if TYPE_CHECKING:
    from matplotlib.figure import Figure


Writer = Callable[[Any], str]


def _as_html(value: Any) -> str:
    """Mathematics is typeset, and anything else stays text, inside a box that MathJax ignores."""
    if not isinstance(value, sympy.Expr):
        return html.escape(str(value))
    latex = html.escape(sympy.latex(value))
    return rf'<span class="math tex2jax_process mathjax_process">\({latex}\)</span>'


def _as_latex(value: Any) -> str:
    if isinstance(value, sympy.Expr):
        return f"${sympy.latex(value)}$"

    def escape(match: re.Match[str]) -> str:
        sign = match[0]
        if sign in "&%$#_{}":
            return "\\" + sign
        if sign in "\\^~":
            return rf"\symbol{{{ord(sign)}}}"
        if sign.isascii() or sign == "≈":
            return r"$\approx$" if sign == "≈" else f"${sign}$"
        letter = unicodedata.name(sign).split()[-1].lower().replace("lamda", "lambda")
        return f"${sympy.latex(sympy.Symbol(letter.title() if sign.isupper() else letter))}$"

    return re.sub(r"[&%$#_{}\\^~<>|≈Α-Ωα-ω]", escape, str(value))


def _title(loss: MarginLoss) -> str | sympy.Expr:
    return loss.expression if loss.name == str(loss.expression) else loss.name


def _described(number: sympy.Expr, write: Writer) -> str:
    if number.is_Float and number._prec < 53:
        return write(f"{float(number):.4g} (estimated)")
    if number.has(sympy.Float) or len(str(number)) > 40:
        return write(f"≈ {float(number):.4g}")
    return write(number) + ("" if number.is_Rational else write(f" ≈ {float(number):.4g}"))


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

    def _facts(self, write: Writer) -> dict[str, str]:
        lacking = "no power law was found" if self.calibration else "it is not calibrated"
        facts = {
            "φ(z)": write(self.loss.expression),
            "Convex": "yes" if self.convex else "no",
            "Calibrated": write(
                f"{'yes' if self.calibration else 'no'}: {self.calibration.reason}"
            ),
        }
        law = {"Intensity I": self.intensity, "Conductivity S": self.conductivity}
        for label, value in law.items():
            facts[label] = f"none: {lacking}" if value is None else _described(value, write)
        if reason := why_no_link(self.loss):
            return facts | {"Link": write(f"none: {reason if self.calibration else lacking}")}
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
        lines = [f"  {label:<16}{fact}" for label, fact in self._facts(str).items()]
        return "\n".join([f"Loss: {self.loss.name}", *lines])

    def _repr_html_(self) -> str:
        picture = io.BytesIO()
        self.figure().savefig(picture, format="svg", metadata={"Date": None})
        name = html.escape(self.loss.name)
        rows = "".join(
            f'<tr><th scope="row" style="text-align:left;padding-right:1em">{label}</th>'
            f'<td style="text-align:left">{fact}</td></tr>'
            for label, fact in self._facts(_as_html).items()
        )
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="max-width:42em;padding:0.8em;'
            'border:1px solid #999;border-radius:6px;text-align:left">'
            f"<strong>Loss: {_as_html(_title(self.loss))}</strong><table>{rows}</table>"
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


class Comparison(list[dict[str, Any]]):
    """The result of `compare`: a list with a dict for each loss, which shows itself as a table.

    ``pandas.DataFrame(table)`` keeps the values as they are. For LaTeX, use `latex_rows`.

    Attributes
    ----------
    loss, formula, convex, calibrated, I, S, link
        The keys of each dict. I and S are None for a loss that has none.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> [row["I"] for row in sr.compare(["hinge", "logistic"])]
    [1, 1/2]
    """

    def _cells(self, write: Writer) -> list[dict[str, str]]:
        def cell(row: dict[str, Any], key: str) -> str:
            if isinstance(value := row[key], bool):
                return "yes" if value else "no"
            if value is None:
                return "undecided" if row["calibrated"] else "none"
            if key == "loss" and value == str(row["formula"]):
                return write(row["formula"])
            return _described(value, write) if key in ("I", "S") else write(value)

        return [{key: cell(row, key) for key in row} for row in self]

    def latex_rows(self) -> list[dict[str, str]]:
        """The same table with every cell in LaTeX, for ``pandas.DataFrame(...).to_latex()``.

        Returns
        -------
        list of dict
            A string for each cell.

        Examples
        --------
        >>> import surrogate_risk as sr
        >>> sr.compare("exponential").latex_rows()[0]["formula"]
        '$e^{- z}$'
        """
        return self._cells(_as_latex)

    def __repr__(self) -> str:
        rows = [[*self[0]], *(row.values() for row in self._cells(str))] if self else []
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Any) -> str:
            style = "text-align:left;padding:0.3em 0.6em"
            return "<tr>" + "".join(f'<{tag} style="{style}">{c}</{tag}>' for c in cells) + "</tr>"

        body = "".join(line("td", row.values()) for row in self._cells(_as_html))
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto"><table>'
            f"<thead>{line('th', self[0] if self else [])}</thead>"
            f"<tbody>{body}</tbody></table></div>"
        )


def compare(losses: Losses) -> Comparison:
    """A table of many losses: formula, convexity, calibration, I, S and whether there is a link.

    Parameters
    ----------
    losses : MarginLoss, str, list or dict
        One loss or several. A dict's keys are the names to show.

    Returns
    -------
    Comparison
        Typeset in a notebook, and plain text when printed.

    Examples
    --------
    >>> import surrogate_risk as sr
    >>> sr.compare(["exponential", "perceptron"])
    loss         formula     convex  calibrated  I     S                link
    exponential  exp(-z)     yes     yes         1/2   sqrt(2) ≈ 1.414  yes
    perceptron   Max(0, -z)  yes     no          none  none             no
    """
    return Comparison(
        {
            "loss": card.loss.name,
            "formula": card.loss.expression,
            "convex": card.convex,
            "calibrated": card.calibration.calibrated,
            "I": card.intensity,
            "S": card.conductivity,
            "link": has_link(card.loss),
        }
        for card in map(report, several(losses))
    )
