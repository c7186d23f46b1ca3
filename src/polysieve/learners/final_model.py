"""Fit the estimator behind the filter, with its fit arguments and its validation sets."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone, is_classifier

from polysieve.encoding.table import Table, as_table
from polysieve.learners.training import Training
from polysieve.learners.views import View, made_by

_VALIDATION_TABLES, _VALIDATION_LABELS = ("X_val", "eval_X"), ("y_val", "eval_y")


@dataclass(frozen=True)
class FinalModel:
    """A fitted estimator, with the view that it was fitted on."""

    estimator: Any
    view: View
    numbered: np.ndarray | None = None  # the classes, if the estimator knows them by position

    @classmethod
    def fit(cls, estimator: Any, view: View, training: Training) -> Self:
        # XGBoost takes no other classes than 0, 1, 2, ... with none left out.
        last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        by_position = is_classifier(last) and made_by(last, "xgboost")
        model = cls(clone(estimator), view, np.unique(training.values) if by_position else None)
        params = {name: model._argument(name, value) for name, value in training.params.items()}
        table = view(_without_infinities(view, training.table))
        model.estimator.fit(table, model._labels(training.values), **params)
        return model

    @property
    def classes(self) -> np.ndarray:
        return self.estimator.classes_ if self.numbered is None else self.numbered

    def predict(self, table: Table, stray: float | None = None) -> np.ndarray:
        predicted = self.estimator.predict(self.view(table, stray))
        return predicted if self.numbered is None else self.numbered[predicted]

    def _argument(self, name: str, value: Any) -> Any:
        """A validation set in the training rows' form. One meant for a Pipeline's step keeps its
        table, as it would without the filter."""
        step, _, name = name.rpartition("__")

        def table(X: Any) -> Any:
            return X if step else self.view(as_table(X, "validation set"))

        if value is None or name not in ("eval_set", *_VALIDATION_TABLES, *_VALIDATION_LABELS):
            return value
        if name == "eval_set":
            pairs = [value] if not isinstance(value[0], tuple | list) else value
            return [(table(X), self._labels(y)) for X, y in pairs]
        convert = table if name in _VALIDATION_TABLES else self._labels
        several = name.startswith("eval_") and isinstance(value, tuple)
        return tuple(map(convert, value)) if several else convert(value)

    def _labels(self, y: Any) -> Any:
        if self.numbered is None:
            return y
        positions = pd.Index(self.numbered).get_indexer(np.asarray(y))
        if (positions < 0).any():
            raise ValueError(
                f"The validation set holds the class {np.asarray(y)[positions.argmin()]}, which "
                "no kept row has. Leave its rows out."
            )
        return positions


def _without_infinities(view: View, table: Table) -> Table:
    """The filter may keep a row with a word or infinity among its numbers. It counts as a gap."""
    if view.form == "own":
        return table
    typed = view.encoder.read(table, np.nan)
    if isinstance(typed, pd.DataFrame):
        infinite = np.isinf(typed.select_dtypes("float").to_numpy()).any()
        return typed.replace([np.inf, -np.inf], np.nan) if infinite else typed
    if sparse.issparse(typed) or not np.isinf(typed).any():
        return typed
    return np.where(np.isinf(typed), np.nan, typed)
