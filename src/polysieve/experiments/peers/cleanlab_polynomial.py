"""cleanlab on polynomial features, the benchmark for label flips."""

import numpy as np

from polysieve.experiments.peers.budget import Budget
from polysieve.experiments.peers.cleanlab import confident_learning
from polysieve.experiments.peers.features import logistic, polynomial_features
from polysieve.experiments.peers.ruling import Ruling
from polysieve.simulation.rows import Table


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> Ruling:
    """Confident learning on logistic regression over polynomial features."""
    return confident_learning(logistic(), polynomial_features(X, X_ref), y, seed)
