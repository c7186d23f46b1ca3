"""Sever: outlier removal among the loss gradients of a fitted model."""

import numpy as np

from polysieve.experiments.peers.budget import Budget
from polysieve.experiments.peers.features import logistic, polynomial_features
from polysieve.simulation.rows import Table

ROUNDS = 4


def weights(
    X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int, most_dropped: float = 1
) -> np.ndarray:
    """Refit, and drop the rows whose loss gradients lie furthest along the top singular vector.

    Gradients are centred and ranked class by class, and the rounds together drop the true share
    of poison, up to ``most_dropped``.
    """
    features = polynomial_features(X, X_ref)
    design = np.column_stack([features, np.ones(len(y))])
    share = 1 - max(budget.clean_share, 1 - most_dropped) ** (1 / ROUNDS)
    keep = np.ones(len(y), dtype=bool)
    model = logistic().set_params(warm_start=True)
    for _ in range(ROUNDS if share > 0 else 0):
        doubt = 1 - model.fit(features[keep], y[keep]).predict_proba(features)
        for column, label in enumerate(model.classes_):
            rows = np.flatnonzero(keep & (y == label))
            gradients = doubt[rows, column, None] * design[rows]
            gradients -= gradients.mean(axis=0)
            top = np.linalg.eigh(gradients.T @ gradients)[1][:, -1]
            keep[rows[np.argsort(-np.abs(gradients @ top))[: int(share * len(rows))]]] = False
    return keep.astype(float)
