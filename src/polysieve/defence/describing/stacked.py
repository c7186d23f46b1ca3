"""Chosen rows of several typed tables, one below the other, in a form that is quick to count."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.encoding.table import Matrix, Table


class Levels(NamedTuple):
    """A column that is not a quantity."""

    codes: np.ndarray  # per row, an index into `values`
    values: list[Any]  # the first is None, and stands for a gap
    unused: bool


@dataclass(frozen=True)
class Stacked:
    """Columns are in the order of their names, so nothing depends on their order in a file."""

    numeric: list[str]
    numbers: Matrix
    levels: dict[str, Levels]

    @classmethod
    def of(
        cls, parts: Sequence[tuple[Table, np.ndarray]], names: list[str], unused: Collection[str]
    ) -> Self:
        """`parts` pairs each table with the positions of its chosen rows."""
        order = sorted(range(len(names)), key=names.__getitem__)
        frames = [table for table, _ in parts if isinstance(table, pd.DataFrame)]
        kinds = [list(frame.dtypes) for frame in frames]
        floats = [
            j for j in order if names[j] not in unused and all(k[j] == np.float64 for k in kinds)
        ]
        blocks = [_numbers(table, rows, floats) for table, rows in parts]
        if any(map(sparse.issparse, blocks)):
            numbers = sparse.vstack([sparse.csr_array(block) for block in blocks], "csr")
        else:
            numbers = np.vstack(blocks)
        levels = {}
        for j in sorted(set(order).difference(floats), key=names.__getitem__):
            columns = [column_of(table, names[j], j).array.take(rows) for table, rows in parts]
            declared = all(isinstance(kind[j], pd.CategoricalDtype) for kind in kinds)
            levels[names[j]] = Levels(*_code(columns), names[j] in unused or not declared)
        return cls([names[j] for j in floats], numbers, levels)


def column_of(table: Table, name: str, position: int) -> pd.Series:
    if isinstance(table, pd.DataFrame):
        return table[name] if name in table.columns else table.iloc[:, position]
    if sparse.issparse(table):
        return pd.Series(table[:, [position]].toarray().ravel())
    return pd.Series(table[:, position], copy=False)


def spell(value: Any) -> str:
    """A cell in full. A number reads back as the same number, and has no separators."""
    if isinstance(value, float | np.floating):
        return repr(float(value) + 0.0).removesuffix(".0")
    return str(value)


def _numbers(table: Table, rows: np.ndarray, columns: list[int]) -> Matrix:
    if isinstance(table, pd.DataFrame):
        # Indexing both axes at once would first copy the whole columns.
        return table.take(rows).take(columns, axis=1).to_numpy(np.float64)
    return table[rows][:, columns]


def _code(columns: list[Any]) -> tuple[np.ndarray, list[Any]]:
    """Cells that are spelled alike share a code, whatever their type."""
    known: dict[str, tuple[int, Any]] = {"": (0, None)}
    parts = []
    for column in columns:
        codes, values = pd.factorize(column)
        found = [known.setdefault(spell(v), (len(known), v))[0] for v in values.tolist()]
        parts.append(np.array([*found, 0])[codes])
    return np.concatenate(parts), [value for _, value in known.values()]
