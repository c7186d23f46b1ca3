"""The polynomial certificate for the rows that the default defence keeps."""

from dataclasses import replace

import numpy as np
from scipy.linalg.lapack import dpstrf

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
_DEPENDENT = 1e-8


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
    """Mutes the columns that are constant in the reference, or linear in its others.

    On the reference they add no polynomial, and one odd row in them would rule out any bound.
    """
    basis = fit_basis(Z_ref, degree, X=kept)
    z = basis.standardise(Z_ref)
    _, order, rank, _ = dpstrf(z @ z.T / len(Z_ref), tol=_DEPENDENT)
    muted = ~np.isin(np.arange(basis.dimension), order[:rank] - 1)
    return replace(basis, scale=np.where(muted, np.inf, basis.scale), binary=basis.binary | muted)
