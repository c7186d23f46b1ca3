"""Arrow's parser, many times faster than Python's, for CSV files whose rows are all complete.

The text is cut into blocks of whole rows, which threads parse side by side.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polysieve.tabular.batches import map_batches
from polysieve.tabular.csv_layout import CsvLayout, is_compressed
from polysieve.tabular.csv_writer import QUOTED_MARKS, csv_lines, holds_any
from polysieve.tabular.options import check_size

_OPEN_QUOTE = r'"(?:[^"\r\n]|"")*'
QUOTED = _OPEN_QUOTE + '"'
# Wide tables pay for each column of each block, and so get larger ones.
_LEAST_BLOCK, _BLOCK_PER_COLUMN, _LARGEST_BLOCK = 1 << 20, 1 << 14, 1 << 23
# A stray quote, as in 5" nail, must not make one block of the whole file.
_MOST_LINES_IN_A_CELL = 1_000
# A larger file is counted first, so that one past the limit is refused before it fills the memory.
_UNCOUNTED_BYTES, _USUAL_COMPRESSION = 1 << 28, 8


class Parsed(NamedTuple):
    columns: list[pa.ChunkedArray]
    # By column, the cells such as `"big" box` whose quotes any parser takes away; null elsewhere.
    half_quoted: dict[int, pa.Array]
    blocks: "BlockIndex"


class _Block(NamedTuple):
    table: pa.Table
    filled: np.ndarray  # marks the rows that are not blank
    odd_quotes: bool  # whether text follows a closing quote, or a quote stays open
    line_breaks: bool  # whether a cell holds one
    plain: bool = False  # whether its lines are just what we would write for its rows

    @property
    def rows(self) -> pa.Table:
        return self.table if self.filled.all() else self.table.filter(self.filled)


def parse_blocks(layout: CsvLayout) -> Parsed | None:
    """None if the file must be read row by row. Either way, its size and encoding are checked."""
    size = layout.path.stat().st_size * (_USUAL_COMPRESSION if is_compressed(layout.path) else 1)
    if size > _UNCOUNTED_BYTES:
        deque(_texts(layout, []), maxlen=0)
    places: list[int] = []
    texts = _texts(layout, places)
    try:
        blocks = [] if layout.spaced else list(map_batches(partial(_parse, layout), texts))
    except pa.ArrowInvalid:
        blocks = []
    deque(texts, maxlen=0)
    if not blocks:
        return None
    half_quoted: dict[int, pa.Array] | None = {}
    filled = np.concatenate([block.filled for block in blocks])
    if any(block.odd_quotes for block in blocks):
        # Arrow lets a stray quote swallow the lines that follow it.
        broken = any(block.line_breaks for block in blocks)
        half_quoted = None if broken else _half_quoted(layout, len(filled))
    if half_quoted is None:
        return None
    counts = [np.count_nonzero(block.filled) for block in blocks]
    return Parsed(
        pa.concat_tables(block.rows for block in blocks).columns,
        {position: cells.filter(filled) for position, cells in half_quoted.items()},
        BlockIndex(layout, places, [block.plain for block in blocks], np.cumsum([0, *counts])),
    )


class BlockIndex(NamedTuple):
    """Where the blocks of a parsed file lie, so that each can be read again by itself."""

    layout: CsvLayout
    places: list[int]  # for `seek`
    plain: list[bool]
    starts: np.ndarray  # each block's first row, and then the number of rows

    def take(self, rows: np.ndarray) -> list[pa.ChunkedArray]:
        wanted, order = np.unique(rows, return_inverse=True)
        homes = self.starts.searchsorted(wanted, "right") - 1

        def of_block(number: int) -> pa.Table:
            text, some = self._text(number), wanted[homes == number] - self.starts[number]
            if not self.plain[number]:
                return _parse(self.layout, text).rows.take(some)
            lines = _split(text).take(some).to_pylist()
            return _parse(self.layout, pa.py_buffer("\n".join(["", *lines, ""]).encode())).table

        return pa.concat_tables(map_batches(of_block, np.unique(homes))).take(order).columns

    def lines(self, number: int, keep: np.ndarray) -> pa.Array:
        """The block's rows among those in `keep`, as `csv_lines` gives them."""
        text, keep = self._text(number), keep[self.starts[number] : self.starts[number + 1]]
        if self.plain[number]:
            return _split(text).filter(keep)
        columns = _parse(self.layout, text).rows.columns
        return csv_lines(columns, self.layout.written_separator).filter(keep)

    def _text(self, number: int) -> pa.Buffer:
        with self.layout.body() as text:
            text.seek(self.places[number])
            return _next_text(text, len(self.layout.header))


def _split(text: pa.Buffer) -> pa.Array:
    """The lines of a plain block."""
    return pc.split_pattern(text.to_pybytes(), "\n").values[1:-1].view(pa.string())


def _texts(layout: CsvLayout, places: list[int]) -> Iterator[pa.Buffer]:
    """Each block's text. Adds to `places` where it starts."""
    lines, width = 0, len(layout.header)
    with layout.body() as text:
        while True:
            places.append(text.tell())
            content = np.frombuffer(block := _next_text(text, width), np.uint8)[1:]
            if not len(content):
                return
            lines += int(np.count_nonzero(content == 10) or np.count_nonzero(content == 13))
            check_size(layout.path, lines, width)
            yield block


def _next_text(text: IO[str], width: int) -> pa.Buffer:
    """In UTF-8. It starts with an empty line, or Arrow would strip a U+FEFF there."""
    size = min(max(_LEAST_BLOCK, _BLOCK_PER_COLUMN * width), _LARGEST_BLOCK)
    parts = ["\n", text.read(size), text.readline()]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and parts[-1] and len(parts) < _MOST_LINES_IN_A_CELL:
        parts.append(text.readline())
        quotes += parts[-1].count('"')
    return pa.scalar("".join(parts)).as_buffer()


def _parse(layout: CsvLayout, text: pa.Buffer) -> _Block:
    names = [str(position) for position in range(len(layout.header))]
    content = text.to_pybytes()
    quotes = b'"' in content
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(use_threads=False, column_names=names, block_size=text.size + 1),
        pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=quotes),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    filled = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        filled |= pc.not_equal(pc.utf8_trim_whitespace(column), "").to_numpy()
        if filled.all():
            break
    if not quotes:
        # No cell needs quotes, the separator and line ends stay, and no line is blank.
        marks = set(QUOTED_MARKS) - {layout.separator, "\n"}
        foreign = any(mark.encode() in content for mark in marks)
        lines = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")) - 1
        plain = layout.written_separator == layout.separator and not foreign
        plain &= content.endswith(b"\n") and lines == np.count_nonzero(filled)
        return _Block(table, filled, odd_quotes=False, line_breaks=False, plain=plain)
    end = rf"{layout.separator}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{end}][^{end}]*|)'
    sound = pc.match_substring_regex(content, rf"^(?:{cell}[{end}])*{cell}$").as_py()
    line_breaks = any(holds_any(column, "\r\n") for column in table.columns)
    return _Block(table, filled, not sound, line_breaks)


def _half_quoted(layout: CsvLayout, rows: int) -> dict[int, pa.Array] | None:
    """Null where a cell is quoted whole or not at all. None if a quote is never closed."""
    rest = f"[^{layout.separator}]*"
    cell = re.compile(rf'[{layout.separator}]({QUOTED}(?!"){rest}|{rest})')
    found: dict[int, list[str | None]] = defaultdict(lambda: [None] * rows)
    with layout.body() as text:
        lines = filter(None, (line.rstrip("\r\n") for line in text))
        for row, line in enumerate(lines):
            for position, written in enumerate(
                cell.findall(layout.separator + line) if '"' in line else ()
            ):
                if re.fullmatch(_OPEN_QUOTE, written):
                    return None
                if written[:1] == '"' and not re.fullmatch(QUOTED, written):
                    found[position][row] = written
    return {position: pa.array(cells, pa.string()) for position, cells in found.items()}
