"""Screen the input with a model of the trusted rows."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from polysieve.experiments.peers.budget import Budget, Labeller
from polysieve.experiments.peers.features import tree_features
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
    told = ~np.isnan(labeller.known)
    if len(np.unique(labeller.known[told])) < 2:
        return np.ones(len(y))
    encode = tree_features(X_ref)
    forest = ExtraTreesClassifier(random_state=seed).fit(encode(X_ref)[told], labeller.known[told])
    chances = forest.predict_proba(encode(X))
    own = (chances * (y[:, None] == forest.classes_)).sum(axis=1)
    return 1.0 * (own >= least * chances.max(axis=1))
