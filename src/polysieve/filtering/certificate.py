"""The filter's certificate, and a check that takes from it only the claim and the weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import cg

from polysieve.polynomials.basis import MAX_FEATURES, Basis, fit_basis
from polysieve.polynomials.decorrelation import Decorrelation, correlations, spares_gram
from polysieve.polynomials.design import Design
from polysieve.polynomials.rows import MappedRows
from polysieve.polynomials.samples import as_sample, as_vector
from polysieve.polynomials.threads import block_threads
from polysieve.polynomials.whitening import Whitening, whiten

# How closely a search must match the moments, and the relative size that counts as zero.
TOLERANCE = 1e-8
# A column is linear in others if they explain all but this share of its variance.
DEPENDENT = 1e-8
# The check mends a gap between moments up to this size, and raises the bound by what that takes.
_MENDED_GAP = 1e-6
_MENDED_BOUND = 1e-4
_ROUNDING = 1e-13
_MOST_STEPS = 300


@dataclass(frozen=True, eq=False)
class Certificate:
    """A signed weighting of the reference with the same moments as the kept rows.

    It proves (1/m) Σ weight·p(x) ≤ bound · E_ref|p| for every polynomial p of the basis's degree.
    Columns whose `scale` is infinite are left out.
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
    """If `valid`, `bound` holds for all polynomials of the claimed degree in `columns`.

    `residual` is the largest gap between two moments, relative to the size of the feature and to
    the kept rows' total weight.
    """

    valid: bool
    bound: float
    residual: float
    columns: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        return self.valid


def verify_certificate(
    certificate: Certificate, X: ArrayLike, X_ref: ArrayLike, weight: ArrayLike
) -> Verification:
    """Check the claim in a basis built afresh. `weight` is a keep mask or a weight for each row.

    The claim is the degree, `m`, and the columns left out. It may leave out only columns that
    are constant in the reference or linear in the others.
    """
    X, X_ref = as_sample(X, "X"), as_sample(X_ref, "X_ref")
    weight = as_vector(weight, "weight", len(X))
    if X.shape[1] != X_ref.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns but X_ref has {X_ref.shape[1]}")
    given = np.asarray(certificate.reference_weight, dtype=float)
    if given.shape != (len(X_ref),) or certificate.basis.scale.shape != X.shape[1:]:
        return Verification(False, np.inf, np.inf)
    if not (np.isfinite(given).all() and 0 < certificate.m < np.inf and weight.min() >= 0):
        return Verification(False, np.inf, np.inf)
    columns = _columns_to_check(X_ref, np.isinf(certificate.basis.scale))
    if not weight.any():
        return Verification(True, certificate.bound, 0.0, tuple(columns.tolist()))

    # Per unit of kept weight, no choice of m can shrink a gap.
    share, mass = weight[weight > 0] / weight.sum(), weight.sum() / certificate.m
    shown = columns if len(columns) else np.zeros(1, dtype=int)
    kept, X_ref = columns_of(X if weight.all() else X[weight > 0], shown), columns_of(X_ref, shown)
    basis = _fresh_basis(kept, X_ref, certificate.basis.degree if len(columns) else 0)
    with block_threads(), np.errstate(all="ignore"):
        exact, residual = _mend(Design(basis, kept), share, Design(basis, X_ref), given / mass)
        bound = max(float(np.abs(exact).max() * mass), certificate.bound)
    valid = residual <= _MENDED_GAP and 0 < bound <= certificate.bound * (1 + _MENDED_BOUND)
    return Verification(bool(valid), bound, residual, tuple(columns.tolist()))


def columns_of(X: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Sorted `columns` of X. Usually only the last is left out, and a slice spares a copy."""
    return X[:, : len(columns)] if columns[-1] < len(columns) else X[:, columns]


def _columns_to_check(X_ref: np.ndarray, left_out: np.ndarray) -> np.ndarray:
    """Those of the claim, and any that it has no right to leave out."""
    if not left_out.any():
        return np.arange(X_ref.shape[1])
    gram, used = correlations(fit_basis(X_ref, 0), X_ref), ~left_out
    slopes = np.linalg.lstsq(gram[np.ix_(used, used)], gram[used])[0]
    unexplained = np.diag(gram) - np.einsum("ij,ij->j", gram[used], slopes)
    return np.flatnonzero(used | (unexplained > 10 * DEPENDENT))


def _fresh_basis(kept: np.ndarray, X_ref: np.ndarray, degree: int) -> Basis:
    basis = fit_basis(X_ref, degree, X=kept)
    # A constant has no unit of its own, and none may hide a kept row's departure from it.
    for column in np.flatnonzero((np.ptp(X_ref, axis=0) == 0) & ~basis.binary):
        basis.scale[column] = np.abs(kept[:, column] - X_ref[0, column]).max()
    return basis


def _mend(
    kept: Design, share: np.ndarray, reference: Design, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """The nearest weights that match the kept rows' moments exactly, and the gap that they close.

    A small gap alone proves nothing, as a polynomial can be smaller still on the reference. The
    weights are infinite if there are none.
    """
    unbounded = np.array([np.inf])
    size = np.maximum(np.sqrt(_mean_squares(reference, np.full(len(weights), 1 / len(weights)))), 1)
    gap = kept.moments(share) - reference.moments(weights) / reference.rows
    # Rows so far out that their sum is rounding error could cancel any gap.
    noise = np.finfo(float).eps * np.sqrt(_mean_squares(kept, share))
    residual = float(np.nan_to_num(np.max((np.abs(gap) + noise) / size), nan=np.inf))
    if residual > _MENDED_GAP:
        return unbounded, residual
    if (change := _change_by_iteration(reference, gap, size)) is not None:
        return weights + change, residual
    if reference.size > MAX_FEATURES:
        return unbounded, residual
    whitening = whiten(reference)
    if whitening.null.size and _escapes(kept, share, whitening):
        return unbounded, residual
    return weights + reference.values(whitening.transform @ (gap @ whitening.transform)), residual


def _mean_squares(design: Design, share: np.ndarray) -> np.ndarray:
    blocks = design.map_blocks(lambda part, block: share[part] @ np.square(block))
    return sum(blocks, np.zeros(design.size))


def _change_by_iteration(reference: Design, gap: np.ndarray, size: np.ndarray) -> np.ndarray | None:
    """Weights whose moments are `gap`, found without a Gram matrix where that is quicker."""
    if not spares_gram(reference.basis):
        return None
    white = MappedRows(reference, Decorrelation(reference.basis, reference.X))
    gram, target = white.mean_gram_operator(), gap @ white.transform
    change = white.values(cg(gram, target, rtol=0, atol=_ROUNDING, maxiter=_MOST_STEPS)[0])
    left = gap - reference.moments(change) / reference.rows
    return change if np.abs(left / size).max() <= 10 * _ROUNDING else None


def _escapes(kept: Design, share: np.ndarray, whitening: Whitening) -> bool:
    """Whether a polynomial that vanishes on the reference has a mean on the kept rows.

    It is judged against its own size there, so that one row among millions counts.
    """

    def sums(part: slice, block: np.ndarray) -> np.ndarray:
        values = block @ whitening.null
        rounding = TOLERANCE * np.linalg.norm(block / whitening.scale, axis=1, keepdims=True)
        values[np.abs(values) <= rounding] = 0
        return np.stack([share[part] @ values, share[part] @ np.abs(values)])

    signed, total = np.sum(list(kept.map_blocks(sums)), axis=0)
    return bool((np.abs(signed) > TOLERANCE * total).any())
