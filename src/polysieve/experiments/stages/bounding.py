"""The filtered classifier with its error bound, and the estimates that a user has without it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from polysieve.experiments.peers.features import tree_features
from polysieve.learners.classifier import FilteredClassifier
from polysieve.simulation.rows import Table, take


def fit_bounded(
    X: Table, y: np.ndarray, X_ref: Table
) -> tuple[Callable[[Any], np.ndarray], dict[str, float]]:
    """The model's predictions, and what can be said of its error without a test set."""
    # It is fitted eleven times, so it takes fewer and longer steps than `boosting` does.
    trees = HistGradientBoostingClassifier(
        learning_rate=0.25, max_iter=40, early_stopping=False, random_state=0
    )
    estimator = make_pipeline(FunctionTransformer(tree_features(X_ref)), trees)
    model = FilteredClassifier(estimator, encode=False, error_bound=True).fit(X, y, X_ref=X_ref)
    kept, unseen = np.flatnonzero(model.filter_result_.keep), model.predict(X)
    folds = KFold(5, shuffle=True, random_state=0)
    unseen[kept] = cross_val_predict(estimator, take(X, kept), y[kept], cv=folds)
    return model.predict, {
        "error_bound": model.error_bound_,
        "cross_validation": float(np.mean(unseen[kept] != y[kept])),
        "unseen_input_error": float(np.mean(unseen != y)),
    }
