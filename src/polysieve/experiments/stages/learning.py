"""Training a learner on some of a case's rows, and recording what it predicts."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from polysieve.experiments.pipeline.archive import Record
from polysieve.experiments.pipeline.costs import remembered, timed
from polysieve.experiments.pipeline.keys import Entry
from polysieve.simulation.rows import stack, take

Predictor = Callable[[Any], np.ndarray]
Fit = tuple[np.ndarray, Entry]


def lesson(case: Record, decided: Record, variant: int) -> tuple[Record, np.ndarray]:
    """The rows to train on, and their weights, as `FilteredClassifier` gathers them.

    Dropped rows come back if they have a suggested label, and trusted rows join them.
    """
    X, y, weight = case["X"], case["y"], decided["weight"][variant]
    if (suggested := decided.get(f"suggested{variant}")) is not None:
        back = ~np.isnan(suggested)
        y, weight = np.where(back, suggested, y), np.where(back, 1.0, weight)
    if (known := decided.get(f"known{variant}")) is not None:
        told = np.flatnonzero(~np.isnan(known))
        X, y = stack(X, take(case["X_ref"], told)), np.append(y, known[told])
        weight = np.append(weight, np.ones(len(told)))
    return case | {"X": X, "y": y}, weight


def train(learner: Entry, case: Record, weight: np.ndarray) -> tuple[Predictor, Entry]:
    """A model of the rows of positive weight, and a description of the fit."""
    X, y, X_ref, kept = case["X"], case["y"], case["X_ref"], weight > 0
    if len(np.unique(y[kept])) < 2:
        # With one class or no row left, the best guess is a constant.
        labels, counts = np.unique(y[kept] if kept.any() else y, return_counts=True)
        return partial(_constant, labels[counts.argmax()]), learner | {"regress_seconds": 0}
    if learner["learner"] == "l1":
        from polysieve.learners.paper import LabelNoiseLearner

        model = LabelNoiseLearner(degree=learner["degree"])
        seconds = timed(model.fit, X[kept], y[kept], X_ref)[1]
        features = model.hypothesis_.basis.size  # type: ignore[union-attr]
        return model.predict, learner | {"features": features, "regress_seconds": seconds}
    if learner["learner"] == "bounded":
        from polysieve.experiments.stages.bounding import fit_bounded

        (bounded, estimates), seconds = timed(fit_bounded, X, y, X_ref)
        return bounded, learner | estimates | {"regress_seconds": seconds}
    from polysieve.experiments.peers.learners import fit_learner

    predict, seconds = timed(fit_learner, learner["learner"], X, y, weight, X_ref)
    return predict, learner | {"regress_seconds": seconds}


@remembered(256)
def train_clean(learner: Entry, X: Any, y: np.ndarray, X_ref: Any) -> tuple[Predictor, Entry]:
    """Samples that differ only in their label noise or shift have the same clean rows."""
    return train(learner, {"X": X, "y": y, "X_ref": X_ref}, np.ones(len(y)))


def apply(predict: Predictor, about: Entry, case: Record, X_test: Any) -> Fit:
    """Predictions for the test rows, and the error on the whole input, poison included."""
    return predict(X_test), about | {"input_error": np.mean(predict(case["X"]) != case["y"])}


def fit_record(fits: Iterable[Fit]) -> Record:
    predictions, about = zip(*fits, strict=True)
    return {"predictions": np.array(predictions), "fits": list(about)}


def _constant(label: Any, X: Any) -> np.ndarray:
    return np.full(X.shape[0], label)
