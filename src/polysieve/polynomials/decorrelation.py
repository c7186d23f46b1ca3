"""A stand-in for whitening that needs no matrix larger than columns × columns."""

import numpy as np
from scipy.sparse.linalg import LinearOperator

from polysieve.polynomials.basis import Basis
from polysieve.polynomials.quadratic import MAX_FORM_DEGREE
from polysieve.polynomials.rows import row_slices

# From here on, a Gram matrix costs more than all the passes that do without it.
MANY_FEATURES = 800
# Ratios of the largest variance to the least, beyond which each precision has too few digits.
_SINGLE_PRECISION_SPREAD = 1e3
_DOUBLE_PRECISION_SPREAD = 1e6


def spares_gram(basis: Basis) -> bool:
    """Whether conjugate gradients are worth trying before the Gram matrix is formed."""
    return basis.size >= MANY_FEATURES and 2 <= basis.degree <= MAX_FORM_DEGREE


def correlations(basis: Basis, X_ref: np.ndarray) -> np.ndarray:
    """The columns' correlations, given a basis fitted to them; zeros for a constant column."""
    blocks = (basis.standardise(X_ref[part]) for part in row_slices(*X_ref.shape))
    return sum((z @ z.T for z in blocks), np.zeros((basis.dimension,) * 2)) / len(X_ref)


class Decorrelation(LinearOperator):
    """Maps a quadratic in the decorrelated columns to its coefficients in the Hermite basis.

    The quadratic zᵀQz in the columns Wz is zᵀ(WQW)z in the columns z. For Gaussian rows of any
    covariance the new features are orthonormal, and for many others they come close. Other
    degrees, and columns that are nearly dependent, are left as they are.
    """

    def __init__(self, basis: Basis, X: np.ndarray) -> None:
        super().__init__(float, (basis.size, basis.size))
        self.precision: type = np.float32
        self._mixing = None
        if basis.degree != 2:
            return
        covariance = correlations(basis, X)
        variances, axes = np.linalg.eigh(covariance)
        if variances[0] * _DOUBLE_PRECISION_SPREAD <= variances[-1]:
            return
        if variances[0] * _SINGLE_PRECISION_SPREAD <= variances[-1]:
            self.precision = np.float64
        self._mixing = axes / np.sqrt(variances) @ axes.T
        later, earlier = np.tril_indices(basis.dimension)
        present = (later != earlier) | ~basis.binary[later]
        self._cells = later[present], earlier[present]
        self._cell_scale = np.where(later == earlier, 1, np.sqrt(2))[present]
        self._means = self._packed(covariance - np.eye(basis.dimension)) / np.sqrt(2)

    def _matvec(self, white_coef: np.ndarray) -> np.ndarray:
        if self._mixing is None:
            return white_coef
        coef = self._mixed(white_coef.ravel(), self._mixing)
        coef[0] -= self._means @ coef[-len(self._means) :]
        return coef

    def _rmatvec(self, moments: np.ndarray) -> np.ndarray:
        if self._mixing is None:
            return moments
        centred = moments.flatten()
        centred[-len(self._means) :] -= centred[0] * self._means
        return self._mixed(centred, self._mixing)

    def _mixed(self, vector: np.ndarray, mixing: np.ndarray) -> np.ndarray:
        constant, linear, quadratic = np.split(vector, [1, 1 + len(mixing)])
        form = np.zeros_like(mixing)
        form[self._cells] = form.T[self._cells] = quadratic / self._cell_scale
        return np.concatenate([constant, mixing @ linear, self._packed(mixing @ form @ mixing)])

    def _packed(self, form: np.ndarray) -> np.ndarray:
        return form[self._cells] * self._cell_scale
