"""An isolation forest fitted to the reference."""

import numpy as np

from polysieve.experiments.peers.support.budget import Budget
from polysieve.experiments.peers.support.trees import tree_features
from polysieve.simulation.rows import Table


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    """Cut a forest's anomaly score where it removes the most poison net of clean rows.

    The reference's tail, times the true share of clean rows, estimates the clean rows lost.
    """
    from sklearn.ensemble import IsolationForest

    encode = tree_features(X_ref)
    reference = encode(X_ref)
    forest = IsolationForest(n_estimators=200, random_state=seed).fit(reference)
    normality = forest.score_samples(encode(X))
    cuts = np.sort(normality)
    dropped = np.searchsorted(cuts, cuts) / len(cuts)
    lost = np.searchsorted(np.sort(forest.score_samples(reference)), cuts) / len(reference)
    return (normality >= cuts[np.argmax(dropped - 2 * budget.clean_share * lost)]).astype(float)
