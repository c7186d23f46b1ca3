"""Turn a typed table into numbers: quantities first, then gap and category indicators."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.encoding.categories import find_levels, frequent_levels
from polysieve.encoding.schema import Schema
from polysieve.encoding.table import Matrix, Table, dense, take_columns, take_rows


@dataclass(frozen=True)
class Layout:
    """What each of the reference's columns became. Integer fields are column positions."""

    names: np.ndarray
    named: np.ndarray
    unused: np.ndarray  # per column, the reason or ""
    numeric: np.ndarray
    gappy: np.ndarray  # indices into `numeric` of the columns with a gap indicator
    level_column: np.ndarray
    level: np.ndarray  # each column's commonest level comes first

    @classmethod
    def fit(cls, typed: Table, schema: Schema, named: bool) -> Self:
        columns = schema.columns
        numeric = np.flatnonzero([column.holds_numbers for column in columns])
        numbers = _floats(take_columns(typed, numeric))
        gappy = [] if sparse.issparse(numbers) else np.isnan(numbers).any(axis=0)
        levels = [
            [] if column.spellings is None else frequent_levels(typed.iloc[:, j])
            for j, column in enumerate(columns)
        ]
        return cls(
            names=np.array([column.name for column in columns], dtype=str),
            named=np.array(named),
            unused=np.array([column.unused for column in columns], dtype=str),
            numeric=numeric,
            gappy=np.flatnonzero(gappy),
            level_column=np.repeat(np.arange(len(columns)), [len(each) for each in levels]),
            level=np.array([level for each in levels for level in each], dtype=str),
        )

    @property
    def source(self) -> np.ndarray:
        """For each column of `read`'s matrix, the column that it came from."""
        return np.concatenate([self.numeric, self.numeric[self.gappy], self.level_column])

    @property
    def pooled(self) -> np.ndarray:
        """The columns of `read`'s matrix that mark a rare or unseen level."""
        first = np.flatnonzero(np.diff(self.level_column, prepend=-1))
        return len(self.numeric) + len(self.gappy) + first

    def read(self, typed: Table) -> Matrix:
        """A matrix with NaN for gaps.

        A column's commonest level is all zeros, and its place is taken by one indicator for
        every rare or unseen level.
        """
        return self.reader(typed)(slice(None))

    def reader(self, typed: Table) -> Callable[[np.ndarray | slice], Matrix]:
        """`read` for any rows of the table, with the levels looked up once."""
        quantities, indicators = len(self.numeric), len(self.numeric) + len(self.gappy)
        numbers, categories = take_columns(typed, self.numeric), []
        for column, start in zip(np.unique(self.level_column), self.pooled, strict=True):
            cells = typed.iloc[:, column]
            found = find_levels(cells, self.level[self.level_column == column])
            categories.append((cells.array.codes, found, start))

        def read(rows: np.ndarray | slice) -> Matrix:
            part = _floats(take_rows(numbers, rows))
            if len(self.source) == quantities:
                return part
            matrix = np.zeros((part.shape[0], len(self.source)), order="F")
            matrix[:, :quantities] = dense(part)
            matrix[:, quantities:indicators] = np.isnan(matrix[:, self.gappy])
            for codes, found, start in categories:
                level = found.take(codes[rows])
                matrix[np.arange(len(level)), start + np.maximum(level, 0)] = level != 0
            return matrix

        return read


def _floats(numbers: Table) -> Matrix:
    return numbers.to_numpy(np.float64) if isinstance(numbers, pd.DataFrame) else numbers
