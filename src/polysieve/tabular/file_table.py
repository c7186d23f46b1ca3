"""A user's table as it was written, whatever its format, and where its header is."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polysieve.encoding.cells import Cells
from polysieve.encoding.spelling import column_key, listing
from polysieve.tabular.fingerprints import Fingerprint, fingerprint
from polysieve.tabular.options import DEFAULTS, ReadOptions

HEADER_SEARCH_ROWS = 60

Take = Callable[[np.ndarray], list[pa.ChunkedArray]]


class OnDisk(NamedTuple):
    """What a format can do straight from the file, without all its cells in memory."""

    take: Take | None = None
    write_rows: Callable[[Path, np.ndarray], None] | None = None


@dataclass
class FileTable:
    """Named columns of cells: text, or numbers where the format stores numbers."""

    path: Path
    names: list[str]
    columns: Sequence[pa.ChunkedArray]
    # Where a row is, in the user's terms: "line 12".
    locate: Callable[[int], str]
    # Writes the rows of a mask, with every cell as it was, in the table's own format.
    write_rows: Callable[[Path, np.ndarray], None]
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    on_disk: OnDisk | None = None  # only where the file is quick to read again
    read_again: Callable[[], "FileTable"] | None = None  # likewise
    take_shelved: Take | None = None  # set by `shelve`
    rows: int = field(init=False)

    def __post_init__(self) -> None:
        self.rows = len(self.columns[0]) if self.columns else 0

    def __len__(self) -> int:
        return self.rows

    def column(self, name: str) -> pa.ChunkedArray:
        return self.columns[self.names.index(name)]

    @cached_property
    def fingerprint(self) -> Fingerprint:
        return fingerprint(self.columns)

    def take(self, rows: np.ndarray) -> list[pa.ChunkedArray]:
        """The cells of these rows."""
        if not len(rows):
            return [pa.chunked_array([], pa.string()) for _ in self.names]
        return (
            self.take_shelved(rows) if self.take_shelved else [c.take(rows) for c in self.columns]
        )

    def cell(self, row: int, column: int) -> str:
        """The start of a message about one cell."""
        return self.cells().cell(row, column)

    def cells(self, options: ReadOptions = DEFAULTS) -> Cells:
        """The table in the form that the typing rules take."""
        return Cells(
            str(self.path),
            self.names,
            self.columns,
            self.locate,
            from_file=True,
            separator=self.separator,
            decimal=options.decimal,
            missing=options.missing,
        )


def filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> tuple[int, int]:
    """The header's position among the first rows, and how many expected names it holds.

    Titles and export details fill few cells. Of the rows that fill many, the header is the
    first with the most expected names.
    """
    keys = {column_key(name) for name in expected}
    counts = [filled(row) for row in rows]
    widest = max(counts)
    best, header = (False, -1, False), 0
    for position, row in enumerate(rows):
        matches, full = (
            len(keys.intersection(map(column_key, set(row)))),
            2 * counts[position] > widest,
        )
        if (rank := (full and matches > 0, matches, full)) > best:
            best, header = rank, position
        if full and matches == len(keys):
            break
    return header, best[1]


def title_notes(path: Path, above: Sequence[Sequence[str]]) -> list[str]:
    titles = [next(filter(str.strip, row)) for row in above if filled(row)]
    if not titles:
        return []
    return [f"{path}: skipped {len(titles)} title row(s) above the header: {listing(titles, 1)}."]
