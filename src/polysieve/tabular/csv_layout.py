"""How a CSV file is laid out: its compression, its separator and its header."""

import bz2
import csv
import gzip
import lzma
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

from polysieve.tabular.file_table import HEADER_SEARCH_ROWS, find_header, title_notes
from polysieve.tabular.options import check_size

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SEPARATORS = "\t;,|"
_LONGEST_CELL = 1 << 30


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _OPENERS


def _open(path: Path, encoding: str) -> IO[str]:
    return _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding=encoding, newline="")


@dataclass(frozen=True)
class CsvLayout:
    path: Path
    encoding: str
    byte_order_mark: bool
    separator: str
    spaced: bool  # "a, b, c": the space belongs to the separator
    header: list[str]
    header_lines: int

    @property
    def written_separator(self) -> str:
        """Decimal commas need their semicolons; any other file opens best with commas."""
        return ";" if self.separator == ";" else ","

    @contextmanager
    def body(self) -> Iterator[IO[str]]:
        """The text below the header."""
        with _open(self.path, self.encoding) as text:
            for _ in range(self.header_lines):
                text.readline()
            yield text

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header that is not blank, with the line on which it starts."""
        with self.body() as text:
            reader = csv.reader(
                text, delimiter=self.separator, skipinitialspace=self.spaced, strict=True
            )
            line = self.header_lines + 1
            try:
                for cells in reader:
                    if any(map(str.strip, cells)):
                        yield line, cells
                    line = self.header_lines + reader.line_num + 1
            except csv.Error:
                raise ValueError(
                    f"{self.path}, line {line}: a quotation mark opens a cell and does not close "
                    'it. Put the whole cell in quotes, and write each quote inside it as "".'
                ) from None

    def locate(self, row: int) -> str:
        return f"line {next(islice(self.records(), row, None))[0]}"


def find_layout(
    path: Path, encoding: str, expected: Collection[str]
) -> tuple[CsvLayout, list[str]]:
    """Take the separator that shows the expected names, then the most rows of one width."""
    csv.field_size_limit(_LONGEST_CELL)
    with _open(path, encoding) as text:
        head = list(islice(text, HEADER_SEARCH_ROWS))
    byte_order_mark = bool(head) and head[0].startswith("\ufeff")
    if byte_order_mark:
        head[0] = head[0][1:]
    if not any(map(str.strip, head)):
        raise ValueError(f"{path}: the file is empty. Export the table again.")
    if "\0" in head[0]:
        raise UnicodeError
    candidates = []
    for separator in [s for s in _SEPARATORS if any(s in line for line in head)] or [","]:
        reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
        rows, ends = zip(*((cells, reader.line_num) for cells in reader), strict=True)
        position, matches = find_header(rows, expected)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        score = (matches, max(widths.values(), default=0))
        candidates.append((score, separator, rows[:position], (0, *ends)[position : position + 2]))
    _, separator, above, (start, end) = max(candidates, key=lambda candidate: candidate[0])
    header = next(csv.reader(head[start:end], delimiter=separator))
    spaced = len(header) > 1 and all(name[:1] == " " != name[-1:] for name in header[1:])
    header = next(csv.reader(head[start:end], delimiter=separator, skipinitialspace=spaced))
    check_size(path, 0, len(header))
    layout = CsvLayout(path, encoding, byte_order_mark, separator, spaced, header, end)
    return layout, title_notes(path, above)
