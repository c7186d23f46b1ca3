"""The polynomial learner as a scikit-learn classifier."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from polysieve.encoding.state import flatten, prefixed, restore, section
from polysieve.encoding.table import Matrix, as_table
from polysieve.learners.labels import as_labels, find_classes, storable
from polysieve.learners.stepwise.labelled import Labelled
from polysieve.learners.stepwise.refined_l1 import Polynomial, fit_refined_l1
from polysieve.learners.stepwise.terms import fixed_degree, two_valued
from polysieve.learners.stepwise.variables import Variables, fit_variables
from polysieve.polynomials.samples import as_weight


class PolynomialClassifier(ClassifierMixin, BaseEstimator):
    """L1 polynomial regression on a numeric matrix, refined under a bounded loss.

    With `degree="auto"` the terms are chosen from the data, up to degree 8; a whole number takes
    every term up to that degree. More than two classes are fitted one against the rest.

    After `fit`, `degree_` is the highest degree used, and `refined_` says for each polynomial
    whether the refinement replaced the L1 fit.
    """

    def __init__(self, degree: int | str = "auto") -> None:
        self.degree = degree

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Weights count as repeats of a row; if all are below 1 or most are large, as ratios."""
        degree = fixed_degree(self.degree)
        X = self._matrix(X, reset=True)
        y, weight = as_labels(y, X.shape[0]), as_weight(sample_weight, X.shape[0])
        if not weight.all():
            X, y, weight = X[weight > 0], y[weight > 0], weight[weight > 0]
            if (y == y[0]).all():
                raise ValueError("sample_weight leaves one class only; at least two are needed.")
        # The weights' total is the amount of evidence, so it must resemble the number of rows.
        weight = weight / (weight.max() if weight.max() < 1 else max(1, weight.mean() / 5))
        self.classes_, classes = find_classes(y)
        # Numbering classes by first appearance makes the fit the same under any spelling.
        self._order = np.argsort(np.unique(classes, return_index=True)[1])
        classes = np.argsort(self._order)[classes]
        self._variables, variables = fit_variables(X, classes, weight)
        weight = np.maximum(weight, 1e-12, dtype="f4")
        sample = Labelled(variables, two_valued(variables), classes == 0, weight)
        self._polynomials = [
            fit_refined_l1(replace(sample, positive=classes == k), degree)
            for k in range(1 if len(self.classes_) == 2 else len(self.classes_))
        ]
        return self

    @property
    def degree_(self) -> int:
        return max(polynomial.degree for polynomial in self._polynomials)

    @property
    def refined_(self) -> list[bool]:
        return [bool(polynomial.refined) for polynomial in self._polynomials]

    def decision_function(self, X: Any) -> np.ndarray:
        """Log odds of `classes_[1]` or, with more classes, of each against the rest."""
        odds = self._log_odds(X)
        return odds[:, 1] if len(self.classes_) == 2 else odds

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(log_expit(self._log_odds(X)), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        winner = self._log_odds(X).argmax(axis=1)
        return self.classes_[winner]

    def to_arrays(self) -> dict[str, np.ndarray]:
        check_is_fitted(self)
        arrays = {
            "degree": np.array(self.degree),
            "classes": storable(self.classes_),
            "order": self._order,
        } | prefixed("variables", flatten(self._variables))
        for k, polynomial in enumerate(self._polynomials):
            arrays |= prefixed(f"polynomial{k}", flatten(polynomial))
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        model = cls(arrays["degree"].item())
        model.classes_, model._order = arrays["classes"], arrays["order"]
        model._variables = restore(Variables, section("variables", arrays))
        model._polynomials = [
            restore(Polynomial, section(f"polynomial{k}", arrays))
            for k in range(1 if len(model.classes_) == 2 else len(model.classes_))
        ]
        model.n_features_in_ = len(model._variables.units.center)
        return model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _matrix(self, X: Any, reset: bool) -> Matrix:
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        return as_table(X) if sparse.issparse(X) else X

    def _log_odds(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        variables = self._variables.apply(self._matrix(X, reset=False))
        odds = [polynomial.log_odds(variables) for polynomial in self._polynomials]
        if len(odds) == 1:
            odds.append(-odds[0])
        return np.column_stack(odds)[:, np.argsort(self._order)]
