"""The three forms of a table (array, sparse matrix, DataFrame) and the limits on its size."""

import math
from collections.abc import Mapping
from functools import lru_cache
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

Table: TypeAlias = Any  # a float array, a CSR array or a DataFrame
Matrix: TypeAlias = Any  # a float array or a CSR array

MAX_ROWS = 20_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 1_000_000_000


def as_table(X: Any, role: str = "table") -> Table:
    """Return X as a float array, a CSR array or a DataFrame, or say why it is not a table."""
    if not isinstance(X, pd.DataFrame) and not sparse.issparse(X):
        if hasattr(X, "to_pandas"):
            X = X.to_pandas()
        elif isinstance(X, str | PathLike | Mapping):
            raise ValueError(
                f"The {role} must be an array, a sparse matrix or a DataFrame, not a "
                f"{type(X).__name__}. Load it first, such as with pandas."
            )
        else:
            X = np.array(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
    _check_shape(X, role)
    if isinstance(X, pd.DataFrame):
        names = pd.Index(column_names(X))
        if names.has_duplicates:
            repeated = names[names.duplicated()][0]
            raise ValueError(f"The {role} has two columns named {repeated!r}; rename one.")
        return X
    if X.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: split the {role} into real columns.")
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64)
        if not X.has_canonical_format:
            X = X.copy()
            X.sum_duplicates()
        return X
    if X.dtype.kind in "biuf":
        return X.astype(np.float64, copy=False)
    frame = pd.DataFrame(X).infer_objects()
    numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    return frame.to_numpy(np.float64) if numeric else frame


def has_names(table: Table) -> bool:
    """Whether the columns carry names, as opposed to pandas' default positions."""
    return isinstance(table, pd.DataFrame) and not table.columns.equals(
        pd.RangeIndex(table.shape[1])
    )


def column_names(table: Table) -> list[str]:
    """The user's column names, or x0, x1, ... where there are none."""
    if has_names(table):
        return [str(name) for name in table.columns]
    return [f"x{position}" for position in range(table.shape[1])]


def take_rows(table: Table, rows: np.ndarray | slice) -> Table:
    return table.iloc[rows] if isinstance(table, pd.DataFrame) else table[rows]


@lru_cache(maxsize=8)
def sample_rows(rows: int, most: int) -> np.ndarray:
    """The sorted positions of at most `most` rows, the same on every call."""
    sample = np.sort(np.random.default_rng(0).choice(rows, min(rows, most), replace=False))
    sample.flags.writeable = False
    return sample


def take_columns(table: Table, positions: np.ndarray) -> Table:
    if np.array_equal(positions, np.arange(table.shape[1])):
        return table
    return table.iloc[:, positions] if isinstance(table, pd.DataFrame) else table[:, positions]


def dense(matrix: Matrix) -> np.ndarray:
    if not sparse.issparse(matrix):
        return matrix
    if math.prod(matrix.shape) > MAX_CELLS:
        raise ValueError(
            f"A sparse matrix of shape {matrix.shape} is too large to make dense; the limit is "
            f"{MAX_CELLS:,} cells. Use an estimator that takes sparse input."
        )
    return matrix.toarray()


def _check_shape(X: Any, role: str) -> None:
    if X.ndim != 2:
        raise ValueError(
            f"The {role} must have rows and columns, but its shape is {X.shape}. Reshape your "
            "data with reshape(-1, 1) for one column or reshape(1, -1) for one row."
        )
    rows, columns = X.shape
    if rows == 0 or columns == 0:
        raise ValueError(
            f"The {role} is empty: it has 0 {'sample' if rows == 0 else 'feature'}(s) "
            f"(shape={X.shape}) while a minimum of 1 is required."
        )
    cells = X.nnz if sparse.issparse(X) else rows * columns
    for count, limit, unit, remedy in (
        (rows, MAX_ROWS, "rows", "Split it, or take a sample."),
        (columns, MAX_COLUMNS, "columns", "Select or hash the columns first."),
        (cells, MAX_CELLS, "stored cells", "Take fewer rows, or pass a sparse matrix."),
    ):
        if count > limit:
            raise ValueError(f"The {role} has {count:,} {unit}; the limit is {limit:,}. {remedy}")
