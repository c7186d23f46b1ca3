"""The regression's matrix in coordinates where single precision is enough to guide a search."""

import numpy as np
from scipy.linalg import lapack

from polysieve.polynomials.rows import STORED_ENTRIES, MappedRows, Rows
from polysieve.polynomials.whitening import whiten
from polysieve.regression.cholesky import Cholesky

# Least eigenvalues, with unit columns. Above the first, a row's norm shows its leverage; above
# the second, single precision resolves the Gram matrix; above the third, it resolves the rows.
_NEARLY_ORTHOGONAL = 0.02
_GRAM_RESOLVED = 1e-4
_ROWS_RESOLVED = 1e-10


class Conditioned:
    """`rows` has full rank, `guide` approximates it, and `norms` are its rows' sizes, mean 1."""

    def __init__(self, original: Rows) -> None:
        self.rows, self.transform = original, None
        with np.errstate(all="ignore"):
            self.guide = single_precision(original)
            self.gram = self.guide.gram()
        self.factor, least = _factor(self.gram)
        if least < _NEARLY_ORTHOGONAL:
            self._whiten(original, least)

        inverse_squares = (1 / self.gram.diagonal()).astype(np.float32)
        squares = self.guide.map_blocks(lambda _, block: np.square(block) @ inverse_squares)
        norms = np.sqrt(np.concatenate(list(squares)))
        self.norms = np.maximum(norms / (norms.mean() or 1), 1e-6)

    def solve_gram(self, moments: np.ndarray) -> np.ndarray:
        return self.factor.solve(moments) if self.factor else moments / self.rows.rows

    def original_coef(self, coef: np.ndarray) -> np.ndarray:
        return coef if self.transform is None else self.transform @ coef

    def _whiten(self, original: Rows, least: float) -> None:
        rows = original.rows
        if self.factor and least > _GRAM_RESOLVED:
            transform = np.sqrt(rows) * np.tril(lapack.dtrtri(self.factor.lower, lower=True)[0]).T
        else:
            whitening = whiten(original)
            transform = whitening.transform
            stretch = np.square(transform * whitening.scale[:, None]).sum()
            least = 1 / stretch if self.factor else 0
        self.transform, self.rows = transform, MappedRows(original, transform)
        if least > _ROWS_RESOLVED and self.guide is not original:
            self.guide = single_precision(MappedRows(self.guide, transform.astype(np.float32)))
        else:
            self.rows = self.rows.for_many_grams()
            self.guide = single_precision(self.rows)
        self.factor, self.gram = None, np.eye(self.rows.size) * rows


def single_precision(rows: Rows) -> Rows:
    """A stored single-precision copy, or `rows` itself where a copy would be large."""
    return rows if rows.rows * rows.size > 2 * STORED_ENTRIES else rows.copied(np.float32)


def _factor(gram: np.ndarray) -> tuple[Cholesky | None, float]:
    """With an estimate of the least eigenvalue; none if a column is out of single range."""
    norm = np.sqrt(gram.diagonal())
    if not ((norm > 1e-6) & (norm < 1e10)).all():
        return None, 0
    factor = Cholesky(gram.copy())
    least = lapack.dpocon(factor.lower / norm[:, None], 1.0, uplo="L")[0]
    return factor, least if factor.ridge < 1e-9 else 0
