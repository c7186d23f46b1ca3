"""Reading Parquet files."""

import json
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from polysieve.encoding.cells import as_text
from polysieve.tabular.csv_writer import text_column
from polysieve.tabular.file_table import FileTable, OnDisk
from polysieve.tabular.options import check_size

# Marks the column in which a written file keeps the numbers of a pandas range index.
_ROW_NUMBERS = b"polysieve.row_numbers"
_PANDAS_INDEX = "__index_level_0__"


def read_parquet(path: Path, expected: Collection[str]) -> FileTable:
    """A column that is `expected` under its own name is not spread over several."""
    with pyarrow.parquet.ParquetFile(path) as source:
        check_size(path, source.metadata.num_rows, source.metadata.num_columns)
        stored = source.read()
    named = [
        part
        for name, cells in zip(stored.column_names, stored.columns, strict=True)
        if name.encode() != (stored.schema.metadata or {}).get(_ROW_NUMBERS)
        for part in _plain_columns(name, cells, name not in expected)
    ]
    check_size(path, len(stored), len(named))
    names, columns = [name for name, _ in named], [cells for _, cells in named]
    return FileTable(path, names, columns, _locate, partial(_write_rows, stored), on_disk=OnDisk())


def _locate(row: int) -> str:
    return f"row {row + 1}"


def _write_rows(stored: pa.Table, target: Path, keep: np.ndarray) -> None:
    stored = stored if keep.all() else _with_row_numbers(stored)
    kept = [_filtered(column, keep) for column in stored.columns]
    pyarrow.parquet.write_table(pa.Table.from_arrays(kept, schema=stored.schema), target)


def _filtered(column: pa.ChunkedArray, keep: np.ndarray) -> pa.ChunkedArray:
    try:
        return column.filter(pa.array(keep))
    except pa.ArrowNotImplementedError:  # Arrow cannot filter views, but it slices anything
        runs = np.flatnonzero(np.diff(keep, prepend=False, append=False)).reshape(-1, 2)
        parts = [chunk for start, stop in runs for chunk in column[start:stop].chunks]
        return pa.chunked_array(parts, column.type)


def _with_row_numbers(stored: pa.Table) -> pa.Table:
    """pandas stores an evenly spaced index as its two ends, which fit no subset of the rows."""
    pandas = stored.schema.pandas_metadata or {}
    index = next(iter(pandas.get("index_columns", [])), None)
    if not isinstance(index, dict) or (index["start"], index["step"], index["name"]) == (
        0,
        1,
        None,
    ):
        return stored
    numbers = np.arange(index["start"], index["stop"], index["step"])
    if len(numbers) != len(stored):
        return stored
    field = index["name"]
    field = field if isinstance(field, str) and field not in stored.column_names else _PANDAS_INDEX
    entry = {"name": index["name"], "field_name": field, "metadata": None}
    pandas["columns"].append(entry | {"pandas_type": "int64", "numpy_type": "int64"})
    pandas["index_columns"] = [field]
    metadata = stored.schema.metadata | {b"pandas": json.dumps(pandas), _ROW_NUMBERS: field}
    return stored.append_column(field, pa.array(numbers)).replace_schema_metadata(metadata)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _plain_columns(
    name: str, cells: pa.ChunkedArray, spread: bool
) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """Numbers stay numbers, an embedding becomes one column per coordinate, the rest is text."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        yield from _plain_columns(name, cells.cast(kind.value_type), spread)
    elif spread and isinstance(kind, pa.BaseExtensionType):  # such as a tensor of fixed shape
        stored = pa.chunked_array([chunk.storage for chunk in cells.chunks], kind.storage_type)
        yield from _plain_columns(name, stored, spread)
    elif _is_number(kind):
        yield name, cells
    elif spread and (width := _vector_width(cells)):
        cells = pc.if_else(pc.equal(pc.list_value_length(cells), 0), None, cells)
        for coordinate in range(width):
            yield f"{name}[{coordinate}]", pc.list_element(cells, coordinate)
    else:
        try:
            yield name, as_text(cells)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # raw bytes, structs, lists
            yield name, text_column(["" if v is None else str(v) for v in cells.to_pylist()])


def _vector_width(cells: pa.ChunkedArray) -> int:
    """The length of lists of numbers, if all have the same. An empty list is a gap."""
    if not hasattr(cells.type, "value_type") or not _is_number(cells.type.value_type):
        return 0
    lengths = set(pc.list_value_length(cells).unique().to_pylist()) - {0, None}
    return lengths.pop() if len(lengths) == 1 else 0
