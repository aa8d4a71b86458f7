"""Coordinates in which training is well conditioned, whatever the units and the rank of X.

They span the rows of X and nothing else. So there are at most min(n, d) of them, and where
several weight vectors give the same scores, training finds the shortest.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from .._validation import Array

_WELL_CONDITIONED = 1e-10


class Whitened(NamedTuple):
    features: Array  # One row for each coordinate, and one column for each example.
    penalty: Array
    to_coefficients: Callable[[Array], Array]


def _from_basis(centred: Array, basis: Array, alpha: float) -> Whitened:
    """The columns of ``basis`` are orthogonal, which keeps the penalty diagonal."""
    return Whitened(basis.T @ centred.T, alpha * (basis**2).sum(axis=0), basis.__matmul__)


def _by_singular_values(centred: Array, mass: Array, alpha: float, noise: Array) -> Whitened:
    """Slower, but it tells a small column from the rounding error of a large one."""
    noise = np.where(noise > 0, noise, 1.0)
    scaled = np.sqrt(mass)[:, None] * centred / noise
    _, sizes, axes = np.linalg.svd(scaled, full_matrices=False)
    axes = axes[sizes > 1].T
    basis = axes / sizes[sizes > 1] / noise[:, None]
    if 0 < basis.shape[1] < len(basis):
        order = np.argsort(-noise)  # Large rows first, so that the small ones keep their digits.
        span = qr((axes * noise[:, None])[order], mode="economic", pivoting=True)[0]
        basis[order] = span @ (span.T @ basis[order])
    if alpha and basis.size:
        basis = basis @ np.linalg.svd(basis, full_matrices=False)[2].T
        basis /= np.sqrt(1 + alpha * (basis**2).sum(axis=0))
    return _from_basis(centred, basis, alpha)


def whiten(X: Array, centre: Array, mass: Array, alpha: float, rounding: Array) -> Whitened:
    """``rounding`` is the relative error with which each column of X was stored."""
    centred = X - centre
    if X.shape[1] <= X.shape[0]:
        gram = (centred.T * mass) @ centred
        spreads, axes = np.linalg.eigh(gram)
        noise = np.maximum(rounding, 1e-13) ** 2 * (gram.diagonal() + centre**2)
        if spreads[0] + alpha > _WELL_CONDITIONED * spreads[-1] + 100 * noise.max():
            return _from_basis(centred, axes / np.sqrt(spreads + alpha), alpha)
    sizes = np.sqrt(mass @ centred**2 + centre**2)
    return _by_singular_values(centred, mass, alpha, np.maximum(rounding, 1e-13) * sizes)
