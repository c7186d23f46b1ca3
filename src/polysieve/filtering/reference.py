"""The trusted sample, in coordinates where its polynomials are orthonormal."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from polysieve.filtering.certificate import TOLERANCE
from polysieve.polynomials.basis import Basis
from polysieve.polynomials.design import Design
from polysieve.polynomials.rows import MappedRows, Rows
from polysieve.polynomials.whitening import whiten

# Multiplications in a Gram matrix above which a nearly white basis is used as it is.
GRAM_BUDGET = 10**12
_OUTSIDE_SPAN = 1e-9
_MATCHED = TOLERANCE / 10


class Reference:
    """`design` holds the basis's features, and `white` their whitened form."""

    def __init__(self, basis: Basis, X_ref: np.ndarray) -> None:
        self.basis = basis
        self.design = Design(basis, X_ref)
        self.rows = len(X_ref)
        costly = self.rows * basis.size**2 > GRAM_BUDGET
        self.whitening = None if costly and self._nearly_white() else whiten(self.design)
        self.white: Rows = self.design
        if self.whitening:
            self.white = MappedRows(self.design, self.whitening.transform)

    def whitened(self, moments: np.ndarray) -> np.ndarray:
        return moments @ self.whitening.transform if self.whitening else moments

    def coefficients(self, white_coef: np.ndarray) -> np.ndarray:
        return self.whitening.transform @ white_coef if self.whitening else white_coef

    def leverage(self, design: Design, exact_above: float = 0) -> np.ndarray:
        """Per row, the largest |p(x)| with E_ref p² ≤ 1: infinite outside the reference's span.

        Values below `exact_above` may be upper bounds, which spares most of the work.
        """
        leverage = np.empty(design.rows)
        if not self.whitening:
            for part, block in design.blocks():
                leverage[part] = _norms(block)
            return leverage
        transform, null = self.whitening.transform, self.whitening.null
        stretch = np.linalg.norm(transform)
        for part, block in design.blocks():
            norms = stretch * _norms(block)
            unsettled = norms > exact_above
            norms[unsettled] = _norms((block if unsettled.all() else block[unsettled]) @ transform)
            if null.size:
                noise = _OUTSIDE_SPAN * _norms(block / self.whitening.scale)
                norms[np.abs(block @ null).max(axis=1) > noise] = np.inf
            leverage[part] = norms
        return leverage

    def reproduce(self, weights: np.ndarray, moments: np.ndarray) -> np.ndarray | None:
        """The weighting nearest to `weights` that has these moments, if there is one."""
        scale = np.maximum(self.whitening.scale, 1) if self.whitening else 1
        for _ in range(4):
            missing = moments - self.design.moments(weights) / self.rows
            if np.abs(missing / scale).max() <= _MATCHED:
                return weights
            weights = weights + self.white.values(self._solve_gram(self.whitened(missing)))
        return None

    def _apply_gram(self, coef: np.ndarray) -> np.ndarray:
        return self.white.moments(self.white.values(coef)) / self.rows

    def _solve_gram(self, moments: np.ndarray) -> np.ndarray:
        if self.whitening:
            return moments
        gram = LinearOperator((len(moments),) * 2, self._apply_gram, dtype=float)
        return cg(gram, moments, rtol=0, atol=3 * _MATCHED, maxiter=200)[0]

    def _nearly_white(self) -> bool:
        """A random probe estimates the mean squared distance of the eigenvalues from 1."""
        probe = np.random.default_rng(0).standard_normal(self.basis.size)
        image = self.design.moments(self.design.values(probe)) / self.rows
        tall = self.rows >= 8 * self.basis.size
        return tall and bool(np.linalg.norm(image - probe) < np.linalg.norm(probe))


def _norms(block: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", block, block))
