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


def shelved(table: FileTable, label: str | None) -> FileTable:
    """The same table with only its labels in memory, if it is large and quick to read again."""
    if table.read_again is None or len(table) * len(table.names) < LEAST_CELLS:
        return table
    positions = find_names(table.names, [label] if label else [], table.path).values()
    shelf = _Shelf(table.read_again, len(table.names), {j: table.columns[j] for j in positions})
    return _ShelvedTable(**vars(table) | {"columns": shelf, "write_rows": shelf.write_rows})


class _ShelvedTable(FileTable):
    columns: "_Shelf"

    def take(self, rows: np.ndarray) -> list[pa.ChunkedArray]:
        if self.columns.table or self.read_rows is None:
            return super().take(rows)
        if not len(rows):
            return [pa.chunked_array([], pa.string()) for _ in self.names]
        return self.read_rows(rows)


class _Shelf(Sequence[pa.ChunkedArray]):
    def __init__(
        self, read: Callable[[], FileTable], width: int, held: dict[int, pa.ChunkedArray]
    ) -> None:
        self._read, self._width, self._held = read, width, held
        self._reading = Lock()
        self.table: FileTable | None = None

    def _whole(self) -> FileTable:
        with self._reading:
            self.table = self.table or self._read()
        return self.table

    def __len__(self) -> int:
        return self._width

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, int) and position in self._held:
            return self._held[position]
        return self._whole().columns[position]

    def write_rows(self, target: Path, keep: np.ndarray) -> None:
        self._whole().write_rows(target, keep)
