"""The filter's certificate, and a check of it that shares no code with the search."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from polysieve.polynomials.basis import Basis
from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.samples import as_sample, as_vector

TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Certificate:
    """A signed weighting of the reference with the same moments as the kept rows.

    It proves (1/m) Σ weight·p(x) ≤ bound · E_ref|p| for every polynomial p that `basis` spans.
    """

    basis: Basis
    m: float
    reference_weight: np.ndarray

    @property
    def bound(self) -> float:
        return float(np.abs(self.reference_weight).max())

    def to_arrays(self) -> dict[str, np.ndarray]:
        own = {"m": np.asarray(self.m), "reference_weight": self.reference_weight}
        return self.basis.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(Basis.from_arrays(arrays), float(arrays["m"]), arrays["reference_weight"])


@dataclass(frozen=True)
class Verification:
    """`residual` is the largest gap between moments, relative to the feature's size."""

    valid: bool
    bound: float
    residual: float

    def __bool__(self) -> bool:
        return self.valid


def verify_certificate(
    certificate: Certificate, X: ArrayLike, X_ref: ArrayLike, weight: ArrayLike
) -> Verification:
    """Recompute both sets of moments. `weight` is a keep mask or a weight for each row of X."""
    X, X_ref = as_sample(X, "X"), as_sample(X_ref, "X_ref")
    weight = as_vector(weight, "weight", len(X))
    basis = certificate.basis
    if len(certificate.reference_weight) != len(X_ref):
        return Verification(False, certificate.bound, np.inf)

    gap, squares = np.zeros(basis.size), np.zeros(basis.size)
    for part in row_slices(len(X), basis.size):
        gap += weight[part] @ basis.features(X[part]) / certificate.m
    for part in row_slices(len(X_ref), basis.size):
        features = basis.features(X_ref[part])
        gap -= certificate.reference_weight[part] @ features / len(X_ref)
        squares += np.einsum("ij,ij->j", features, features) / len(X_ref)
    residual = float(np.max(np.abs(gap) / np.sqrt(np.maximum(squares, 1))))
    return Verification(residual <= TOLERANCE, certificate.bound, residual)
