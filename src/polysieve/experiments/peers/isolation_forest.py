"""An isolation forest fitted to the reference."""

import numpy as np
from sklearn.ensemble import IsolationForest

from polysieve.experiments.peers.budget import Budget
from polysieve.experiments.peers.features import tree_features
from polysieve.experiments.pipeline.costs import remembered
from polysieve.simulation.rows import Table


def weights(
    X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int, tail: float = 0.05
) -> np.ndarray:
    """Drop rows odder than all but a share ``tail`` of the reference, up to the poison's share."""
    normality, usual = _scores(X, X_ref, seed)
    cut = min(np.quantile(usual, tail), np.quantile(normality, 1 - budget.clean_share))
    return (normality >= cut).astype(float)


@remembered(1)
def _scores(X: Table, X_ref: Table, seed: int) -> tuple[np.ndarray, np.ndarray]:
    encode = tree_features(X_ref)
    reference = encode(X_ref)
    forest = IsolationForest(n_estimators=200, random_state=seed).fit(reference)
    return forest.score_samples(encode(X)), forest.score_samples(reference)
