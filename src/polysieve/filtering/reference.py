"""The trusted sample, in coordinates where its polynomials are orthonormal, or nearly."""

from functools import cached_property

import numpy as np
from scipy.sparse.linalg import cg

from polysieve.filtering.certificate import TOLERANCE
from polysieve.polynomials.basis import MAX_FEATURES, Basis
from polysieve.polynomials.decorrelation import Decorrelation, spares_gram
from polysieve.polynomials.design import Design
from polysieve.polynomials.rows import MappedRows, row_slices
from polysieve.polynomials.whitening import Whitening, whiten

_FEATURES_PER_STEP = 40
_MOST_STEPS = 120
_SAMPLED_ROWS_PER_FEATURE = 200
_OUTSIDE_SPAN = 1e-9
_MATCHED = TOLERANCE / 10


class Reference:
    """`design` holds the basis's features, and `white` their whitened form.

    With many features whose Gram matrix is well conditioned, that matrix is never formed.
    `whitening` is then None, and `white` is only roughly orthonormal and may be single precision.
    """

    def __init__(self, basis: Basis, X_ref: np.ndarray) -> None:
        self.basis, self.rows = basis, len(X_ref)
        self.design = Design(basis, X_ref)
        self.whitening: Whitening | None = None
        if spares_gram(basis) and basis.size < self.rows:
            decorrelation = Decorrelation(basis, X_ref)
            self.white = MappedRows(Design(basis, X_ref, decorrelation.precision), decorrelation)
            if self._well_conditioned():
                return
        if not self.whiten():
            raise ValueError(
                f"degree {basis.degree} on {basis.dimension} columns needs {basis.size:,} "
                f"features. Above {MAX_FEATURES:,}, X_ref must have about twice as many rows as "
                "features, and no dependent, sparse or heavy-tailed columns; use more rows, "
                "fewer columns or degree 1"
            )

    def whiten(self) -> bool:
        """Change to exactly orthonormal coordinates, unless the Gram matrix is too large."""
        if self.basis.size > MAX_FEATURES:
            return False
        if not self.whitening:
            self.whitening = whiten(self.design)
            self.white = MappedRows(self.design, self.whitening.transform)
        return True

    def whitened(self, moments: np.ndarray) -> np.ndarray:
        return moments @ self.white.transform

    def coefficients(self, white_coef: np.ndarray) -> np.ndarray:
        return self.white.transform @ white_coef

    def leverage(self, design: Design, exact_above: float = 0) -> np.ndarray:
        """Per row, the largest |p(x)| with E_ref p² ≤ 1: infinite outside the reference's span.

        Values below `exact_above` may be upper bounds, which spares most of the work. Without
        a whitening, p ranges over the powers of single columns only.
        """
        if not self.whitening:
            return self._leverage_of_powers(design.X)
        transform, null, scale = self.whitening.transform, self.whitening.null, self.whitening.scale
        stretch = np.linalg.norm(transform)

        def of_block(_: slice, block: np.ndarray) -> np.ndarray:
            norms = stretch * _norms(block)
            unsettled = norms > exact_above
            norms[unsettled] = _norms((block if unsettled.all() else block[unsettled]) @ transform)
            if null.size:
                noise = _OUTSIDE_SPAN * _norms(block / scale)
                norms[np.abs(block @ null).max(axis=1) > noise] = np.inf
            return norms

        return np.concatenate(list(design.map_blocks(of_block)))

    def reproduce(
        self, weights: np.ndarray, moments: np.ndarray, bound: float = np.inf
    ) -> np.ndarray | None:
        """The weighting nearest to `weights` that has these moments, if it stays within `bound`."""
        scale = np.maximum(self.whitening.scale, 1) if self.whitening else 1
        # A rough first correction shows cheaply whether the bound will be broken.
        for accuracy in (3e-2, 1e-4, 1e-4, 1e-4, 1e-4, 1e-4):
            missing = moments - self.design.moments(weights) / self.rows
            if np.abs(missing / scale).max() <= _MATCHED:
                return weights if np.abs(weights).max() <= bound else None
            correction = self.whitened(missing)
            if not self.whitening:
                correction = self._solve_gram(correction, accuracy)[0]
            weights = weights + self.white.values(correction)
            if np.abs(weights).max() > bound:
                break
        return None

    @property
    def tall(self) -> bool:
        """Whether `sampled_gram` is much cheaper than the Gram matrix of all rows."""
        sampled = _SAMPLED_ROWS_PER_FEATURE * self.basis.size
        return self.whitening is not None and self.rows > max(4 * sampled, 50_000)

    def sampled_gram(self, weight: np.ndarray) -> np.ndarray:
        """An estimate of `white.gram(weight)`, from rows drawn by how much they add to it."""
        count, mass = _SAMPLED_ROWS_PER_FEATURE * self.basis.size, weight * self._sizes
        # Every so much mass, a row is drawn.
        unit = mass.sum() / count
        index = np.unique(np.searchsorted(np.cumsum(mass), (np.arange(count) + 0.5) * unit))
        gram = self.white.gram_of(index, weight[index] * np.maximum(unit / mass[index], 1))
        # A direction that the draw missed may still hold a part of one unit.
        return gram + 0.1 * np.trace(gram) / count * np.eye(len(gram))

    @cached_property
    def _sizes(self) -> np.ndarray:
        """Roughly each row's squared leverage."""
        basis, X_ref = self.basis, self.design.X
        squares = (np.square(basis.standardise(X_ref[part])) for part in row_slices(*X_ref.shape))
        return np.concatenate([(1 + square.sum(axis=0)) ** basis.degree for square in squares])

    def _solve_gram(self, moments: np.ndarray, accuracy: float) -> tuple[np.ndarray, bool]:
        """By conjugate gradients, for a small part of the Gram matrix's cost; and if it worked."""
        gram = self.white.mean_gram_operator()
        steps = min(10 + len(moments) // _FEATURES_PER_STEP, _MOST_STEPS)
        coef, failed = cg(gram, moments, rtol=accuracy, atol=_MATCHED / 10, maxiter=steps)
        return coef, not failed

    def _well_conditioned(self) -> bool:
        """A direction that the reference lacks would keep its share of a random probe unsolved."""
        probe = np.random.default_rng(0).standard_normal(self.basis.size)
        with np.errstate(all="ignore"):
            return self._solve_gram(probe, 0.01 / np.sqrt(len(probe)))[1]

    def _leverage_of_powers(self, X: np.ndarray) -> np.ndarray:
        basis, X_ref = self.basis, self.design.X
        squares = (np.square(basis.standardise(X_ref[part])) for part in row_slices(*X_ref.shape))
        moment = sum((square**basis.degree).sum(axis=1, keepdims=True) for square in squares)
        unit = (moment / self.rows) ** (0.5 / basis.degree)
        sizes = [np.abs(basis.standardise(X[part]) / unit).max(0) for part in row_slices(*X.shape)]
        return np.concatenate(sizes) ** basis.degree


def _norms(block: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", block, block))
