"""Grids, tolerances and solvers. A loss arrives here as a `PiecewiseFunction`, called ``phi``."""
