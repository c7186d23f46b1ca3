"""Coordinates in which every column of a table looks standard normal.

Attacks move points in these coordinates, and decoding gives rows of the table's own kind: the
cube stays the cube, integers stay integers, zeros stay common, and text takes known values.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from polysieve.simulation.rows import Table

# A numeric column with no more values than this is a code or a flag, and takes no others.
MOST_LEVELS = 10
# Within this many standard deviations past a repeated extreme value, a column stays on it.
PULL_OF_EXTREMES = 3


class Column:
    """The normal scores of one column of numbers, and the way back."""

    def __init__(self, values: np.ndarray, closed: bool) -> None:
        self.levels, self.counts = np.unique(values, return_counts=True)
        self.closed = closed or len(self.levels) <= MOST_LEVELS
        self.mass = self.counts / len(values)
        self.upper = np.cumsum(self.counts) / len(values)
        self.scores = ndtri(self.upper - self.mass / 2)
        self.spread = float(values.std()) or 1.0
        exact = (n for n in range(7) if np.array_equal(self.levels.round(n), self.levels))
        self.decimals = next(exact, None)

    def encode(self, values: np.ndarray) -> np.ndarray:
        """The score at the middle of each value's share of the column."""
        excess = values - np.clip(values, self.levels[0], self.levels[-1])
        return np.interp(values, self.levels, self.scores) + excess / self.spread

    def scatter(self, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random score within each known value's share, so that ties spread out normally."""
        level = np.searchsorted(self.levels, values)
        return ndtri(self.upper[level] - self.mass[level] * rng.uniform(1e-6, 1 - 1e-6, len(level)))

    def decode(self, scores: np.ndarray) -> np.ndarray:
        level = np.searchsorted(self.upper[:-1], ndtr(scores))
        if self.closed:
            return self.levels[level]
        excess = scores - np.clip(scores, self.scores[0], self.scores[-1])
        values = np.interp(scores, self.scores, self.levels) + excess * self.spread
        # A repeated value, such as the zero of a sparse column, keeps its whole share.
        repeated = (self.counts[level] > 1) & (np.abs(excess) < PULL_OF_EXTREMES)
        values = np.where(repeated, self.levels[level], values)
        if self.levels[0] >= 0:
            values = np.maximum(values, self.levels[0])
        return values if self.decimals is None else values.round(self.decimals)


class Latent:
    """The normal scores of a whole table. Text, and numbers with gaps, are ranked by frequency."""

    def __init__(self, X: Table) -> None:
        self.dtypes = None if isinstance(X, np.ndarray) else X.dtypes
        self.categories = {}
        if not isinstance(X, np.ndarray):
            self.categories = {
                position: values.value_counts(dropna=False).index
                for position, (_, values) in enumerate(X.items())
                if values.dtype.kind not in "iuf" or values.isna().any()
            }
        numbers = self._numbers(X)
        if not np.isfinite(numbers).all():
            raise ValueError("The clean sample holds NaN or infinity. Give finite features.")
        self.columns = [Column(v, j in self.categories) for j, v in enumerate(numbers)]

    def encode(self, X: Table) -> np.ndarray:
        pairs = zip(self.columns, self._numbers(X), strict=True)
        return np.column_stack([column.encode(values) for column, values in pairs])

    def scatter(self, X: Table, rng: np.random.Generator) -> np.ndarray:
        pairs = zip(self.columns, self._numbers(X), strict=True)
        return np.column_stack([column.scatter(values, rng) for column, values in pairs])

    def decode(self, Z: np.ndarray) -> Table:
        values = [column.decode(z) for column, z in zip(self.columns, Z.T, strict=True)]
        if self.dtypes is None:
            return np.column_stack(values)
        import pandas as pd

        for position, known in self.categories.items():
            values[position] = known[values[position].astype(int)]
        return pd.DataFrame(dict(zip(self.dtypes.index, values, strict=True))).astype(self.dtypes)

    def _numbers(self, X: Table) -> np.ndarray:
        """One row of numbers for each of the table's columns."""
        if isinstance(X, np.ndarray):
            return X.T.astype(float)
        return np.array(
            [
                self.categories[j].get_indexer(values) if j in self.categories else values
                for j, (_, values) in enumerate(X.items())
            ],
            dtype=float,
        )
