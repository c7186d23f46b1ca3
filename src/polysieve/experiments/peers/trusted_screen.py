"""Screen the input with a model of the trusted rows."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from polysieve.experiments.peers.budget import Budget, Labeller
from polysieve.experiments.peers.features import tree_features
from polysieve.experiments.pipeline.costs import remembered
from polysieve.simulation.rows import Table


def weights(
    X: Table,
    y: np.ndarray,
    X_ref: Table,
    budget: Budget,
    seed: int,
    labeller: Labeller,
    least: float = 0.5,
) -> np.ndarray:
    """Drop rows whose label has under ``least`` times the probability of the likeliest."""
    labeller.ask_any(seed)
    if len(np.unique(labeller.known[~np.isnan(labeller.known)])) < 2:
        return np.ones(len(y))
    classes, chances = _chances(X, X_ref, labeller.known, seed)
    own = (chances * (y[:, None] == classes)).sum(axis=1)
    return 1.0 * (own >= least * chances.max(axis=1))


@remembered(1)
def _chances(X: Table, X_ref: Table, known: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    encode, told = tree_features(X_ref), ~np.isnan(known)
    forest = ExtraTreesClassifier(random_state=seed).fit(encode(X_ref)[told], known[told])
    return forest.classes_, forest.predict_proba(encode(X))
