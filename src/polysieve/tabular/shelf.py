"""Let go of a large file's cells while the filter works, and read them again when asked for."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa

from polysieve.encoding.spelling import find_names
from polysieve.tabular.file_table import FileTable

LEAST_CELLS = 2_000_000


def shelve(table: FileTable, label: str | None) -> None:
    """Leave only the labels in memory, if the table is large and quick to read again."""
    if table.read_again is None or len(table) * len(table.names) < LEAST_CELLS:
        return
    positions = find_names(table.names, [label] if label else [], table.path).values()
    shelf = _Shelf(table.read_again, len(table.names), {j: table.columns[j] for j in positions})
    table.columns, table.write_rows, table.shelved = shelf, shelf.write_rows, True
    pa.default_memory_pool().release_unused()


class _Shelf(Sequence[pa.ChunkedArray]):
    def __init__(
        self, read: Callable[[], FileTable], width: int, held: dict[int, pa.ChunkedArray]
    ) -> None:
        self._read, self._width, self._held = read, width, held
        self._reading = Lock()
        self._table: FileTable | None = None

    def _whole(self) -> FileTable:
        with self._reading:
            self._table = self._table or self._read()
        return self._table

    def __len__(self) -> int:
        return self._width

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, int) and position in self._held:
            return self._held[position]
        return self._whole().columns[position]

    def write_rows(self, target: Path, keep: np.ndarray) -> None:
        self._whole().write_rows(target, keep)
