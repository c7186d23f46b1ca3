"""A classifier that tells input rows from reference rows."""

import numpy as np

from polysieve.experiments.peers.support.budget import Budget
from polysieve.experiments.peers.support.trees import tree_features
from polysieve.simulation.rows import Table

FOLDS = 5


def domain_odds(X: Table, X_ref: Table, seed: int) -> np.ndarray:
    """Each input row's out-of-fold estimate of input density over reference density."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    encode = tree_features(X_ref)
    features = np.vstack([encode(X), encode(X_ref)])
    is_input = np.arange(len(features)) < len(X)
    model = HistGradientBoostingClassifier(early_stopping=True, random_state=seed)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    log_odds = cross_val_predict(model, features, is_input, cv=folds, method="decision_function")
    return np.exp(log_odds[is_input]) * len(X_ref) / len(X)


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    """Drop the rows that are more likely poison than clean, given the true share of poison."""
    return (domain_odds(X, X_ref, seed) <= 2 * budget.clean_share).astype(float)
