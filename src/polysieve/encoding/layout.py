"""Turn a table's cells into numbers: quantities first, then gap and category indicators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.encoding.cells import read_cells, read_numbers
from polysieve.encoding.kinds import IDENTIFIER, Kind, column_kind
from polysieve.encoding.table import (
    Matrix,
    Table,
    column_names,
    dense,
    has_names,
    select_named,
    take_columns,
)

# Unnamed columns beyond this many are a block of measurements, with no identifier among them.
_MAX_INSPECTED = 128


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
    def fit(cls, reference: Table, id_column: str | None, ignore: Sequence[str]) -> Self:
        names = column_names(reference)
        if isinstance(reference, pd.DataFrame) or len(names) <= _MAX_INSPECTED:
            frame = pd.DataFrame(dense(reference), copy=False)
            kinds = [column_kind(names[j], column) for j, (_, column) in enumerate(frame.items())]
        else:
            kinds = [Kind()] * len(names)
        named = dict.fromkeys(ignore, "left out on request") | {id_column: IDENTIFIER}
        kinds = [
            Kind(unused=named[n]) if n in named else k for n, k in zip(names, kinds, strict=True)
        ]
        numeric = np.flatnonzero([kind == Kind() for kind in kinds])
        numbers, _ = _numbers(take_columns(reference, numeric))
        gappy = [] if sparse.issparse(numbers) else np.isnan(numbers).any(axis=0)
        return cls(
            names=np.array(names, dtype=str),
            named=np.array(has_names(reference)),
            unused=np.array([kind.unused for kind in kinds], dtype=str),
            numeric=numeric,
            gappy=np.flatnonzero(gappy),
            level_column=np.repeat(np.arange(len(names)), [len(kind.levels) for kind in kinds]),
            level=np.array([level for kind in kinds for level in kind.levels], dtype=str),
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

    def align(self, table: Table) -> Table:
        """The table's columns in the reference's order. Unused ones may be absent."""
        if self.named and has_names(table):
            absent = np.setdiff1d(self.names[self.unused != ""], column_names(table))
            if len(absent):
                table = table.reindex(columns=[*table.columns, *absent.tolist()])
            return select_named(table, self.names.tolist(), "input", "reference")
        if table.shape[1] != len(self.names):
            raise ValueError(
                f"The input has {table.shape[1]} columns and the reference has "
                f"{len(self.names)}. Give both the same feature columns."
            )
        return table

    def read(self, table: Table) -> tuple[Matrix, np.ndarray]:
        """An aligned table as a matrix with NaN for gaps, and per row a column with a stray word.

        The second is -1 where there is none. A column's commonest level is all zeros, and its
        place is taken by one indicator for every rare or unseen level.
        """
        numbers, stray = _numbers(take_columns(table, self.numeric))
        stray[stray >= 0] = self.numeric[stray[stray >= 0]]
        if len(self.source) == len(self.numeric):
            return numbers, stray
        matrix = np.zeros((table.shape[0], len(self.source)), order="F")
        start = len(self.numeric) + len(self.gappy)
        matrix[:, : len(self.numeric)] = dense(numbers)
        matrix[:, len(self.numeric) : start] = np.isnan(matrix[:, self.gappy])
        frame = pd.DataFrame(dense(table), copy=False)
        for column in np.unique(self.level_column):
            levels = pd.Index(self.level[self.level_column == column], dtype=object)
            cells = read_cells(frame.iloc[:, column])
            found = levels.get_indexer(pd.Index(cells.levels, dtype=object))[cells.codes]
            matrix[np.arange(len(found)), start + np.maximum(found, 0)] = found != 0
            start += len(levels)
        return matrix, stray


def _numbers(table: Table) -> tuple[Matrix, np.ndarray]:
    stray = np.full(table.shape[0], -1)
    if not isinstance(table, pd.DataFrame):
        return table, stray
    if all(dtype.kind in "biuf" for dtype in table.dtypes):
        return table.to_numpy(np.float64, na_value=np.nan), stray
    numbers = np.empty(table.shape, order="F")
    for j, (_, column) in enumerate(table.items()):
        numbers[:, j], words = read_numbers(column)
        stray[words] = j
    return numbers, stray
