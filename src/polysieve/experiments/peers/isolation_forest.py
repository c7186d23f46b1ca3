"""An isolation forest fitted to the reference."""

import numpy as np

from polysieve.experiments.peers.support.budget import Budget
from polysieve.experiments.peers.support.trees import tree_features
from polysieve.simulation.rows import Table

REFERENCE_TAIL = 0.05


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    """Drop rows more anomalous than 95% of the reference, up to the true share of poison."""
    from sklearn.ensemble import IsolationForest

    encode = tree_features(X_ref)
    reference = encode(X_ref)
    forest = IsolationForest(n_estimators=200, random_state=seed).fit(reference)
    normality = forest.score_samples(encode(X))
    cut = min(
        np.quantile(forest.score_samples(reference), REFERENCE_TAIL),
        np.quantile(normality, 1 - budget.clean_share),
    )
    return (normality >= cut).astype(float)
