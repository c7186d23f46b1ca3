"""Reading CSV and its relatives, plain or compressed."""

import bz2
import codecs
import csv
import gzip
import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polysieve.tabular.csv_writer import holds_any, write_csv
from polysieve.tabular.options import check_size
from polysieve.tabular.table import HEADER_SEARCH_ROWS, FileTable, filled, find_header, title_notes

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SEPARATORS = "\t;,|"
_BLOCK_BYTES = 1 << 22
_BATCH_CELLS = 1 << 20
_LONGEST_CELL = 1 << 30
_OPEN_QUOTE = r'"(?:[^"\r\n]|"")*'
_QUOTED = _OPEN_QUOTE + '"'


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() in _OPENERS


def _open(path: Path, mode: str, **options: str) -> IO[Any]:
    return _OPENERS.get(path.suffix.lower(), open)(path, mode, **options)


@dataclass(frozen=True)
class _Layout:
    path: Path
    encoding: str
    separator: str
    spaced: bool  # "a, b, c": the space belongs to the separator
    header: list[str]
    header_lines: int

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header that is not blank, with the line on which it starts."""
        with _open(self.path, "rt", encoding=self.encoding, newline="") as text:
            reader = csv.reader(
                islice(text, self.header_lines, None),
                delimiter=self.separator,
                skipinitialspace=self.spaced,
                strict=True,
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


def read_delimited(path: Path, expected: Collection[str], encoding: str) -> FileTable:
    csv.field_size_limit(_LONGEST_CELL)
    with _open(path, "rt", encoding=encoding, newline="") as text:
        head = list(islice(text, HEADER_SEARCH_ROWS))
    byte_order_mark = bool(head) and head[0].startswith("\ufeff")
    if byte_order_mark:
        head[0] = head[0][1:]
    if not any(map(str.strip, head)):
        raise ValueError(f"{path}: the file is empty. Export the table again.")
    if "\0" in head[0]:
        raise UnicodeError
    layout, notes = _find_layout(path, encoding, head, expected)
    columns, half_quoted = _regular_columns(layout) or (_checked_columns(layout), {})
    write_rows = partial(_write_rows, layout, columns, half_quoted, byte_order_mark)
    return FileTable(
        path, layout.header, columns, layout.locate, write_rows, layout.separator, notes
    )


def _write_rows(
    layout: _Layout,
    columns: list[pa.ChunkedArray],
    half_quoted: dict[int, pa.Array],
    byte_order_mark: bool,
    target: Path,
    keep: np.ndarray,
) -> None:
    # Decimal commas need their semicolons; any other file opens best with commas.
    separator = ";" if layout.separator == ";" else ","
    verbatim = {position: _writable(cells, separator) for position, cells in half_quoted.items()}
    write_csv(
        target, layout.header, columns, separator, layout.encoding, byte_order_mark, keep, verbatim
    )


def _writable(half_quoted: pa.Array, separator: str) -> pa.Array:
    """As written, unless the new separator stands outside the quotes."""
    exposed = pc.match_substring_regex(
        half_quoted, f'^{_QUOTED}[^"].*{separator}|^{_QUOTED}{separator}'
    )
    wrapped = pc.binary_join_element_wise(
        '"', pc.replace_substring(half_quoted, '"', '""'), '"', ""
    )
    return pc.if_else(exposed, wrapped, half_quoted)


def _find_layout(
    path: Path, encoding: str, head: list[str], expected: Collection[str]
) -> tuple[_Layout, list[str]]:
    """Take the separator that shows the expected names, then the most rows of one width."""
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
    return _Layout(path, encoding, separator, spaced, header, end), title_notes(path, above)


def _regular_columns(layout: _Layout) -> tuple[list[pa.ChunkedArray], dict[int, pa.Array]] | None:
    """Arrow's parser, many times faster, for files with one full row on every line.

    Also gives, by column, the cells such as `"big" box` whose quotes any parser takes away.
    """
    quotes, odd_quotes = _survey(layout)
    if layout.spaced:
        return None
    names = [str(position) for position in range(len(layout.header))]
    try:
        with _open(layout.path, "rb") as source:
            table = pyarrow.csv.read_csv(
                source,
                pyarrow.csv.ReadOptions(
                    use_threads=False,  # threads would read ahead, and hold the file twice over
                    column_names=names,
                    skip_rows=layout.header_lines,
                    encoding=codecs.lookup(layout.encoding).name,
                    block_size=_BLOCK_BYTES,
                ),
                pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=quotes),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )
    except pa.ArrowInvalid:
        return None
    # Arrow lets a stray quote swallow the lines that follow it.
    if quotes and any(holds_any(column, "\r\n") for column in table.columns):
        return None
    half_quoted = _half_quoted(layout, len(table)) if odd_quotes else {}
    if half_quoted is None:
        return None
    blank = np.arange(len(table))
    for column in table.columns:
        cells = column if len(blank) == len(table) else column.take(blank)
        blank = blank[pc.equal(pc.utf8_trim_whitespace(cells), "").to_numpy()]
        if not len(blank):
            return table.columns, half_quoted
    rows = np.delete(np.arange(len(table)), blank)
    return table.take(rows).columns, {j: cells.take(rows) for j, cells in half_quoted.items()}


def _survey(layout: _Layout) -> tuple[bool, bool]:
    """Check the size and the encoding. Says whether the rows hold quotes, and any that are odd.

    A quote is odd if text follows it at the end of a cell, or if the file ends before it closes.
    """
    mark = f"[{layout.separator}]"
    sound = rf'(?:{_QUOTED}|[^"{layout.separator}\r\n][^{layout.separator}\r\n]*|){mark}'
    odd = rf'(?:^|[\r\n])(?:{sound})*{_OPEN_QUOTE}(?:"[^"{layout.separator}\r\n]|$)'
    lines, quotes, odd_quotes = 0, False, False
    with _open(layout.path, "rt", encoding=layout.encoding, newline="") as text:
        for _ in range(layout.header_lines):
            text.readline()
        while block := text.read(_BLOCK_BYTES // 16) + text.readline():
            lines += block.count("\n") or block.count("\r")
            check_size(layout.path, lines, len(layout.header))
            if '"' in block:
                quotes = True
                odd_quotes = odd_quotes or pc.match_substring_regex(block, odd).as_py()
    return quotes, odd_quotes


def _half_quoted(layout: _Layout, rows: int) -> dict[int, pa.Array] | None:
    """Null where a cell is quoted whole or not at all. None if a quote is never closed."""
    rest = f"[^{layout.separator}]*"
    cell = re.compile(rf'[{layout.separator}]({_QUOTED}(?!"){rest}|{rest})')
    found: dict[int, list[str | None]] = defaultdict(lambda: [None] * rows)
    with _open(layout.path, "rt", encoding=layout.encoding) as text:
        lines = filter(
            None, (line.rstrip("\n") for line in islice(text, layout.header_lines, None))
        )
        for row, line in enumerate(lines):
            for position, written in enumerate(
                cell.findall(layout.separator + line) if '"' in line else ()
            ):
                if re.fullmatch(_OPEN_QUOTE, written):
                    return None
                if written[:1] == '"' and not re.fullmatch(_QUOTED, written):
                    found[position][row] = written
    return {position: pa.array(cells, pa.string()) for position, cells in found.items()}


def _checked_columns(layout: _Layout) -> list[pa.ChunkedArray]:
    """Row by row, so that a fault can be named with its line."""
    width = len(layout.header)
    named = max((i + 1 for i, name in enumerate(layout.header) if name.strip()), default=0)

    def full_row(line: int, cells: list[str]) -> list[str]:
        if len(cells) == width:
            return cells
        if len(cells) >= named and not filled(cells[width:]):
            return (cells + [""] * width)[:width]
        remedy = (
            f"Put quotes round any cell that holds a {layout.separator!r}, or name every column."
            if len(cells) > width
            else "Complete the row (empty cells are fine) or delete it."
        )
        raise ValueError(
            f"{layout.path}, line {line}: {len(cells)} cell(s), but the header on line "
            f"{layout.header_lines} has {width}. {remedy}"
        )

    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    rows = (full_row(*record) for record in layout.records())
    while batch := list(islice(rows, max(_BATCH_CELLS // width, 1000))):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]
