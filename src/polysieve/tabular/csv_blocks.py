"""Arrow's parser, many times faster than Python's, for CSV files whose rows are all complete.

The text is cut into blocks of whole rows, which threads parse side by side.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from polysieve.tabular.batches import map_batches
from polysieve.tabular.csv_layout import CsvLayout, is_compressed
from polysieve.tabular.csv_writer import holds_any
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
    ends: np.ndarray  # the number of rows up to the end of each block


class _Block(NamedTuple):
    table: pa.Table
    filled: np.ndarray  # marks the rows that are not blank
    odd_quotes: bool  # whether text follows a closing quote, or a quote stays open
    line_breaks: bool  # whether a cell holds one

    @property
    def rows(self) -> pa.Table:
        return self.table if self.filled.all() else self.table.filter(self.filled)


def parse_blocks(layout: CsvLayout) -> Parsed | None:
    """None if the file must be read row by row. Either way, its size and encoding are checked."""
    size = layout.path.stat().st_size * (_USUAL_COMPRESSION if is_compressed(layout.path) else 1)
    if size > _UNCOUNTED_BYTES:
        deque(_texts(layout), maxlen=0)
    texts = _texts(layout)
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
    return Parsed(
        pa.concat_tables(block.rows for block in blocks).columns,
        {position: cells.filter(filled) for position, cells in half_quoted.items()},
        np.cumsum([np.count_nonzero(block.filled) for block in blocks]),
    )


def parse_rows(layout: CsvLayout, ends: np.ndarray, rows: np.ndarray) -> list[pa.ChunkedArray]:
    """Some rows of a file that was parsed before, from the blocks that hold them."""
    wanted, place = np.unique(rows, return_inverse=True)
    by_block, starts = np.split(wanted, wanted.searchsorted(ends[:-1])), [0, *ends]
    tables = [
        _parse(layout, text).rows.take(some - start)
        for text, some, start in zip(_texts(layout), by_block, starts, strict=False)
        if len(some)
    ]
    return pa.concat_tables(tables).take(place).columns


def _texts(layout: CsvLayout) -> Iterator[pa.Buffer]:
    """The blocks in UTF-8. Each starts with an empty line, or Arrow would strip a U+FEFF there."""
    lines, width = 0, len(layout.header)
    size = min(max(_LEAST_BLOCK, _BLOCK_PER_COLUMN * width), _LARGEST_BLOCK)
    with layout.body() as text:
        while start := text.read(size):
            parts = ["\n", start, text.readline()]
            quotes = sum(part.count('"') for part in parts if '"' in part)
            while quotes % 2 and parts[-1] and len(parts) < _MOST_LINES_IN_A_CELL:
                parts.append(text.readline())
                quotes += parts[-1].count('"')
            block = pa.scalar("".join(parts)).as_buffer()
            content = np.frombuffer(block, np.uint8)[1:]
            lines += np.count_nonzero(content == 10) or np.count_nonzero(content == 13)
            check_size(layout.path, lines, width)
            yield block


def _parse(layout: CsvLayout, text: pa.Buffer) -> _Block:
    names = [str(position) for position in range(len(layout.header))]
    quotes = bool((np.frombuffer(text, np.uint8) == ord('"')).any())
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
        return _Block(table, filled, odd_quotes=False, line_breaks=False)
    end = rf"{layout.separator}\r\n"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{end}][^{end}]*|)'
    sound = pc.match_substring_regex(text.to_pybytes(), rf"^(?:{cell}[{end}])*{cell}$").as_py()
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
