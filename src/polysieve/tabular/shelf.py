"""Let go of a large file's cells while the filter works, and read them again when asked for."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import pyarrow as pa

from polysieve.encoding.spelling import find_names
from polysieve.tabular.file_table import FileTable

LEAST_CELLS = 2_000_000


def shelve(table: FileTable, held: Collection[str]) -> None:
    """Leave only the `held` columns in memory, if the table is large and quick to read again."""
    if not (table.read_again and table.on_disk) or len(table) * len(table.names) < LEAST_CELLS:
        return
    columns = {j: table.columns[j] for j in find_names(table.names, held, table.path).values()}
    shelf = table.columns = _Shelf(table.read_again, len(table.names), columns)
    table.take_shelved = table.on_disk.take or shelf.take
    table.write_rows = table.on_disk.write_rows or shelf.write_rows
    pa.default_memory_pool().release_unused()


class _Shelf(Sequence[pa.ChunkedArray]):
    def __init__(
        self, read: Callable[[], FileTable], width: int, held: dict[int, pa.ChunkedArray]
    ) -> None:
        self._read, self._width, self._held = read, width, held
        self._reading = Lock()
        self._table: FileTable | None = None

    def __len__(self) -> int:
        return self._width

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, int) and position in self._held:
            return self._held[position]
        return self._whole().columns[position]

    def take(self, rows: np.ndarray) -> list[pa.ChunkedArray]:
        """A few rows are no reason to keep the rest."""
        with self._reading:
            table = self._table or self._read()
        return table.take(rows)

    def write_rows(self, target: Path, keep: np.ndarray) -> None:
        self._whole().write_rows(target, keep)

    def _whole(self) -> FileTable:
        with self._reading:
            self._table = self._table or self._read()
        return self._table
