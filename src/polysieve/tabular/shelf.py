"""Let go of a large file's text while the filter works, and read it again when it is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from polysieve.tabular.table import FileTable

LEAST_CELLS = 2_000_000


def shelved(table: FileTable) -> FileTable:
    """The same table without its cells in memory, if it is large and quick to read again."""
    if table.read_again is None or len(table) * len(table.names) < LEAST_CELLS:
        return table
    shelf = _Shelf(table.read_again, len(table.names))
    return replace(table, columns=shelf, write_rows=shelf.write_rows)


class _Shelf(Sequence[pa.ChunkedArray]):
    def __init__(self, read: Callable[[], FileTable], width: int) -> None:
        self._read, self._width = read, width

    @cached_property
    def _table(self) -> FileTable:
        return self._read()

    def __len__(self) -> int:
        return self._width

    def __getitem__(self, position: Any) -> Any:
        return self._table.columns[position]

    def write_rows(self, target: Path, keep: np.ndarray) -> None:
        self._table.write_rows(target, keep)
