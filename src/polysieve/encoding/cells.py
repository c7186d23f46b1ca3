"""A table before its cells have a meaning. A file and a DataFrame both take this form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.spelling import shorten


@dataclass
class Cells:
    """Named columns of text, numbers or times. A dictionary column holds declared categories."""

    source: str  # a file's path, or "The input"
    names: Sequence[str]
    columns: Sequence[pa.ChunkedArray]
    locate: Callable[[int], str]  # where a row is, in the user's terms: "line 12"
    from_file: bool = False
    separator: str | None = None
    decimal: str | None = None  # the decimal mark, if the user named it
    missing: Sequence[str] = ()  # the user's own marks for a gap
    # What the columns have shown so far of how this table writes its numbers.
    evidence: dict[str, str | None] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, frame: pd.DataFrame, names: Sequence[str], role: str) -> Self:
        columns = [arrow_column(column) for _, column in frame.items()]
        return cls(f"The {role}", names, columns, lambda row: f"row {frame.index[row]}")

    def __len__(self) -> int:
        return len(self.columns[0])

    def cell(self, row: int, column: int) -> str:
        """The start of a message about one cell."""
        value = shorten(str(self.columns[column][row].as_py()))
        return f"{self.source}, {self.locate(row)}, column {self.names[column]!r}: {value!r}"

    def advice(self, for_command: str, for_python: str) -> str:
        return for_command if self.from_file else for_python


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    text = cells.cast(pa.string())
    return pc.fill_null(text, "") if text.null_count else text


def holds_text(cells: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.not_equal(as_text(cells), "")).as_py())


def distinct_text(cells: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Each row's position among the column's different values, and those values as text."""
    if not pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_encode()
    coded = cells.combine_chunks()
    values = as_text(coded.dictionary)
    if not coded.null_count:
        return coded.indices.to_numpy(), values
    codes = pc.fill_null(coded.indices.cast(pa.int32()), len(values)).to_numpy()
    return codes, pa.concat_arrays([values, pa.array([""])])


def arrow_column(column: pd.Series) -> pa.ChunkedArray:
    """A pandas column as numbers, times, declared categories or, failing those, text."""
    kind = column.dtype.kind
    if kind == "c":
        raise ValueError(f"Complex data not supported: split column {column.name!r} in two.")
    if isinstance(column.dtype, pd.SparseDtype):
        return arrow_column(column.sparse.to_dense())
    if isinstance(column.dtype, pd.PeriodDtype):
        return arrow_column(column.dt.to_timestamp())
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, names = column.cat.codes.to_numpy(), column.cat.categories.astype(str).tolist()
        array = pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0), pa.array(names, pa.string())
        )
    elif kind in "fm":
        numbers = column.dt.total_seconds() if kind == "m" else column
        array = pa.array(numbers.to_numpy(np.float64, na_value=np.nan), from_pandas=True)
    elif kind in "biuM":
        array = pa.array(column)
    else:
        array = _text(column)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _text(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    if pd.api.types.infer_dtype(column) in ("string", "empty"):
        return pa.array(column, from_pandas=True).cast(pa.string())
    try:
        codes, values = pd.factorize(column.astype(object))
    except TypeError:
        raise ValueError(
            f"Column {column.name!r} holds lists or other containers. Each cell must be a "
            "string or a number: spread them over columns."
        ) from None
    return pa.array([*map(str, values)], pa.string()).take(pa.array(codes, mask=codes < 0))
