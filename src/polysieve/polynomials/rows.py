"""Tall matrices, used only through products and blocks of rows so that they need not be stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from scipy.sparse.linalg import LinearOperator

from polysieve.polynomials.threads import Result, map_blocks

STORED_ENTRIES = 2**25


def row_slices(rows: int, width: int, least: int = 1024) -> list[slice]:
    """Blocks that stay in cache, yet are tall enough to keep a matrix product efficient."""
    count = ceil(rows / max(2**18 // max(width, 1), least))
    if count == 1:
        return [slice(0, rows)]
    # An even number of equal blocks keeps two threads equally busy.
    step = ceil(rows / (count + count % 2)) if count else 1
    return [slice(start, start + step) for start in range(0, rows, step)]


class Rows(ABC):
    """A matrix A of shape (rows, size)."""

    rows: int
    size: int

    @abstractmethod
    def take(self, index: slice | np.ndarray) -> np.ndarray:
        """A[index]. The caller must not change a slice."""

    @abstractmethod
    def values(self, coef: np.ndarray) -> np.ndarray:
        """A @ coef."""

    @abstractmethod
    def moments(self, weight: np.ndarray) -> np.ndarray:
        """weight @ A."""

    def map_blocks(self, work: Callable[[slice, np.ndarray], Result]) -> Iterator[Result]:
        """The work's result on each block's place and rows, in order."""
        # Computing a block takes many calls, and threads take turns between calls.
        parts = row_slices(self.rows, self.size // 4)
        return map_blocks(lambda part: work(part, self.take(part)), parts)

    def copied(self, precision: type = np.float64) -> "StoredRows":
        matrix: np.ndarray = np.empty((self.rows, self.size), precision)
        list(self.map_blocks(matrix.__setitem__))
        return StoredRows(matrix)

    def gathered(self, index: np.ndarray) -> "StoredRows":
        """A[index], as a new matrix."""
        parts = row_slices(len(index), self.size)
        if len(parts) <= 1:
            return StoredRows(self.take(index))
        matrix = np.empty((len(index), self.size), self.take(index[:1]).dtype)
        list(map_blocks(lambda part: matrix.__setitem__(part, self.take(index[part])), parts))
        return StoredRows(matrix)

    def for_many_grams(self) -> "Rows":
        """The same matrix, multiplied out if it is a product that fits in memory."""
        return self

    def squares(self, weight: np.ndarray | None = None) -> np.ndarray:
        """Each row's sum of squares, with one weight for each column."""

        def of_block(_: slice, block: np.ndarray) -> np.ndarray:
            return np.square(block) @ (np.ones_like(block[0]) if weight is None else weight)

        return np.concatenate(list(self.map_blocks(of_block)))

    def gram(self, weight: np.ndarray | None = None) -> np.ndarray:
        """Aᵀ diag(weight) A, for non-negative weights."""

        def of_block(part: slice) -> np.ndarray:
            block = self.take(part)
            if weight is not None:
                block = block * np.sqrt(weight[part, None], dtype=block.dtype)
            return product(block.T, block)

        return _total(map_blocks(of_block, _gram_slices(self.rows, self.size)))

    def mean_gram_operator(self) -> LinearOperator:
        """AᵀA / rows, at two passes a product and without the matrix."""
        return LinearOperator(
            (self.size,) * 2, lambda coef: self.moments(self.values(coef)) / self.rows, dtype=float
        )

    def gram_of(self, index: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """`gram` of some of the rows, with one weight for each of those."""

        def of_block(part: slice) -> np.ndarray:
            block = self.take(index[part])
            block *= np.sqrt(weight[part, None], dtype=block.dtype)
            return block.T @ block

        return _total(map_blocks(of_block, _gram_slices(len(index) or 1, self.size)))


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """`left @ right`, but other threads may run meanwhile even if the result is small."""
    # `dot` would copy an array with gaps.
    return left.dot(right) if left.flags.forc and right.flags.forc else left @ right


def _gram_slices(rows: int, width: int) -> list[slice]:
    """Each block's Gram matrix must be stored and added, so blocks are tall, yet at least two."""
    usual = 2**20 // max(width, 1)
    tall = min(max(usual, 4 * width), 4 * usual, rows - 1)
    return row_slices(rows, width, max(tall, 1024))


def _total(shares: Iterator[np.ndarray]) -> np.ndarray:
    total = next(shares).astype(float, copy=False)
    for share in shares:
        total += share
    return total


class StoredRows(Rows):
    """A matrix in memory; products run in its own precision."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix
        self.rows, self.size = matrix.shape
        # A product with a vector is so quick that only large parts are worth a thread.
        self._parts = row_slices(self.rows, self.size // 8)

    def take(self, index: slice | np.ndarray) -> np.ndarray:
        if isinstance(index, slice) or not self.matrix.flags.c_contiguous:
            return self.matrix[index]
        return self.matrix.take(index, axis=0)

    def values(self, coef: np.ndarray) -> np.ndarray:
        coef = coef.astype(self.matrix.dtype, copy=False)
        if len(self._parts) == 1:
            return self.matrix @ coef
        return np.concatenate(list(map_blocks(lambda part: self.matrix[part] @ coef, self._parts)))

    def moments(self, weight: np.ndarray) -> np.ndarray:
        weight = weight.astype(self.matrix.dtype, copy=False)
        if len(self._parts) == 1:
            return weight @ self.matrix
        return _total(
            map_blocks(lambda part: product(weight[part], self.matrix[part]), self._parts)
        )


class ScaledRows(Rows):
    """diag(scale) @ A."""

    def __init__(self, inner: Rows, scale: np.ndarray) -> None:
        self.inner, self.scale = inner, scale
        self.rows, self.size = inner.rows, inner.size

    def take(self, index: slice | np.ndarray) -> np.ndarray:
        return self.inner.take(index) * self.scale[index, None]

    def values(self, coef: np.ndarray) -> np.ndarray:
        return self.inner.values(coef) * self.scale

    def moments(self, weight: np.ndarray) -> np.ndarray:
        return self.inner.moments(weight * self.scale)


class MappedRows(Rows):
    """A @ transform."""

    def __init__(self, inner: Rows, transform: np.ndarray | LinearOperator) -> None:
        self.inner, self.transform = inner, transform
        self.rows, self.size = inner.rows, transform.shape[1]

    def take(self, index: slice | np.ndarray) -> np.ndarray:
        return self.inner.take(index) @ self.transform

    def values(self, coef: np.ndarray) -> np.ndarray:
        return self.inner.values(self.transform @ coef)

    def moments(self, weight: np.ndarray) -> np.ndarray:
        return self.inner.moments(weight) @ self.transform

    def for_many_grams(self) -> Rows:
        return self.copied() if self.rows * self.size <= STORED_ENTRIES else self
