"""Find many zeros at once, to the same relative accuracy at 1e-100 as at 1."""

from collections.abc import Callable

import numpy as np

from .._validation import Array

_FINAL_WIDTH = 2**16  # Floats left between the ends: a relative width of about 1e-11.


def bisect(function: Callable[[Array], Array], low: Array, high: Array) -> Array:
    """Where ``function`` stops being negative, in brackets that do not straddle 0.

    The bit patterns of positive floats are ordered like the floats, so halving the
    patterns is bisection on a logarithmic scale.
    """
    sign = np.where(low < 0, -1.0, 1.0)
    below, above = np.abs(low).view(np.int64), np.abs(high).view(np.int64)
    steps = int(np.abs(above - below).max(initial=0) // _FINAL_WIDTH).bit_length()
    for _ in range(steps):
        middle = below + ((above - below) >> 1)
        is_negative = function(sign * middle.view(float)) < 0
        below, above = np.where(is_negative, middle, below), np.where(is_negative, above, middle)
    start, end = sign * below.view(float), sign * above.view(float)
    # One secant step gives the remaining digits wherever the function is smooth.
    with np.errstate(all="ignore"):
        fraction = 1 / (1 - function(end) / function(start))
        return np.where((fraction >= 0) & (fraction < 1), start + fraction * (end - start), end)
