"""Polysieve's default defence."""

import numpy as np

from polysieve.experiments.peers.support.budget import Budget
from polysieve.simulation.rows import Table


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    """Every setting is left at its default, and the budget goes unread."""
    from polysieve.learners.polynomial_filter import PolynomialFilter

    return PolynomialFilter(random_state=seed).fit(X_ref).filter(X, y).weight
