"""Integrals of functions with kinks and jumps, in few calls, since each call may run a model."""

from collections.abc import Callable

import numpy as np

from .._validation import Array

Function = Callable[[Array], Array]
# Boole's rule on a whole panel and on its halves. Both see the panel's ends, and so any jump.
# The ends sit a hair inside, so that a jump exactly on an edge needs no splitting.
_NODES = np.clip(np.linspace(0, 1, 9), 1e-12, 1 - 1e-12)
_COARSE = np.array([7, 0, 32, 0, 12, 0, 32, 0, 7]) / 90
_FINE = np.array([7, 32, 12, 32, 14, 32, 12, 32, 7]) / 180
_MOST_SPLITS = 2000


def integrate(function: Function, edges: Array) -> float:
    """The integral from the first edge to the last, splitting panels where the rules disagree."""
    starts, widths, total = edges[:-1], np.diff(edges), 0.0
    for rounds_left in range(5, -1, -1):
        points = starts[:, None] + widths[:, None] * _NODES
        values = function(points.ravel()).reshape(points.shape)
        if np.isinf(values).any():
            return np.inf
        areas = widths * (values @ _FINE)
        errors = np.abs(areas - widths * (values @ _COARSE))
        limit = 1e-15 + 1e-10 * (abs(total) + np.abs(areas).sum())
        rough = np.argsort(-errors)[: _MOST_SPLITS if rounds_left else 0]
        rough = rough[errors[rough] > limit]
        total += float(np.delete(areas, rough).sum())
        if not rough.size:
            break
        starts = (starts[rough, None] + widths[rough, None] * np.arange(32) / 32).ravel()
        widths = np.repeat(widths[rough] / 32, 32)
    return total


def sign_changes(function: Function, grid: Array) -> Array:
    """Where ``function ≥ 0`` switches between neighbours on the grid, to 1e-11 of their spacing."""
    is_positive = function(grid) >= 0
    cells = np.flatnonzero(is_positive[1:] != is_positive[:-1])
    low, high, rows = grid[cells], grid[cells + 1], np.arange(len(cells))
    for _ in range(4 if cells.size else 0):
        points = np.linspace(low, high, 513, axis=1)
        signs = function(points.ravel()).reshape(points.shape) >= 0
        after = np.maximum(np.argmax(signs != signs[:, :1], axis=1), 1)
        low, high = points[rows, after - 1], points[rows, after]
    return high
