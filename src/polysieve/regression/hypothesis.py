"""L1 polynomial regression (Theorem A.3) and the threshold function that it returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from polysieve.polynomials.basis import Basis, check_size
from polysieve.polynomials.design import Design
from polysieve.polynomials.samples import as_sample, as_vector, as_weight
from polysieve.polynomials.threads import block_threads
from polysieve.regression.l1 import l1_regression
from polysieve.regression.threshold import optimal_threshold


@dataclass(frozen=True, eq=False)
class PolynomialThreshold:
    """sign(p(x) - threshold), with sign(0) = +1. An infinite threshold gives a constant."""

    basis: Basis
    coef: np.ndarray
    threshold: float

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return Design(self.basis, as_sample(X, "X")).values(self.coef) - self.threshold

    def predict(self, X: ArrayLike) -> np.ndarray:
        return np.where(self.decision_function(X) >= 0, 1, -1)


def fit_polynomial_threshold(
    X: ArrayLike, y: ArrayLike, basis: Basis, sample_weight: ArrayLike | None = None
) -> PolynomialThreshold:
    """Fit ±1 labels in absolute error, then choose the threshold that errs least."""
    check_size(basis.dimension, basis.degree, int(basis.binary.sum()))
    X = as_sample(X, "X")
    y, weight = as_vector(y, "y", len(X)), as_weight(sample_weight, len(X))
    if not (used := weight > 0).all():
        X, y, weight = X[used], y[used], weight[used]
    with block_threads(len(X) * basis.size):
        design = Design(basis, X)
        coef = l1_regression(design, y, weight).coef
        score = design.values(coef)
    return PolynomialThreshold(basis, coef, optimal_threshold(score, y, weight))
