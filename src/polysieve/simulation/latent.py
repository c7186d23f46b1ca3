"""Coordinates in which every column of a table looks standard normal.

Attacks move points in these coordinates, and decoding gives rows of the table's own kind: the
cube stays the cube, integers stay integers, zeros stay common, and text takes known values.
"""

from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

Table: TypeAlias = np.ndarray | pd.DataFrame

# A numeric column with no more values than this is a code or a flag, and takes no others.
MOST_LEVELS = 10


class Column:
    """The normal scores of one column, and the way back."""

    def __init__(self, values: pd.Series) -> None:
        self.dtype = values.dtype
        counts = values.value_counts(dropna=False)
        numeric = pd.api.types.is_numeric_dtype(values) and not values.isna().any()
        if numeric:
            counts = counts.sort_index()
        self.levels = counts.index
        self.closed = not numeric or len(counts) <= MOST_LEVELS
        self.mass = counts.to_numpy() / len(values)
        self.upper = np.cumsum(self.mass)
        self.scores = ndtri(self.upper - self.mass / 2)
        if not self.closed:
            self.values = self.levels.to_numpy(dtype=float)
            self.spread = float(values.std())
            exact = (n for n in range(7) if np.array_equal(self.values.round(n), self.values))
            self.decimals = next(exact, None)

    def encode(self, values: pd.Series) -> np.ndarray:
        """The score at the middle of each value's share of the column."""
        if self.closed:
            return self.scores[self.levels.get_indexer(values)]
        numbers = values.to_numpy(dtype=float)
        excess = numbers - np.clip(numbers, self.values[0], self.values[-1])
        return np.interp(numbers, self.values, self.scores) + excess / self.spread

    def scatter(self, values: pd.Series, rng: np.random.Generator) -> np.ndarray:
        """A random score within each known value's share, so that ties spread out normally."""
        level = self.levels.get_indexer(values)
        return ndtri(self.upper[level] - self.mass[level] * rng.uniform(1e-6, 1 - 1e-6, len(level)))

    def decode(self, scores: np.ndarray) -> pd.Series:
        level = np.searchsorted(self.upper[:-1], ndtr(scores))
        if self.closed:
            return pd.Series(self.levels[level], dtype=self.dtype)
        excess = scores - np.clip(scores, self.scores[0], self.scores[-1])
        numbers = np.interp(scores, self.scores, self.values) + excess * self.spread
        # A repeated value, such as the zero of a sparse column, keeps its whole share.
        repeated = (self.mass[level] > 1.5 * self.mass.min()) & (np.abs(excess) < 3)
        numbers = np.where(repeated, self.values[level], numbers)
        if self.values[0] >= 0:
            numbers = np.where(numbers < self.values[0], self.values[0], numbers)
        if self.decimals is not None:
            numbers = numbers.round(self.decimals)
        return pd.Series(numbers).astype(self.dtype)


class Latent:
    """The normal scores of a whole table."""

    def __init__(self, X: Table) -> None:
        self.names = X.columns if isinstance(X, pd.DataFrame) else None
        self.columns = [Column(values) for values in _columns(X)]

    def encode(self, X: Table) -> np.ndarray:
        pairs = zip(self.columns, _columns(X), strict=True)
        return np.column_stack([column.encode(values) for column, values in pairs])

    def scatter(self, X: Table, rng: np.random.Generator) -> np.ndarray:
        pairs = zip(self.columns, _columns(X), strict=True)
        return np.column_stack([column.scatter(values, rng) for column, values in pairs])

    def decode(self, Z: np.ndarray) -> Table:
        values = [column.decode(z) for column, z in zip(self.columns, Z.T, strict=True)]
        if self.names is None:
            return np.column_stack(values)
        return pd.concat(values, axis=1).set_axis(self.names, axis=1)


def take(X: Table, rows: np.ndarray) -> Table:
    """Rows by position. A DataFrame gets a new index, since the old one would tell their origin."""
    return X.iloc[rows].reset_index(drop=True) if isinstance(X, pd.DataFrame) else X[rows]


def stack(first: Table, second: Table) -> Table:
    if isinstance(first, pd.DataFrame):
        return pd.concat([first, second], ignore_index=True)
    return np.vstack([first, second])


def _columns(X: Table) -> list[pd.Series]:
    return [values for _, values in pd.DataFrame(X).items()]
