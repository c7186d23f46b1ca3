"""Reading Parquet files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from polysieve.encoding.cells import as_text
from polysieve.tabular.csv_writer import text_column
from polysieve.tabular.options import check_size
from polysieve.tabular.table import Table


def read_parquet(path: Path) -> Table:
    with pyarrow.parquet.ParquetFile(path) as source:
        check_size(path, source.metadata.num_rows, source.metadata.num_columns)
        stored = source.read()
    named = [
        part
        for name, cells in zip(stored.column_names, stored.columns, strict=True)
        for part in _plain_columns(name, cells)
    ]
    check_size(path, len(stored), len(named))
    names, columns = [name for name, _ in named], [cells for _, cells in named]
    return Table(path, names, columns, _locate, partial(_write_rows, stored))


def _locate(row: int) -> str:
    return f"row {row + 1}"


def _write_rows(stored: pa.Table, target: Path, keep: np.ndarray) -> None:
    pyarrow.parquet.write_table(stored.filter(pa.array(keep)), target)


def _is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def _plain_columns(name: str, cells: pa.ChunkedArray) -> Iterator[tuple[str, pa.ChunkedArray]]:
    """Numbers stay numbers, an embedding becomes one column per coordinate, the rest is text."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        yield from _plain_columns(name, cells.cast(kind.value_type))
    elif _is_number(kind):
        yield name, cells
    elif width := _vector_width(cells):
        for coordinate in range(width):
            yield f"{name}[{coordinate}]", pc.list_element(cells, coordinate)
    else:
        try:
            yield name, as_text(cells)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # raw bytes, structs, lists
            yield name, text_column(["" if v is None else str(v) for v in cells.to_pylist()])


def _vector_width(cells: pa.ChunkedArray) -> int:
    if not hasattr(cells.type, "value_type") or not _is_number(cells.type.value_type):
        return 0
    lengths = pc.min_max(pc.list_value_length(cells)).as_py()
    return (lengths["min"] or 0) if lengths["min"] == lengths["max"] else 0
