"""The views of a table that linear and polynomial models take, fitted to the reference."""

from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np

from polysieve.simulation.rows import Table

MOST_QUADRATIC_FEATURES = 300


def linear_features(X_ref: Table) -> Callable[[Table], np.ndarray]:
    """Simulated arrays as they are, and real tables through polysieve's own encoder."""
    if isinstance(X_ref, np.ndarray):
        return np.asarray
    from polysieve.encoding.encoder import TableEncoder

    return TableEncoder().fit(X_ref).features


def polynomial_features(X: Table, X_ref: Table) -> np.ndarray:
    """Standardised monomials up to degree 2, or up to degree 1 for a wide table."""
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    encode = linear_features(X_ref)
    reference = encode(X_ref)
    degree = 2 if comb(reference.shape[1] + 2, 2) <= MOST_QUADRATIC_FEATURES else 1
    expand = make_pipeline(
        StandardScaler(), PolynomialFeatures(degree, include_bias=False), StandardScaler()
    )
    return expand.fit(reference).transform(encode(X))


def logistic() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(solver="newton-cholesky")
