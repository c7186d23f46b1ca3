"""The polynomial certificate for the rows that the default defence keeps."""

from dataclasses import replace

import numpy as np

from polysieve.filtering.certificate import Certificate
from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import tighten
from polysieve.polynomials.basis import Basis, feature_count, fit_basis
from polysieve.polynomials.design import Design

_HIGHEST_DEGREE = 4
# With fewer reference rows for each feature, the bound measures sampling noise.
_ROWS_PER_FEATURE = 20
_MOST_FEATURES = 300
_PRECISION = 0.1


def affordable_degree(Z_ref: np.ndarray, rows: int) -> int:
    """The highest degree whose moments both tables estimate well, and at least 1."""
    basis = fit_basis(Z_ref[:10_000], 1)
    limit = min(min(rows, len(Z_ref)) / _ROWS_PER_FEATURE, _MOST_FEATURES)
    counts = {
        degree: feature_count(basis.dimension, degree, int(basis.binary.sum()))
        for degree in range(2, _HIGHEST_DEGREE + 1)
    }
    return max((degree for degree, count in counts.items() if count <= limit), default=1)


def certify(kept: np.ndarray, Z_ref: np.ndarray, m: float, degree: int) -> Certificate:
    """A certificate of the highest degree up to `degree` that has one, nearly as tight as any.

    Sparse columns can give a clean row a monomial that vanishes on the whole reference. No bound
    holds then, and lowering the degree is better than dropping the row. Degree 0 always succeeds.
    """
    while True:
        basis = _basis(kept, Z_ref, degree)
        moments = Design(basis, kept).moments(np.full(len(kept), 1 / m))
        weights = tighten(Reference(basis, Z_ref), moments, _PRECISION).weights
        if weights is not None:
            return Certificate(basis, m, weights)
        degree -= 1


def _basis(kept: np.ndarray, Z_ref: np.ndarray, degree: int) -> Basis:
    """The reference can bound nothing about a column that is constant in it, so that is muted."""
    basis = fit_basis(Z_ref, degree, X=kept)
    muted = np.ptp(Z_ref, axis=0) == 0
    return replace(basis, scale=np.where(muted, np.inf, basis.scale), binary=basis.binary | muted)
