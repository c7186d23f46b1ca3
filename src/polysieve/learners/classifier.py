"""The filter and a classifier, as one scikit-learn estimator."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from polysieve.encoding.table import Table
from polysieve.learners.error_bound import Learner, bound_error
from polysieve.learners.filtered import FilteredEstimator
from polysieve.learners.labels import find_classes, storable
from polysieve.learners.named_reference import PIPELINE_HINT
from polysieve.learners.polynomial_classifier import PolynomialClassifier
from polysieve.learners.target import Target
from polysieve.learners.trusted import Trusted


def _offers(*methods: str) -> Callable[[Any], bool]:
    def check(self: Any) -> bool:
        model = getattr(self, "estimator_", self.estimator)
        return model is None or any(hasattr(model, method) for method in methods)

    return check


class FilteredClassifier(ClassifierMixin, FilteredEstimator):
    """Drops the rows that would mislead a model, then fits a classifier.

    The parameters and attributes are those of `FilteredEstimator`. With `error_bound=True`,
    `error_bound_` is an upper bound on the share of clean rows that the model gets wrong, and
    `error_bound_details_` says what it assumes.
    """

    _task = "classification"
    _polynomial = PolynomialClassifier
    _polynomial_form = "encoded"

    def __init__(
        self,
        estimator: Any = None,
        *,
        reference: Any = None,
        reference_labels: Any = None,
        degree: int | str = "auto",
        contamination_ratio: float | str = "auto",
        selectivity: float | str = "auto",
        id_column: str | None = None,
        ignore: Sequence[str] = (),
        keep_groups: Sequence[int] = (),
        drop_groups: Sequence[int] = (),
        encode: bool | str = "auto",
        error_bound: bool = False,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(
            estimator,
            reference=reference,
            reference_labels=reference_labels,
            degree=degree,
            contamination_ratio=contamination_ratio,
            selectivity=selectivity,
            id_column=id_column,
            ignore=ignore,
            keep_groups=keep_groups,
            drop_groups=drop_groups,
            encode=encode,
            random_state=random_state,
        )
        self.error_bound = error_bound

    @available_if(_offers("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`; zero for a class that the filter dropped whole."""
        features = self._features(X)
        return self._by_class(self.estimator_.predict_proba(features), 0.0)

    @available_if(_offers("decision_function", "predict_proba"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The estimator's own or, if it has none, the log odds of its probabilities."""
        features = self._features(X)
        if hasattr(self.estimator_, "decision_function"):
            score = self.estimator_.decision_function(features)
        else:
            log = np.log(np.maximum(self.estimator_.predict_proba(features), 1e-15))
            score = log[:, 1] - log[:, 0] if log.shape[1] == 2 else log
        if len(self.classes_) == len(self._final.classes):
            return score
        score = np.column_stack([-score, score]) if score.ndim == 1 else score
        return self._by_class(score, -1e30)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return super().to_arrays() | {"classes": storable(self.classes_)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], schema: Any = None) -> Self:
        model = super().from_arrays(arrays, schema)
        model.classes_ = arrays["classes"]
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # scikit-learn's benchmark data need not match the reference, and may be filtered away.
        tags.classifier_tags.poor_score = self.reference is not None
        return tags

    def _target(self, y: Any, rows: int) -> Target:
        target = super()._target(y, rows)
        find_classes(target.values)
        return target

    def _check_training(self, target: Target, values: np.ndarray) -> None:
        learned = pd.unique(values)
        if len(learned) < 2:
            raise ValueError(
                f"Fewer than two classes are left among the {len(values)} rows that match the "
                f"reference. Check that both come from the same source. {PIPELINE_HINT}"
            )
        self.classes_, _ = find_classes(np.append(pd.unique(target.values), learned))

    def _assess(self, sieve: Any, target: Target, trusted: Trusted, learner: Learner) -> None:
        self.__dict__.pop("error_bound_", None)
        self.__dict__.pop("error_bound_details_", None)
        if not self.error_bound:
            return
        if learner.X_ref is None:
            raise ValueError("The error bound needs the reference: give fit_filtered X_ref.")
        result = self.filter_result_
        bound = bound_error(sieve, result, target.values, trusted=trusted, learner=learner)
        self.error_bound_, self.error_bound_details_ = bound.value, bound

    def _features(self, X: Any) -> Table:
        table = self._input(X)
        return self._final.view(table)

    def _by_class(self, columns: np.ndarray, absent: float) -> np.ndarray:
        full = np.full((len(columns), len(self.classes_)), absent, dtype=np.float64)
        full[:, pd.Index(self.classes_).get_indexer(self._final.classes)] = columns
        return full
