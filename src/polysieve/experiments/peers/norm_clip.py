"""The simplest filter there is: drop the rows that are too long."""

import numpy as np

from polysieve.experiments.peers.budget import Budget
from polysieve.simulation.rows import Table


def weights(
    X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int, tail: float = 0.01
) -> np.ndarray:
    """Drop rows longer than all but a share ``tail`` of the reference, in its standard units."""
    if not isinstance(X_ref, np.ndarray):
        numeric = X_ref.select_dtypes("number").columns
        X, X_ref = X[numeric].to_numpy(float), X_ref[numeric].to_numpy(float)
    centre, spread = np.nanmean(X_ref, axis=0), np.nanstd(X_ref, axis=0)
    squares, reference = (
        np.nansum(((rows - centre) / np.where(spread > 0, spread, 1)) ** 2, axis=1)
        for rows in (X, X_ref)
    )
    return (squares <= np.quantile(reference, 1 - tail)).astype(float)
