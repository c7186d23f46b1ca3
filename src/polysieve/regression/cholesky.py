"""Normal equations that may be singular to working precision."""

import numpy as np
from scipy.linalg import blas, lapack

_TINY = np.finfo(float).tiny


class Cholesky:
    """Factors `gram`, after adding to it the least relative ridge that makes it definite."""

    def __init__(self, gram: np.ndarray) -> None:
        diagonal = np.einsum("ii->i", gram)  # a view that can be written to
        self._scale = diagonal + (1e-8 * diagonal.sum() / len(gram) + _TINY)
        for self.ridge in (1e-14, 1e-12, 1e-9, 1e-6, 1e-3):
            diagonal += self.ridge * self._scale
            self.lower, failed = lapack.dpotrf(gram.T, lower=True, clean=False)
            if not failed:
                return
        raise np.linalg.LinAlgError("the normal equations are not positive semidefinite")

    def least_pivot(self) -> float:
        return float((self.lower.diagonal() ** 2 / self._scale).min())

    def solve(self, right: np.ndarray) -> np.ndarray:
        half = blas.dtrsv(self.lower, right, lower=True)
        return blas.dtrsv(self.lower, half, lower=True, trans=1)
