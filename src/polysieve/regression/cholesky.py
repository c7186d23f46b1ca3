"""Normal equations that may be singular to working precision."""

import numpy as np
from scipy.linalg import blas


class Cholesky:
    """Factors `gram`, in place, after the least relative ridge that makes it definite."""

    def __init__(self, gram: np.ndarray) -> None:
        diagonal = np.diag(gram) + 1e-8 * np.diag(gram).mean() + np.finfo(float).tiny
        for self.ridge in (1e-14, 1e-12, 1e-9, 1e-6, 1e-3):
            gram.flat[:: len(gram) + 1] += self.ridge * diagonal
            try:
                self.upper = np.linalg.cholesky(gram.T).T
                self.least_pivot = float(np.min(np.diag(self.upper) ** 2 / diagonal))
                return
            except np.linalg.LinAlgError:
                continue
        raise np.linalg.LinAlgError("the normal equations are not positive semidefinite")

    def solve(self, right: np.ndarray) -> np.ndarray:
        return blas.dtrsv(self.upper, blas.dtrsv(self.upper, right, trans=1))
