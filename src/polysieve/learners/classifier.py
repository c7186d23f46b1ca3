"""The filter and a classifier, as one scikit-learn estimator."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from polysieve.defence.result import FilterResult
from polysieve.encoding.alignment import in_order
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.state import prefixed, section
from polysieve.encoding.table import Table, as_table, has_names, take_rows
from polysieve.learners.final_model import View, fit_final_model, in_view
from polysieve.learners.labels import as_labels, find_classes, refuse_label_as_feature, storable
from polysieve.learners.named_reference import PIPELINE_HINT, check_overlap, resolve_reference
from polysieve.learners.polynomial_classifier import PolynomialClassifier
from polysieve.learners.polynomial_filter import PolynomialFilter


def _offers(*methods: str) -> Callable[[Any], bool]:
    def check(self: Any) -> bool:
        model = getattr(self, "estimator_", self.estimator)
        return model is None or any(hasattr(model, method) for method in methods)

    return check


class FilteredClassifier(ClassifierMixin, BaseEstimator):
    """Drops the rows that a trusted, unlabelled reference cannot account for, then fits.

    Parameters
    ----------
    estimator : any scikit-learn classifier or Pipeline; None is the polynomial learner.
    reference : a table or a marginal's name, for when `fit` gets no `X_ref`. Cross-validation
        slices a fit argument that has as many rows as X, but never this.
    degree : the certificate's degree, and the polynomial learner's.
    contamination_ratio, selectivity, random_state : as for `PolynomialFilter`.
    encode : whether `estimator` gets encoded features (True) or the table as given (False).
        "auto" encodes text and gaps, unless a Pipeline in `estimator` copes with them.

    Attributes
    ----------
    filter_result_ : which rows were dropped and why, with the certificate.
    encoder_ : the `TableEncoder` fitted to the reference.
    estimator_ : the fitted classifier.
    """

    __metadata_request__fit: ClassVar = {"X_ref": True}
    _view: View

    def __init__(
        self,
        estimator: Any = None,
        *,
        reference: Any = None,
        degree: int | str = "auto",
        contamination_ratio: float | str = "auto",
        selectivity: float | str = "auto",
        encode: bool | str = "auto",
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.reference = reference
        self.degree = degree
        self.contamination_ratio = contamination_ratio
        self.selectivity = selectivity
        self.encode = encode
        self.random_state = random_state

    def fit(self, X: Any, y: Any, X_ref: Any = None, **fit_params: Any) -> Self:
        """`fit_params`, such as `sample_weight`, go to the estimator, cut to the kept rows."""
        table = as_table(X, "input")
        labels = as_labels(y, table.shape[0])
        find_classes(labels)
        refuse_label_as_feature(table, y)
        given = self.reference if X_ref is None else X_ref
        if given is X:
            warnings.warn("The reference is the input, so no poison can be found.", stacklevel=2)
        reference = resolve_reference(given, table, y, self.random_state)
        sieve = PolynomialFilter(
            degree=self.degree,
            contamination_ratio=self.contamination_ratio,
            selectivity=self.selectivity,
            random_state=self.random_state,
        ).fit(reference)
        if not isinstance(given, str):
            check_overlap(sieve.encoder_, table, reference)
        return self.fit_filtered(table, labels, sieve, sieve.filter(table, labels), **fit_params)

    def fit_filtered(
        self, X: Any, y: Any, sieve: PolynomialFilter, result: FilterResult, **fit_params: Any
    ) -> Self:
        """The rest of `fit`, for when `sieve.filter(X, y)` has already given `result`."""
        table = as_table(X, "input")
        labels = as_labels(y, table.shape[0])
        classes, positions = find_classes(labels)
        kept = np.flatnonzero(result.keep)
        if len(np.unique(positions[kept])) < 2:
            raise ValueError(
                f"Fewer than two classes are left among the {len(kept)} rows that match the "
                f"reference. Check that both come from the same source. {PIPELINE_HINT}"
            )
        if result.verdict == "inseparable":
            warnings.warn(
                "The input differs from the reference in a way that the filter cannot remove, so "
                f"the model may have learned from poison. {PIPELINE_HINT}",
                stacklevel=2,
            )
        default = self.estimator is None
        estimator = PolynomialClassifier(self.degree) if default else self.estimator
        self.estimator_, self._view = fit_final_model(
            estimator,
            default or self.encode,
            sieve.encoder_,
            take_rows(table, kept),
            labels[kept],
            {name: _kept(value, kept, len(labels)) for name, value in fit_params.items()},
        )
        self.filter_result_, self.classes_ = result, classes
        self._adopt(sieve.encoder_, has_names(table))
        return self

    def predict(self, X: Any) -> np.ndarray:
        features = self._input(X)
        return self.estimator_.predict(features)

    @available_if(_offers("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`; zero for a class that the filter dropped whole."""
        features = self._input(X)
        return self._by_class(self.estimator_.predict_proba(features), 0.0)

    @available_if(_offers("decision_function", "predict_proba"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The estimator's own or, if it has none, the log odds of its probabilities."""
        features = self._input(X)
        if hasattr(self.estimator_, "decision_function"):
            score = self.estimator_.decision_function(features)
        else:
            log = np.log(np.maximum(self.estimator_.predict_proba(features), 1e-15))
            score = log[:, 1] - log[:, 0] if log.shape[1] == 2 else log
        if len(self.classes_) == len(self.estimator_.classes_):
            return score
        score = np.column_stack([-score, score]) if score.ndim == 1 else score
        return self._by_class(score, -1e30)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All that prediction needs, as plain arrays; `filter_result_` is not included."""
        check_is_fitted(self)
        if not isinstance(self.estimator_, PolynomialClassifier) or self._view != "encoded":
            raise ValueError("Only the default polynomial model converts to arrays; use joblib.")
        return (
            {
                "classes": storable(self.classes_),
                "named": np.array(hasattr(self, "feature_names_in_")),
            }
            | prefixed("encoder", self.encoder_.to_arrays())
            | prefixed("estimator", self.estimator_.to_arrays())
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        estimator = PolynomialClassifier.from_arrays(section("estimator", arrays))
        model = cls(degree=estimator.degree)
        model.estimator_, model._view, model.classes_ = estimator, "encoded", arrays["classes"]
        model._adopt(TableEncoder.from_arrays(section("encoder", arrays)), bool(arrays["named"]))
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = get_tags(PolynomialClassifier() if self.estimator is None else self.estimator)
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.input_tags.allow_nan = tags.input_tags.string = True
        # scikit-learn's benchmark data need not match the reference, and are then filtered away.
        tags.classifier_tags.poor_score = self.reference is not None
        return tags

    def _adopt(self, encoder: TableEncoder, named: bool) -> None:
        self.encoder_, self.n_features_in_ = encoder, len(encoder.columns_)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(encoder.columns_, dtype=object)

    def _input(self, X: Any) -> Table:
        check_is_fitted(self)
        table = as_table(X, "input")
        by_name = has_names(table) and hasattr(self, "feature_names_in_")
        if not by_name and table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        if not by_name and isinstance(table, pd.DataFrame):
            table = in_order(table, self.encoder_.columns_)
            table = table.set_axis(range(table.shape[1]), axis="columns")
        return in_view(self._view, self.estimator_, self.encoder_, table)

    def _by_class(self, columns: np.ndarray, absent: float) -> np.ndarray:
        full = np.full((len(columns), len(self.classes_)), absent, dtype=np.float64)
        full[:, pd.Index(self.classes_).get_indexer(self.estimator_.classes_)] = columns
        return full


def _kept(value: Any, kept: np.ndarray, rows: int) -> Any:
    per_row = isinstance(value, list | tuple | np.ndarray | pd.Series) and len(value) == rows
    return np.asarray(value)[kept] if per_row else value
