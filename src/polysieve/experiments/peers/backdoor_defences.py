"""Published defences against small poison in wide tables, dense or sparse.

Each method returns the rows to keep. `share` is the true share of poison, which all are told.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from polysieve.experiments.peers.budget import Budget
from polysieve.experiments.peers.features import linear_features
from polysieve.experiments.pipeline.costs import remembered
from polysieve.simulation.registry import look_up

_LEAST_ROWS = 12  # a class with fewer has no ten components to look at


def sever(
    X: Any, y: np.ndarray, share: float, seed: int, excess: float = 1, rounds: int = 4
) -> np.ndarray:
    """Diakonikolas and others (2019): drop the outliers among each class's loss gradients.

    The model is refitted in each round. Every class loses `excess` times the poison's rows over
    the number of classes, as in their experiments on unbalanced classes.
    """
    keep = np.ones(len(y), dtype=bool)
    model = LogisticRegression(warm_start=True)
    count = round(excess * share * len(y) / len(np.unique(y)) / rounds)
    for _ in range(rounds if count else 0):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            chances = model.fit(X[keep], y[keep]).predict_proba(X)
        gradients = sparse.diags_array(1 - chances[y[:, None] == model.classes_]) @ X
        for rows in _classes(y, keep):
            keep[_outliers(gradients, rows, count, seed)] = False
    return keep


def spectral_signatures(
    X: Any, y: np.ndarray, share: float, seed: int, excess: float = 1.5
) -> np.ndarray:
    """Tran, Li and Madry (2018): each class drops its rows furthest along its first component.

    Any class may hold all the poison, so each drops `excess` times its number of rows.
    """
    keep = np.ones(len(y), dtype=bool)
    for rows in _classes(y, keep):
        keep[_outliers(X, rows, round(excess * share * len(y)), seed)] = False
    return keep


def activation_clustering(
    X: Any, y: np.ndarray, share: float, seed: int, clusters: int = 2
) -> np.ndarray:
    """Chen and others (2018): cluster each class in ten components, and drop a small cluster.

    The smallest goes if it holds under 35% of the class, and at most twice the poison's rows.
    """
    keep = np.ones(len(y), dtype=bool)
    for rows in _classes(y, keep):
        components = PCA(10, random_state=seed).fit_transform(X[rows])
        cluster = KMeans(clusters, n_init=3, random_state=seed).fit_predict(components)
        smallest = rows[cluster == np.bincount(cluster).argmin()]
        keep[smallest] = len(smallest) > min(0.35 * len(rows), 2 * share * len(y))
    return keep


@remembered(1)
def activations(X: Any, y: np.ndarray, seed: int) -> np.ndarray:
    """The hidden layer of a small network that has learnt the labels, backdoor and all."""
    scale = abs(X).max()
    network = MLPClassifier((32,), learning_rate_init=0.03, max_iter=15, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(X / scale, y)
    return np.maximum(X / scale @ network.coefs_[0] + network.intercepts_[0], 0)


METHODS: dict[str, Callable[..., np.ndarray]] = {
    method.__name__: method for method in (sever, spectral_signatures, activation_clustering)
}


def weights(
    X: Any,
    y: np.ndarray,
    X_ref: Any,
    budget: Budget,
    seed: int,
    method: str = "sever",
    on_activations: bool = False,
    **settings: Any,
) -> np.ndarray:
    """One of the `METHODS`, on the features or on a network's activations."""
    rows = X if sparse.issparse(X) else linear_features(X_ref)(X)
    rows = activations(rows, y, seed) if on_activations else rows
    run = look_up(METHODS, method, "method")
    return 1.0 * run(rows, y, 1 - budget.clean_share, seed, **settings)


def _classes(y: np.ndarray, keep: np.ndarray) -> list[np.ndarray]:
    classes = (np.flatnonzero(keep & (y == label)) for label in np.unique(y))
    return [rows for rows in classes if len(rows) >= _LEAST_ROWS]


def _outliers(X: Any, rows: np.ndarray, count: int, seed: int) -> np.ndarray:
    """At most half of the rows, furthest along their first principal component."""
    distance = np.abs(PCA(1, random_state=seed).fit_transform(X[rows])[:, 0])
    return rows[np.argsort(-distance)[: min(count, len(rows) // 2)]]
