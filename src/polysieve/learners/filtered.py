"""What FilteredClassifier and FilteredRegressor share: filter, then fit the kept rows."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)
from sklearn.utils.validation import check_is_fitted

from polysieve.defence.result import FilterResult
from polysieve.encoding.alignment import in_order, match_reference
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.state import prefixed, section
from polysieve.encoding.table import Table, as_table, has_names
from polysieve.learners.error_bound import Learner, Predict
from polysieve.learners.final_model import FinalModel
from polysieve.learners.labels import refuse_label_as_feature
from polysieve.learners.named_reference import PIPELINE_HINT, left_out, resolve_reference
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.learners.target import Target, read_target
from polysieve.learners.training import CLERICAL, Training, UsableRows
from polysieve.learners.trusted import Trusted, read_trusted
from polysieve.learners.views import Form, View, choose_view


class FilteredEstimator(BaseEstimator):
    """Drops the rows that would mislead a model, then fits an estimator.

    Parameters
    ----------
    estimator : any scikit-learn estimator or Pipeline; None is the polynomial learner.
    reference : a table or the name of a distribution, for when `fit` gets no `X_ref`.
        Cross-validation slices a fit argument that has as many rows as X, but never this.
    reference_labels : likewise for `y_ref`.
    degree : the certificate's degree, and the polynomial learner's.
    contamination_ratio, selectivity, id_column, ignore, random_state : as for `PolynomialFilter`.
    keep_groups, drop_groups : as for `PolynomialFilter.filter`.
    encode : whether `estimator` gets encoded features (True) or the table as given (False).
        "auto" encodes only what the estimator cannot take.

    Attributes
    ----------
    filter_result_ : which rows were dropped and why, with the certificate.
    encoder_ : the `TableEncoder` fitted to the reference.
    estimator_ : the fitted estimator.
    """

    __metadata_request__fit: ClassVar = {"X_ref": True, "y_ref": True, "sample_weight": True}
    _task: ClassVar[str]
    _polynomial: ClassVar[Any]  # the default learner's class
    _polynomial_form: ClassVar[Form]
    _final: FinalModel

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
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.reference = reference
        self.reference_labels = reference_labels
        self.degree = degree
        self.contamination_ratio = contamination_ratio
        self.selectivity = selectivity
        self.id_column = id_column
        self.ignore = ignore
        self.keep_groups = keep_groups
        self.drop_groups = drop_groups
        self.encode = encode
        self.random_state = random_state

    def fit(self, X: Any, y: Any, X_ref: Any = None, y_ref: Any = None, **fit_params: Any) -> Self:
        """`y_ref` holds a trusted label, or NaN or None, for each row of the reference.

        `fit_params`, such as `sample_weight`, go to the estimator, cut to the kept rows.
        """
        table = as_table(X, "input")
        values = self._target(y, table.shape[0]).values
        refuse_label_as_feature(table, y)
        given = self.reference if X_ref is None else X_ref
        y_ref = self.reference_labels if y_ref is None and X_ref is None else y_ref
        if given is X:
            warnings.warn("The reference is the input, so no poison can be found.", stacklevel=2)
        reference = resolve_reference(given, table, y, self.random_state, left_out(self), y_ref)
        sieve = PolynomialFilter(
            degree=self.degree,
            contamination_ratio=self.contamination_ratio,
            selectivity=self.selectivity,
            random_state=self.random_state,
            task=self._task,
            id_column=self.id_column,
            ignore=self.ignore,
        ).fit(reference, y_ref)
        result = sieve.filter(table, values, self.keep_groups, self.drop_groups)
        if not isinstance(given, str):
            _warn_of_differences(result)
        params = self._routed(fit_params)
        return self.fit_filtered(table, values, sieve, result, reference, y_ref, **params)

    def fit_filtered(
        self,
        X: Any,
        y: Any,
        sieve: PolynomialFilter,
        result: FilterResult,
        X_ref: Any = None,
        y_ref: Any = None,
        **fit_params: Any,
    ) -> Self:
        """The rest of `fit`, for when `sieve.filter(X, y)` has already given `result`."""
        table = as_table(X, "input")
        target = self._target(y, table.shape[0])
        reference = None if X_ref is None else match_reference(X_ref, table, y, left_out(self))
        trusted = read_trusted(y_ref, 0 if reference is None else reference.shape[0], target)
        if result.verdict == "inseparable":
            warnings.warn(
                "The data cannot show which labels in some group are false, so the model may have "
                "learned from poison. Label the reference rows in filter_result_.review, and pass "
                "them as y_ref.",
                stacklevel=2,
            )
        given = Training(table, target.values, fit_params)
        usable = UsableRows.of(given, result, reference, trusted)
        chosen = usable.whole()
        self._check_training(target, chosen.values)
        # Scales and categories that the input does not share with the reference would be lost.
        differs = result.differences or result.verdict == "differs"
        encoder = sieve.encoder_.refitted(chosen.table) if differs else sieve.encoder_
        if self.estimator is None:
            estimator, view = self._polynomial(self.degree), View(self._polynomial_form, encoder)
        else:
            estimator = self.estimator
            view = choose_view(estimator, self.encode, encoder, chosen.table)
        self._adopt(FinalModel.fit(estimator, view, chosen), sieve.encoder_, has_names(table))
        self.filter_result_ = result

        def refit(rows: np.ndarray, trusted_rows: np.ndarray) -> Predict:
            model = FinalModel.fit(estimator, view, usable.part(rows, trusted_rows))
            return partial(model.predict, stray=np.nan)

        learner = Learner(table, reference, refit, partial(self._final.predict, stray=np.nan))
        self._assess(sieve, target, trusted, learner)
        return self

    def predict(self, X: Any) -> np.ndarray:
        table = self._input(X)
        return self._final.predict(table)

    def foreign_columns(self, X: Any) -> list[str]:
        """The columns in which most of X is unlike the rows that the model learned from."""
        table = self._input(X)
        return self._final.view.encoder.foreign_columns(table)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """All that prediction needs, as plain arrays; `filter_result_` is not included."""
        check_is_fitted(self)
        view = self._final.view
        if not isinstance(self.estimator_, self._polynomial) or view.form != self._polynomial_form:
            raise ValueError("Only the default polynomial model converts to arrays; use joblib.")
        return (
            {"named": np.array(hasattr(self, "feature_names_in_"))}
            | prefixed("encoder", view.encoder.to_arrays())
            | prefixed("estimator", self.estimator_.to_arrays())
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], schema: Any = None) -> Self:
        """`schema` is the one under which the training rows were read from a file, if they were."""
        estimator = cls._polynomial.from_arrays(section("estimator", arrays))
        encoder = TableEncoder.from_arrays(section("encoder", arrays))
        encoder = encoder if schema is None else encoder.reading_by(schema)
        model = cls(degree=estimator.degree)
        final = FinalModel(estimator, View(cls._polynomial_form, encoder))
        model._adopt(final, encoder, bool(arrays["named"]))
        return model

    def get_metadata_routing(self) -> MetadataRouter:
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        mapping = MethodMapping().add(caller="fit", callee="fit")
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = get_tags(self._polynomial() if self.estimator is None else self.estimator)
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _target(self, y: Any, rows: int) -> Target:
        return read_target(y, rows, self._task)

    def _check_training(self, target: Target, values: np.ndarray) -> None:
        """See the input's whole target, and the part that the estimator is about to get."""

    def _assess(self, sieve: Any, target: Target, trusted: Trusted, learner: Learner) -> None:
        """Measure the fitted model."""

    def _routed(self, params: dict[str, Any]) -> dict[str, Any]:
        """With metadata routing on, the estimator's aliases and refusals apply."""
        if not get_config()["enable_metadata_routing"] or self.estimator is None:
            return params
        routing = get_routing_for_object(self.estimator)
        wishes = getattr(getattr(routing, "fit", None), "requests", {})
        asked = {name: params[name] for name in routing.consumes("fit", params)}
        rest = {k: v for k, v in params.items() if k not in asked and wishes.get(k) is None}
        return rest | dict(process_routing(self, "fit", **asked).estimator.fit)

    def _adopt(self, final: FinalModel, encoder: TableEncoder, named: bool) -> None:
        self._final, self.estimator_ = final, final.estimator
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
        return table


def _warn_of_differences(result: FilterResult) -> None:
    if result.unchecked and result.differences:
        warnings.warn(f"Could not check: {result.unchecked}. {PIPELINE_HINT}", stacklevel=3)
    elif found := [each for each in result.differences if each.cause in CLERICAL]:
        hint = f" {PIPELINE_HINT}" if any(each.cause == "units" for each in found) else ""
        warnings.warn(
            f"{' '.join(each.text for each in found[:3])} The model expects new rows to be written "
            f"like the input's.{hint}",
            stacklevel=3,
        )
