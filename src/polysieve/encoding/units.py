"""Take the units out of each column, robustly and without overflow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from polysieve.encoding.table import Matrix

# Far beyond any real value, yet its square is finite.
_FAR = 1e100


@dataclass(frozen=True)
class Units:
    """Each column's median, and the median distance from it of the values that differ."""

    center: np.ndarray
    unit: np.ndarray
    varied: np.ndarray  # the share of the reference's rows that differ from the median

    @classmethod
    def fit(cls, matrix: Matrix) -> Self:
        center, unit, varied = np.zeros((3, matrix.shape[1]))
        for j, (values, mostly_zero) in enumerate(_columns(matrix)):
            values = values[np.isfinite(values)]
            if len(values) and not mostly_zero:
                center[j] = _lower_median(values)
            with np.errstate(over="ignore"):
                distance = np.abs(values[values != center[j]] - center[j])
            # Rounding noise in a constant is no variation.
            distance = distance[distance > 1e-14 * abs(center[j])]
            varied[j] = len(distance) / matrix.shape[0]
            unit[j] = _lower_median(distance) if len(distance) else abs(center[j]) or 1.0
        return cls(center, np.minimum(unit, np.finfo(float).max), varied)

    def pooled(self, rows: int) -> Self:
        """With one unit for all rarely filled columns of about the same size.

        A unit taken from a handful of values fits those values better than it fits fresh ones.
        """
        filled = (self.varied > 0) & (self.varied < 0.5) & (self.center == 0)
        if not filled.any():
            return self
        usual = _lower_median(self.unit[filled])
        alike = np.abs(np.log10(self.unit) - np.log10(usual)) < 2
        rare = (self.varied * rows < 50) & (self.center == 0) & (alike | (self.varied == 0))
        return replace(self, unit=np.where(rare, usual, self.unit))

    def apply(self, matrix: Matrix, cap: float = _FAR) -> Matrix:
        """Signed distances from the median, in units. A gap takes the median's place."""
        with np.errstate(over="ignore"):
            if sparse.issparse(matrix):
                # Only columns that are mostly filled have a median other than zero.
                ones = sparse.csr_array(np.ones((matrix.shape[0], 1)))
                scaled = matrix - ones @ sparse.csr_array(self.center[None])
                values = scaled.data
                values /= self.unit[scaled.indices]
            else:
                scaled = values = matrix - self.center
                values /= self.unit
        np.clip(values, -cap, cap, out=values)
        values[np.isnan(values)] = 0
        return scaled


def _columns(matrix: Matrix) -> Iterator[tuple[np.ndarray, bool]]:
    """Each column's values, and whether they omit a majority of zeros."""
    if not sparse.issparse(matrix):
        yield from ((column, False) for column in np.ascontiguousarray(matrix.T))
        return
    matrix = matrix.tocsc()
    for start, stop in pairwise(matrix.indptr):
        stored = matrix.data[start:stop]
        zeros = matrix.shape[0] - len(stored)
        mostly_zero = zeros > len(stored)
        yield (stored if mostly_zero else np.concatenate([stored, np.zeros(zeros)])), mostly_zero


def _lower_median(values: np.ndarray) -> float:
    """A value that occurs, so that equality with it is exact."""
    return np.sort(values)[(len(values) - 1) // 2]
