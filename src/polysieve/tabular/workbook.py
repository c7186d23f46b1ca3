"""Reading xlsx workbooks, and writing rows back with their types and number formats."""

import re
import warnings
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa
from openpyxl.cell import WriteOnlyCell
from openpyxl.worksheet.cell_range import CellRange

from polysieve.encoding.spelling import listing, name_key
from polysieve.tabular.csv_writer import text_column
from polysieve.tabular.file_table import (
    HEADER_SEARCH_ROWS,
    FileTable,
    filled,
    find_header,
    title_notes,
)
from polysieve.tabular.options import check_size

_Cell = tuple[Any, str]  # value and number format
_EMPTY: _Cell = (None, "General")
_ZERO_PADDED = re.compile("00+")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


def read_workbook(
    path: Path, expected: Collection[str], sheet: str | None, option: str, fill_merged: bool
) -> FileTable:
    """`option` is how the user can name a sheet of this file."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that we do not read
        title, rows, merged = _read_sheet(path, expected, sheet, option)
    head = [[_text(cell) for cell in row] for row in rows[:HEADER_SEARCH_ROWS]]
    if not any(map(filled, head)):
        raise ValueError(f"{path}: sheet {title!r} is empty. Name another with {option}.")
    position, _ = find_header(head, expected)
    notes = title_notes(path, head[:position])
    below = [area for area in merged if area.min_row > position + 1 and fill_merged]
    numbers = [
        number
        for number in range(position + 1, len(rows))
        if any(_text(cell).strip() for cell in rows[number])
    ]
    if areas := [area for area in below if _fill(rows, area, len(rows[position]))]:
        notes.append(
            f"{path}: each cell of {len(areas):,} merged range(s), the first of them "
            f"{areas[0].coord}, takes the range's value."
        )
    width = max(len(rows[number]) for number in [position, *numbers])
    header, *body = (rows[n] + [_EMPTY] * (width - len(rows[n])) for n in [position, *numbers])
    return FileTable(
        path,
        [_text(cell) for cell in header],
        [_column([row[column] for row in body]) for column in range(width)],
        partial(_locate, title, numbers),
        partial(_write_rows, title, header, body),
        notes=notes,
    )


def _fill(rows: list[list[_Cell]], area: CellRange, width: int) -> bool:
    """Copy the value of a merged range's first cell to the others. False if it has none."""
    lines, left, right = (
        rows[area.min_row - 1 : area.max_row],
        area.min_col - 1,
        min(area.max_col, width),
    )
    if not lines or left >= min(len(lines[0]), right) or lines[0][left][0] is None:
        return False
    for line in lines:
        line += [_EMPTY] * (right - len(line))
        line[left:right] = [lines[0][left]] * (right - left)
    return True


def _read_sheet(
    path: Path, expected: Collection[str], name: str | None, option: str
) -> tuple[str, list[list[_Cell]], list[CellRange]]:
    rows: list[list[_Cell]] = []
    formulas: set[tuple[int, int]] = set()
    with closing(openpyxl.load_workbook(path, read_only=True)) as book:
        sheet = _choose_sheet(path, book.worksheets, expected, name, option)
        for number, row in enumerate(sheet.iter_rows()):
            check_size(path, number, len(row))
            rows.append([_EMPTY if c.value is None else (c.value, c.number_format) for c in row])
            formulas.update((number, i) for i, cell in enumerate(row) if cell.data_type == "f")
        # openpyxl lists merged ranges only if it holds the whole workbook in memory.
        with sheet._get_source() as source:
            merged = [CellRange(found.decode()) for found in _MERGED.findall(source.read())]
    if formulas:
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
            book[sheet.title].reset_dimensions()
            for number, row in enumerate(book[sheet.title].iter_rows()):
                for i, cell in enumerate(row):
                    # A formula that was never calculated stays as its text.
                    calculated = cell.value is not None or cell.data_type != "n"
                    if calculated and (number, i) in formulas:
                        rows[number][i] = (cell.value, cell.number_format)
    return sheet.title, rows, merged


def _choose_sheet(
    path: Path, sheets: list[Any], expected: Collection[str], name: str | None, option: str
) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    if name is not None:
        for sheet in sheets:
            if name_key(sheet.title) == name_key(name):
                return sheet
        titles = listing([sheet.title for sheet in sheets])
        raise ValueError(f"{path}: no sheet {name!r}. Give {option} one of {titles}.")
    matches = {}
    for sheet in sheets:
        first_rows = islice(sheet.iter_rows(values_only=True), HEADER_SEARCH_ROWS)
        head = [[_text((value, "")) for value in row] for row in first_rows]
        if sheet.sheet_state == "visible" and any(map(filled, head)):
            matches[sheet] = find_header(head, expected)[1]
    best = [sheet for sheet, count in matches.items() if count == max(matches.values())]
    if len(best) > 1:
        titles = listing([sheet.title for sheet in best])
        raise ValueError(f"{path}: the table could be on sheets {titles}. Choose with {option}.")
    return (best or sheets)[0]


def _text(cell: _Cell) -> str:
    value, number_format = cell
    if type(value) is int and _ZERO_PADDED.fullmatch(number_format):
        return str(value).zfill(len(number_format))
    return "" if value is None else str(value)


def _column(cells: Sequence[_Cell]) -> pa.ChunkedArray:
    values = [value for value, _ in cells]
    kinds = set(map(type, values))
    if float in kinds and kinds <= {int, float, type(None)}:
        return pa.chunked_array([pa.array(np.array(values, dtype=float), from_pandas=True)])
    return text_column([_text(cell) for cell in cells])


def _locate(title: str, numbers: list[int], row: int) -> str:
    return f"row {numbers[row] + 1} of sheet {title!r}"


def _write_rows(
    title: str, header: list[_Cell], body: list[list[_Cell]], path: Path, keep: np.ndarray
) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(title)

    def styled(value: Any, number_format: str) -> Any:
        if number_format == "General" and not isinstance(value, str | float):
            return value
        cell = WriteOnlyCell(sheet, value)
        if number_format != "General":
            cell.number_format = number_format
        if isinstance(value, str):
            cell.data_type = "s"  # or "=1+1" would be saved as a formula
        elif isinstance(value, float):
            cell.value, cell.data_type = repr(value), "n"  # or the 17th digit would be lost
        return cell

    for row in [header, *compress(body, keep)]:
        sheet.append([styled(*cell) for cell in row])
    book.save(path)
