"""Reading CSV and its relatives, plain or compressed."""

from collections.abc import Collection
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.tabular.csv_blocks import QUOTED, parse_blocks, parse_rows
from polysieve.tabular.csv_layout import CsvLayout, find_layout, is_compressed
from polysieve.tabular.csv_writer import in_quotes, write_csv
from polysieve.tabular.file_table import FileTable, filled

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
        table.read_rows = partial(parse_rows, layout, parsed.ends)
    return table


def _write_rows(
    layout: CsvLayout,
    columns: list[pa.ChunkedArray],
    half_quoted: dict[int, pa.Array],
    target: Path,
    keep: np.ndarray,
) -> None:
    # Decimal commas need their semicolons; any other file opens best with commas.
    separator = ";" if layout.separator == ";" else ","
    verbatim = {position: _writable(cells, separator) for position, cells in half_quoted.items()}
    write_csv(
        target,
        layout.header,
        columns,
        separator,
        layout.encoding,
        layout.byte_order_mark,
        keep,
        verbatim,
    )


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
