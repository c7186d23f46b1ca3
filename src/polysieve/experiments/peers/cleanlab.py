"""cleanlab on gradient boosting."""

from typing import Any

import numpy as np
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from polysieve.experiments.peers.budget import Budget
from polysieve.experiments.peers.features import tree_features
from polysieve.experiments.peers.ruling import Ruling
from polysieve.experiments.pipeline.costs import remembered
from polysieve.simulation.rows import Table

FOLDS = 5


@remembered(1)
def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> Ruling:
    model = HistGradientBoostingClassifier(early_stopping=False, random_state=seed)
    return confident_learning(model, tree_features(X_ref)(X), y, seed)


def confident_learning(model: Any, features: np.ndarray, y: np.ndarray, seed: int) -> Ruling:
    """The cleanlab package, run on a model's out-of-fold probabilities."""
    labels = np.unique(y, return_inverse=True)[1]
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    probability = cross_val_predict(model, features, labels, cv=folds, method="predict_proba")
    issues = find_label_issues(labels, probability, n_jobs=1)
    return Ruling(1.0 - issues, doubt=1 - get_label_quality_scores(labels, probability))
