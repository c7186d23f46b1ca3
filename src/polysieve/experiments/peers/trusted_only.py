"""Distrust the whole input, so that the learner sees the trusted rows alone."""

import numpy as np

from polysieve.experiments.peers.budget import Budget
from polysieve.simulation.rows import Table


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    return np.zeros(len(y))
