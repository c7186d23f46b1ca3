"""Normal equations that may be singular to working precision."""

import numpy as np
from scipy.linalg import blas, lapack

_TINY = np.finfo(float).tiny


class Cholesky:
    """Factors `gram`, after adding to it the least relative ridge that makes it definite."""

    def __init__(self, gram: np.ndarray) -> None:
        self._diagonal = gram.ravel("K")[:: len(gram) + 1]  # a view that can be written to
        self._diagonal *= 1 + 1e-14
        for self.ridge in (1e-14, 1e-12, 1e-9, 1e-6, 1e-3):
            if self.ridge > 1e-14:
                floor = 1e-8 * self._diagonal.mean() + _TINY
                self._diagonal += self.ridge * (self._diagonal + floor)
            self.lower, failed = lapack.dpotrf(gram.T, lower=True, clean=False)
            if not failed:
                return
        raise np.linalg.LinAlgError("the normal equations are not positive semidefinite")

    def least_pivot(self) -> float:
        pivots = np.square(self.lower.diagonal()) / self._diagonal
        return pivots.item(pivots.argmin())

    def solve(self, right: np.ndarray) -> np.ndarray:
        half = blas.dtrsv(self.lower, right, lower=True)
        return blas.dtrsv(self.lower, half, lower=True, trans=1)

    def probes(self, directions: np.ndarray) -> np.ndarray:
        """For standard normal columns: a matrix P with PPᵀ about the inverse of `gram`."""
        scale = directions.shape[1] ** -0.5
        return blas.dtrsm(scale, self.lower, directions, lower=True, trans_a=True)
