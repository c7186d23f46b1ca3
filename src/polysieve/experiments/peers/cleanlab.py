"""cleanlab on gradient boosting."""

import numpy as np

from polysieve.experiments.peers.support.budget import Budget
from polysieve.experiments.peers.support.confident import confident_learning
from polysieve.experiments.peers.support.trees import tree_features
from polysieve.simulation.rows import Table


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    """Confident learning on the out-of-fold probabilities of gradient boosting."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    model = HistGradientBoostingClassifier(early_stopping=False, random_state=seed)
    return confident_learning(model, tree_features(X_ref)(X), y, seed)
