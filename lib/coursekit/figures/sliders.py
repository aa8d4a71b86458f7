"""A figure with a slider that needs no kernel: every position is drawn in advance."""

import html
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from . import phones

# An inline handler, because JupyterLab and the static page both run it without any set-up.
_ON_INPUT = (
    "const box=this.closest('.course-slider'),frames=box.querySelectorAll('img');"
    "frames.forEach((frame,i)=>{frame.style.display=i==this.value?'':'none'});"
    "const text=frames[this.value].dataset.position;"
    "box.querySelector('output').textContent=text;this.setAttribute('aria-valuetext',text)"
)


@dataclass(frozen=True, repr=False)
class _Slider:
    markup: str
    still: bytes
    alt: str

    def __repr__(self) -> str:
        return self.alt

    def _repr_html_(self) -> str:
        return self.markup

    def _repr_png_(self) -> bytes:
        return self.still


def _render(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()


def _frame(figure: Figure, layout: list[Bbox]) -> str:
    """One layout for all frames keeps the axes from jumping, and halves the drawing time.

    The first frame finds it, and fills the list.
    """
    if not layout:
        figure.draw_without_rendering()
        layout += [ax.get_position(original=True) for ax in figure.axes]
    figure.set_layout_engine("none")
    for ax, box in zip(figure.axes, layout, strict=False):
        ax.set_position(box)
        ax.set_in_layout(True)
    drawing = _render(figure, "svg").decode()
    drawing = re.sub(r"<metadata>.*?</metadata>", "", drawing[drawing.index("<svg") :], flags=re.S)
    return re.sub(r"\s+", " ", drawing).replace("> <", "><")


def slider(
    draw: Callable[[Any, Any], object],
    values: Sequence[Any],
    *,
    label: str,
    alt: str,
    start: int = 0,
    spec: str = ".3g",
    panels: int = 1,
) -> object:
    """Show ``draw(ax, value)`` for the value that the reader picks.

    ``label`` names the quantity in plain text and ``spec`` formats it. ``start`` is the index
    of the frame shown first, and the one that prints. With ``panels=2``, ``ax`` is a pair.
    ``draw`` should fix its axis limits, so that only the data move.
    """
    if len(values) < 2 or not 0 <= start < len(values):
        raise ValueError(
            f"values must hold at least two positions, and start index one of them; "
            f"got {len(values)} values and start={start}"
        )
    positions = [html.escape(f"{label} = {value:{spec}}") for value in values]
    frames, still = {}, b""
    wide_layout: list[Bbox] = []
    stacked_layout: list[Bbox] = []
    for index in sorted(range(len(values)), key=lambda other: other != start):
        figure = Figure(figsize=phones.ONE_PANEL if panels == 1 else (7.2, 3.3))
        draw(figure.subplots(1, panels), values[index])
        wide = _frame(figure, wide_layout)
        frames[index] = f'src="data:image/svg+xml,{quote(wide, safe=" /=:;,()-.")}"'
        if index == start:
            still = _render(figure, "png")
        if phones.needs_stacking(figure):
            phones.stack(figure)
            frames[index] += f' data-stacked="{phones.keep(wide, _frame(figure, stacked_layout))}"'
    images = "".join(
        f'<img {source} alt="{html.escape(alt)} Shown at {positions[index]}." '
        f'data-position="{positions[index]}"{"" if index == start else " style=display:none"}>'
        for index, source in sorted(frames.items())
    )
    control = (
        f'<input type="range" min="0" max="{len(values) - 1}" value="{start}" autocomplete="off" '
        f'aria-label="{html.escape(label)}" aria-valuetext="{positions[start]}" '
        # Without this, JupyterLab takes the arrow keys for moving between cells.
        'data-lm-suppress-shortcuts="true" '
        f'style="width:55%;vertical-align:middle" oninput="{html.escape(_ON_INPUT)}">'
    )
    markup = (
        f'<div class="course-slider">{images}'
        f"<div>{control} <output>{positions[start]}</output></div></div>"
    )
    return _Slider(markup, still, alt)
