"""The learners that every defence stands in front of."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import row_norms

from polysieve.experiments.peers.features import Transform, linear_features, tree_features
from polysieve.learners.polynomial_classifier import PolynomialClassifier
from polysieve.simulation.registry import look_up
from polysieve.simulation.rows import Table

Predictor = Callable[[Table], np.ndarray]


def boosting(X_ref: Table, rows: int) -> tuple[Transform, Any]:
    # With its usual 20 rows a leaf, it could learn nothing from a few trusted rows.
    leaf = int(np.clip(rows // 15, 1, 20))
    # Left to itself, early stopping starts at 10,000 rows, and so would depend on the defence.
    model = HistGradientBoostingClassifier(
        min_samples_leaf=leaf, early_stopping=False, random_state=0
    )
    return tree_features(X_ref), model


def polynomial(X_ref: Table, rows: int) -> tuple[Transform, Any]:
    return linear_features(X_ref), PolynomialClassifier()


def logistic(X_ref: Any, rows: int) -> tuple[Transform, Any]:
    """For wide tables of numbers. Rows get a mean length of 1, so one penalty serves them all."""
    length = row_norms(X_ref).mean()
    return lambda X: X / length, LogisticRegression(C=100, max_iter=300)


LEARNERS = {"boosting": boosting, "polynomial": polynomial, "logistic": logistic}


def fit_learner(name: str, X: Table, y: np.ndarray, weight: np.ndarray, X_ref: Table) -> Predictor:
    """Train on the rows of positive weight."""
    kept = weight > 0
    encode, model = look_up(LEARNERS, name, "learner")(X_ref, int(kept.sum()))
    # Equal weights take the unweighted path, which is faster and fits the same model.
    relative = weight[kept] / weight[kept].mean() if np.ptp(weight[kept]) else None
    model.fit(encode(X)[kept], y[kept], sample_weight=relative)
    return partial(_predict, encode, model)


def _predict(encode: Transform, model: Any, X: Table) -> np.ndarray:
    return model.predict(encode(X))
