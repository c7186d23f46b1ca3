"""The views of a table that the peers' models take, fitted to the reference."""

from collections.abc import Callable, Hashable
from functools import partial
from math import comb

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from polysieve.encoding.encoder import TableEncoder
from polysieve.experiments.pipeline.costs import remembered
from polysieve.simulation.rows import Table

Transform = Callable[[Table], np.ndarray]
MOST_QUADRATIC_FEATURES = 300


def tree_features(X_ref: Table) -> Transform:
    """Numbers as they are, and text as its rank by frequency (-1 if the reference lacks it)."""
    reference = pd.DataFrame(X_ref)
    text = reference.select_dtypes(exclude=["number", "bool"])
    levels = {name: values.value_counts().index for name, values in text.items()}
    return partial(_ranked, reference.columns, levels)


def linear_features(X_ref: Table) -> Transform:
    """Simulated arrays with any gaps filled, and real tables through polysieve's own encoder."""
    if isinstance(X_ref, np.ndarray):
        return partial(_filled, np.nanmean(X_ref, axis=0))
    return partial(_encoded, X_ref)


def polynomial_features(X: Table, X_ref: Table) -> np.ndarray:
    """Standardised monomials up to degree 2, or up to degree 1 for a wide table."""
    encode = linear_features(X_ref)
    reference = encode(X_ref)
    degree = 2 if comb(reference.shape[1] + 2, 2) <= MOST_QUADRATIC_FEATURES else 1
    expand = make_pipeline(
        StandardScaler(), PolynomialFeatures(degree, include_bias=False), StandardScaler()
    )
    return expand.fit(reference).transform(encode(X))


def logistic() -> LogisticRegression:
    return LogisticRegression(solver="newton-cholesky")


def _ranked(columns: pd.Index, levels: dict[Hashable, pd.Index], X: Table) -> np.ndarray:
    table = pd.DataFrame(X)[columns].copy()
    for name, known in levels.items():
        table[name] = known.get_indexer(table[name])
    return table.to_numpy(dtype=float)


@remembered(4)
def _encoded(X_ref: Table, X: Table) -> np.ndarray:
    return _encoder(X_ref).features(X)


@remembered(1)
def _encoder(X_ref: Table) -> TableEncoder:
    return TableEncoder().fit(X_ref)


def _filled(means: np.ndarray, X: Table) -> np.ndarray:
    return np.where(np.isnan(X), means, X)
