"""A classifier that tells input rows from reference rows."""

import numpy as np
from scipy.special import logit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from polysieve.experiments.peers.budget import Budget
from polysieve.experiments.peers.features import tree_features
from polysieve.simulation.rows import Table

FOLDS = 5
TREES = 60


def weights(
    X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int, price: float = 1.25
) -> np.ndarray:
    """Drop the rows of high odds, at the cut that gains most over the clean rows that it loses.

    The reference's tail, times the true share of clean rows, estimates that loss, so the odds
    need no calibration. A cut must take ``price`` rows for each clean one. Bayes' rule gives 2,
    but a kept lie costs more than a lost clean row.
    """
    if budget.clean_share == 1:
        return np.ones(len(y))
    odds, reference_odds = np.split(_log_odds(X, X_ref, seed), [len(X)])
    gain = _tail(odds, odds)
    gain -= price * budget.clean_share * _tail(reference_odds, odds)
    return (odds <= odds[np.argmax(gain)]).astype(float)


def _tail(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return 1 - np.searchsorted(np.sort(values), cuts, side="right") / len(values)


def _log_odds(X: Table, X_ref: Table, seed: int) -> np.ndarray:
    """How input-like each input row and then each reference row is, by models that never saw it.

    Boosting finds broad regions and extra trees find small clumps; their log-odds are averaged.
    """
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
    return (boosted + bagged) / 2
