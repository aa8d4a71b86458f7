"""Other people's solvers, which tests and benchmarks hold ours against."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def logistic_regression(strength, **options):
    """Minimises Σ ln(1 + e^-z) + strength/2 · ‖w‖², on either side of scikit-learn 1.10."""
    if "alpha" in LogisticRegression().get_params():
        return LogisticRegression(alpha=strength, **options)
    return LogisticRegression(C=1 / strength if strength else np.inf, **options)
