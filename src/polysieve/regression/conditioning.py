"""The regression's matrix in coordinates where single precision is enough to guide a search."""

import numpy as np
from scipy.linalg import lapack

from polysieve.polynomials.rows import STORED_ENTRIES, MappedRows, Rows, StoredRows
from polysieve.polynomials.whitening import whiten
from polysieve.regression.cholesky import Cholesky


class Conditioned:
    """`rows` has full rank, `guide` approximates it, and `norms` are its rows' sizes, mean 1."""

    def __init__(self, original: Rows) -> None:
        self.rows, self.transform = original, None
        with np.errstate(all="ignore"):
            self.guide = single_precision(original)
            self.gram = self.guide.gram()
            self.factor = _factor_if_well_conditioned(self.gram)
        if self.factor is None:
            self.transform = whiten(original).transform
            self.rows = MappedRows(original, self.transform)
            if self.rows.rows * self.rows.size <= STORED_ENTRIES:
                self.rows = StoredRows(self.rows.take(slice(None)))
            self.guide = single_precision(self.rows)
            self.gram = np.eye(self.rows.size) * self.rows.rows

        inverse_squares = (1 / np.diag(self.gram)).astype(np.float32)
        squares = [np.square(block) @ inverse_squares for _, block in self.guide.blocks()]
        norms = np.sqrt(np.concatenate(squares))
        self.norms = np.maximum(norms / (norms.mean() or 1), 1e-6)

    def least_squares(self, y: np.ndarray) -> np.ndarray:
        moments = self.rows.moments(y)
        return self.factor.solve(moments) if self.factor else moments / self.rows.rows

    def original_coef(self, coef: np.ndarray) -> np.ndarray:
        return coef if self.transform is None else self.transform @ coef


def single_precision(rows: Rows) -> Rows:
    """A stored single-precision copy, or `rows` itself where a copy would be large."""
    if rows.rows * rows.size > 2 * STORED_ENTRIES:
        return rows
    matrix = np.empty((rows.rows, rows.size), np.float32)
    for part, block in rows.blocks():
        matrix[part] = block
    return StoredRows(matrix)


def _factor_if_well_conditioned(gram: np.ndarray) -> Cholesky | None:
    norm = np.sqrt(np.diag(gram))
    if not ((norm > 1e-6) & (norm < 1e10)).all():
        return None
    factor = Cholesky(gram.copy())
    # With unit columns this estimates the least eigenvalue, from below.
    least = lapack.dpocon(factor.upper / norm, 1.0)[0]
    return factor if factor.ridge < 1e-9 and least > 1e-4 else None
