"""Inner products between rows, for linear forms that are fitted without the row they score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from polysieve.encoding.table import Matrix

_DAMPED = 48  # leading directions of the reference; they hold its topics, and most of its spread


@dataclass(frozen=True)
class Similarity:
    """Cosines between rows, once rare columns are raised and the usual directions damped."""

    X: Matrix
    scale: np.ndarray  # per column
    centre: np.ndarray
    damping: np.ndarray  # columns by directions; the part of a product that is taken away
    cosine: bool = True

    @classmethod
    def of(cls, X: Matrix, usual: np.ndarray, rng: np.random.Generator) -> Self:
        """Brings the leading directions of the `usual` rows down to the least among them."""
        scale = np.ones(X.shape[1], dtype=np.float32)
        if sparse.issparse(X):
            energy = X.multiply(X).sum(axis=0)
            scale = (energy + energy.mean() + 1e-12) ** -0.5
        sample = X[usual] * scale
        centre = sample.mean(axis=0)
        rank = min(_DAMPED, max(sample.shape[0] // 4, 1), sample.shape[1] // 2)
        # Starting from the side of the rows makes the result independent of the columns' order.
        rows = rng.standard_normal((sample.shape[0], rank), dtype=np.float32)
        for _ in range(3):
            columns = sample.T @ (rows - rows.mean(axis=0))
            energy, turn = _spectrum(columns)
            columns = columns @ (turn / np.sqrt(energy))
            rows = sample @ columns - centre @ columns
        energy, turn = _spectrum(rows)
        damping = columns @ (turn * np.sqrt(1 - energy[0] / energy))
        return cls(X, scale, centre, damping)

    def within(self, columns: np.ndarray) -> Self:
        """Plain inner products in the marked columns."""
        return type(self)(
            self.X, self.scale * columns, self.centre * columns, self.damping[:, :0], cosine=False
        )

    def form(self, weights: np.ndarray) -> np.ndarray:
        """For each column of weights over the rows, the coefficients of a linear form."""
        weights = (weights / self.length).astype(np.float32)
        total = self.scale[:, None] * (self.X.T @ weights)
        total -= np.outer(self.centre, weights.sum(axis=0))
        return total - self.damping @ (self.damping.T @ total)

    def values(self, form: np.ndarray) -> np.ndarray:
        return (self.X @ (self.scale[:, None] * form) - self.centre @ form) / self.length

    def to_others(self, weights: np.ndarray) -> np.ndarray:
        """For each row, the weighted sum of its similarities to all other rows."""
        return self.values(self.form(weights)) - weights * (self._squares / self.length**2)

    @cached_property
    def length(self) -> np.ndarray:
        return np.sqrt(self._squares) if self.cosine else np.ones_like(self._squares)

    @cached_property
    def _squares(self) -> np.ndarray:
        X, centre = self.X * self.scale, self.centre
        squares = row_norms(X, squared=True) - 2 * (X @ centre) + centre @ centre
        damped = ((X @ self.damping - centre @ self.damping) ** 2).sum(axis=1)
        return np.maximum(squares - damped, 1e-12)[:, None]


def _spectrum(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Squared singular values, rising and kept above rounding noise, and their vectors."""
    energy, turn = np.linalg.eigh(matrix.T @ matrix)
    return np.maximum(energy, 1e-5 * energy[-1] + 1e-20), turn
