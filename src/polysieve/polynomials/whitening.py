"""Coordinates in which a matrix's columns are orthonormal, whatever its rank."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from polysieve.polynomials.rows import Rows

# Relative size of a direction that counts as rounding error.
_NULL = 1e-12
# A Gram matrix resolves squared sizes; below this one too few digits are left.
_GRAM_RESOLUTION = 1e-8


@dataclass(frozen=True, eq=False)
class Whitening:
    """A @ transform has identity second moments, and A @ null vanishes.

    `scale` is each column's root mean square; the columns of scale[:, None] * null have norm 1.
    """

    transform: np.ndarray
    null: np.ndarray
    scale: np.ndarray


def whiten(matrix: Rows) -> Whitening:
    gram = matrix.gram()
    norm = _normalise(gram)
    transform, null = _by_cholesky(gram, _GRAM_RESOLUTION)
    if null.size:
        probe = null / norm[:, None]
        leftover = sum(matrix.map_blocks(lambda _, block: np.square(block @ probe).sum(axis=0)))
        if np.max(leftover) > _NULL**2:
            transform, null = _by_qr(matrix, norm)
    scale = norm / np.sqrt(matrix.rows)
    transform /= scale[:, None]
    return Whitening(transform, null / scale[:, None], scale)


def independent_columns(gram: np.ndarray, tolerance: float = _GRAM_RESOLUTION) -> np.ndarray:
    """A mask of the earliest columns that explain all but `tolerance` of each other's square."""
    gram = gram.astype(float)
    _normalise(gram)
    relations = np.linalg.qr(_by_cholesky(gram, tolerance)[1])[0]
    independent = np.ones(len(gram), dtype=bool)
    # Each relation costs the last column that takes part in it.
    for column in reversed(range(len(gram))):
        part = relations[column]
        if (square := part @ part) > 100 * tolerance:
            independent[column] = False
            relations = relations - np.outer(relations @ part, part / square)
    return independent


def _normalise(gram: np.ndarray) -> np.ndarray:
    """Scales the columns to norm 1, in place, and returns the norms that they had."""
    norm = np.sqrt(np.diag(gram))
    norm[norm == 0] = 1
    gram /= norm
    gram /= norm[:, None]
    return norm


def _by_cholesky(gram: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Right when the directions that it cannot resolve are exact dependencies."""
    size = len(gram)
    factor, pivots, rank, _ = lapack.dpstrf(gram.T, tol=tolerance, overwrite_a=True)
    kept, dropped = pivots[:rank] - 1, pivots[rank:] - 1
    transform, null = np.zeros((size, rank)), np.zeros((size, size - rank))
    if rank:
        transform[kept] = np.triu(lapack.dtrtri(factor[:rank, :rank], overwrite_c=True)[0])
        null -= transform @ factor[:rank, rank:]
    null[dropped, np.arange(size - rank)] = 1
    return transform, null / np.linalg.norm(null, axis=0)


def _by_qr(matrix: Rows, norm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    triangle = np.empty((0, matrix.size))
    step = max(8 * matrix.size, 4096)
    for start in range(0, matrix.rows, step):
        block = matrix.take(slice(start, start + step)) / norm
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    _, singular, directions = np.linalg.svd(triangle)
    rank = np.count_nonzero(singular > _NULL)
    return directions[:rank].T / singular[:rank], directions[rank:].T
