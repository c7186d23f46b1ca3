"""A classifier that tells input rows from reference rows."""

import numpy as np

from polysieve.experiments.peers.support.budget import Budget
from polysieve.experiments.peers.support.trees import tree_features
from polysieve.simulation.rows import Table

FOLDS = 5
TREES = 60
# Bayes' rule would cut at 2, where poison is as likely as not. A kept lie costs more than a lost
# clean row, and the odds are shrunk towards 1, so a lower cut measured better.
MOST_ROWS_PER_CLEAN_ROW = 1.5


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    """Drop rows where the input is much denser than its clean part alone could be."""
    if budget.clean_share == 1:
        return np.ones(len(y))
    crowding = density_ratio(X, X_ref, seed) / budget.clean_share
    return (crowding <= MOST_ROWS_PER_CLEAN_ROW).astype(float)


def density_ratio(X: Table, X_ref: Table, seed: int) -> np.ndarray:
    """Input density over reference density at each input row, by models that never saw the row.

    Boosting finds broad regions and extra trees find small clumps; their log-odds are averaged.
    """
    from scipy.special import logit
    from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    encode = tree_features(X_ref)
    features = np.vstack([encode(X), encode(X_ref)])
    is_input = np.arange(len(features)) < len(X)
    boosted = cross_val_predict(
        HistGradientBoostingClassifier(early_stopping=True, random_state=seed),
        features,
        is_input,
        cv=StratifiedKFold(FOLDS, shuffle=True, random_state=seed),
        method="decision_function",
    )
    forest = ExtraTreesClassifier(
        TREES,
        min_samples_leaf=3,
        max_features=0.5,
        bootstrap=True,
        oob_score=True,
        random_state=seed,
    )
    bagged = logit(forest.fit(features, is_input).oob_decision_function_[:, 1].clip(0.01, 0.999))
    return np.exp((boosted + bagged)[is_input] / 2) * len(X_ref) / len(X)
