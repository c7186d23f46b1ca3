"""L1 regression as a scikit-learn regressor, with polynomial terms where they help."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold
from sklearn.utils import Tags
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, validate_data

from polysieve.encoding.encoder import MAX_UNPROJECTED
from polysieve.encoding.state import flatten, prefixed, restore, section
from polysieve.encoding.table import Matrix, dense, sample_rows
from polysieve.learners.stepwise.l1_terms import choose_terms, design, fit_terms
from polysieve.learners.stepwise.terms import (
    all_terms,
    fixed_degree,
    terms_from_array,
    terms_to_array,
    two_valued,
)
from polysieve.polynomials.basis import check_size
from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.samples import as_weight

_FITTED_ROWS = 200_000
_SINGLE_COLUMNS = 20
_FOLDS = 5
_FAR = 1e30


@dataclass(frozen=True)
class _Variables:
    """Standardised columns or, of too many, a ridge regression's score and a few single ones."""

    columns: np.ndarray
    forms: np.ndarray  # none, or the score's coefficients as one column
    center: np.ndarray
    scale: np.ndarray
    limits: np.ndarray  # the least and greatest standardised value in the training rows

    @classmethod
    def fit(cls, X: Matrix, y: np.ndarray) -> tuple[Self, np.ndarray]:
        """The map, and its values on X. A row's score comes from a fit that did not see it."""
        rows, width = X.shape
        columns, forms, scores = np.arange(width), np.empty((width, 0)), np.empty((rows, 0))
        if width > min(MAX_UNPROJECTED, rows / 4) and rows >= 4 * _FOLDS:
            tame = np.clip(y, *np.quantile(y, [0.01, 0.99]))
            tame = (tame - tame.mean()) / (np.ptp(tame) or 1)
            forms, scores = _ridge_scores(X, tame)
            spread = np.maximum(row_norms(X.T, squared=True) - rows * X.mean(axis=0) ** 2, 1e-12)
            strength = (X.T @ tame) ** 2 / spread
            best = np.argsort(-strength, kind="stable")[: min(_SINGLE_COLUMNS, rows // 10)]
            columns = best[strength[best] > 2 * np.log(width) * tame.var()]
        values = np.hstack([dense(X[:, columns]), scores])
        center, scale = values.mean(axis=0), values.std(axis=0)
        scale[scale <= 1e-12 * np.abs(center)] = np.inf
        values = ((values - center) / scale).T
        return cls(columns, forms, center, scale, np.quantile(values, [0, 1], axis=1)), values

    def apply(self, X: Matrix) -> np.ndarray:
        """One sample a column."""
        values = np.hstack([dense(X[:, self.columns]), X @ self.forms])
        return ((values - self.center) / self.scale).T


def _ridge_scores(X: Matrix, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The folds' mean coefficients, and each row's score from the fold that left it out."""
    folds = list(KFold(_FOLDS, shuffle=True, random_state=0).split(y))

    def fit(ridge: float, seen: np.ndarray) -> Ridge:
        return Ridge(ridge, solver="lsqr", tol=1e-3).fit(X[seen], y[seen])

    (seen, held), least = folds[0], np.inf
    ridge = best = 4 * row_norms(X, squared=True).mean() + 1e-12
    for _ in range(8):
        error = np.abs(fit(ridge, seen).predict(X[held]) - y[held]).mean()
        if error >= least:
            break
        least, best, ridge = error, ridge, ridge / 4
    models = [fit(best, seen) for seen, _ in folds]
    intercept, scores = np.mean([model.intercept_ for model in models]), np.empty(len(y))
    for model, (_, held) in zip(models, folds, strict=True):
        scores[held] = model.predict(X[held]) - intercept
    return np.mean([model.coef_ for model in models], axis=0)[:, None], scores[:, None]


class PolynomialRegressor(RegressorMixin, BaseEstimator):
    """Least absolute deviations on polynomial terms of a numeric matrix: it predicts medians.

    With `degree="auto"` products and powers are added if they pass a test and do no harm on
    held-out rows; a whole number takes every term up to that degree. Beyond the training rows'
    range only the linear terms go on changing. After `fit`, `degree_` is the highest degree used.
    """

    def __init__(self, degree: int | str = "auto") -> None:
        self.degree = degree

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        degree = fixed_degree(self.degree)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, y_numeric=True)
        weight = as_weight(sample_weight, len(y))
        rows = np.flatnonzero(weight)
        rows = rows[sample_rows(len(rows), _FITTED_ROWS)]
        X, y, weight = _bounded(X[rows]), y[rows].astype(np.float64), weight[rows]
        self._variables, values = _Variables.fit(X, y)
        binary = two_valued(values)
        if degree:
            check_size(len(values), degree, int(binary.sum()))
            self._terms = all_terms(degree, binary)
        else:
            # Products of a few far values would swing the fit, so they stop short of the extremes.
            inner = np.quantile(values, [0.001, 0.999], axis=1)
            limits = np.where(binary, self._variables.limits, inner)
            self._variables = replace(self._variables, limits=limits)
            self._terms = choose_terms(values, limits, binary, y, weight)
        self._coef = fit_terms(self._terms, values, self._variables.limits, y, weight)
        return self

    @property
    def degree_(self) -> int:
        return max(map(len, self._terms))

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = _bounded(validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64))
        predicted = np.empty(X.shape[0])
        for part in row_slices(X.shape[0], len(self._terms)):
            values = self._variables.apply(X[part])
            predicted[part] = self._coef @ design(self._terms, values, self._variables.limits)
        return predicted

    def to_arrays(self) -> dict[str, np.ndarray]:
        check_is_fitted(self)
        return {
            "degree": np.array(self.degree),
            "terms": terms_to_array(self._terms),
            "coef": self._coef,
        } | prefixed("variables", flatten(self._variables))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        model = cls(arrays["degree"].item())
        model._terms, model._coef = terms_from_array(arrays["terms"]), arrays["coef"]
        model._variables = restore(_Variables, section("variables", arrays))
        model.n_features_in_ = len(model._variables.forms)
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _bounded(X: Matrix) -> Matrix:
    """So that no sum of squares overflows."""
    if not sparse.issparse(X):
        return np.clip(X, -_FAR, _FAR)
    X = sparse.csr_array(X, copy=True)
    np.clip(X.data, -_FAR, _FAR, out=X.data)
    return X
