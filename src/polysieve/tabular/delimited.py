"""Reading CSV and its relatives, plain or compressed."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.tabular.batches import row_batches
from polysieve.tabular.csv_blocks import QUOTED, BlockIndex, parse_blocks
from polysieve.tabular.csv_layout import CsvLayout, find_layout, is_compressed
from polysieve.tabular.csv_writer import csv_header, csv_lines, in_quotes, write_lines
from polysieve.tabular.file_table import FileTable, OnDisk, filled

_BATCH_CELLS = 1 << 20


def read_delimited(path: Path, expected: Collection[str], encoding: str) -> FileTable:
    layout, notes = find_layout(path, encoding, expected)
    parsed = parse_blocks(layout)
    columns = parsed.columns if parsed else _checked_columns(layout)
    write_rows = partial(_write_rows, layout, columns, parsed.half_quoted if parsed else {})
    table = FileTable(
        path, layout.header, columns, layout.locate, write_rows, layout.separator, notes
    )
    if parsed and not is_compressed(path):
        # The working directory may change before the blocks are read again.
        blocks = parsed.blocks._replace(layout=replace(layout, path=path.absolute()))
        copy_rows = None if parsed.half_quoted else partial(_copy_rows, blocks)
        table.on_disk = OnDisk(take=blocks.take, write_rows=copy_rows)
    return table


def _write_rows(
    layout: CsvLayout,
    columns: list[pa.ChunkedArray],
    half_quoted: dict[int, pa.Array],
    target: Path,
    keep: np.ndarray,
) -> None:
    separator = layout.written_separator

    def lines(rows: slice) -> pa.Array:
        verbatim = {j: _writable(cells[rows], separator) for j, cells in half_quoted.items()}
        return csv_lines([cells[rows] for cells in columns], separator, verbatim).filter(keep[rows])

    write_lines(
        target, layout.encoding, _header(layout), lines, row_batches(len(keep), len(columns))
    )


def _copy_rows(blocks: BlockIndex, target: Path, keep: np.ndarray) -> None:
    layout, lines = blocks.layout, partial(blocks.lines, keep=keep)
    write_lines(target, layout.encoding, _header(layout), lines, range(len(blocks.plain)))


def _header(layout: CsvLayout) -> str:
    return "\ufeff" * layout.byte_order_mark + csv_header(layout.header, layout.written_separator)


def _writable(half_quoted: pa.Array, separator: str) -> pa.Array:
    """As written, unless the new separator stands outside the quotes."""
    exposed = pc.match_substring_regex(
        half_quoted, f'^{QUOTED}[^"].*{separator}|^{QUOTED}{separator}'
    )
    return pc.if_else(exposed, in_quotes(half_quoted), half_quoted)


def _checked_columns(layout: CsvLayout) -> list[pa.ChunkedArray]:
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
