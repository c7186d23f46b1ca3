"""The one door through which users' tables come in."""

import lzma
import re
import zlib
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import as_text, holds_text
from polysieve.encoding.spelling import find_names, listing, name_key, tidy
from polysieve.tabular.delimited import read_delimited
from polysieve.tabular.file_table import FileTable, OnDisk, Take
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.outputs import table_format

UNNAMED_INDEX = "(index)"
_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".zip", ".json", ".jsonl", ".npy", ".npz"}
_INDEX_NAMES = {"", "unnamed: 0", "__index_level_0__"}
_TOTALS = re.compile(r"(grand |sub)?totals?:?|sum:?")
_RULER = re.compile("[-=]{2,}")
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, SyntaxError, lzma.LZMAError, zlib.error)


def read_table(
    path: Path | str,
    expected: Collection[str] = (),
    options: ReadOptions = DEFAULTS,
    reference: bool = False,
    fill_merged: bool = True,
) -> FileTable:
    """Read a file's cells. `expected` column names help to find its header."""
    path = Path(path)
    prefix = "--reference-" if reference else "--"
    encoding = (reference and options.reference_encoding) or options.encoding
    _check_readable(path, encoding)
    state = _state(path)
    try:
        if table_format(path) == "xlsx":
            from polysieve.tabular.workbook import read_workbook

            sheet = options.reference_sheet if reference else options.sheet
            table = read_workbook(path, expected, sheet, prefix + "sheet", fill_merged)
        elif table_format(path) == "parquet":
            from polysieve.tabular.parquet import read_parquet

            table = read_parquet(path, expected)
        else:
            table = read_delimited(path, expected, encoding)
    except UnicodeError:
        raise ValueError(
            f"{path}: not {encoding} text. Name its encoding with {prefix}encoding (cp1252 for "
            "CSV from Western Windows, utf-16 for 'Unicode text'), or save it as CSV UTF-8."
        ) from None
    except PermissionError:
        raise
    except (*_DAMAGE, pa.ArrowException) as error:
        raise ValueError(
            f"{path}: damaged, or not a {path.suffix} file ({error}). Export it again."
        ) from None
    if not table.columns or not len(table):
        raise ValueError(f"{path}: a header but no rows. Export the table again with its data.")
    _refuse_headless(table, expected)
    positions = _name_columns(table)
    _refuse_ruler(table)
    _refuse_totals(table)
    if table.on_disk:
        again, (take, write_rows) = partial(_read_again, path.absolute(), state), table.on_disk
        table.read_again = partial(again, read_table, path.absolute(), expected, options, reference)
        table.on_disk = OnDisk(
            take and partial(again, _named_cells, take, positions),
            write_rows and partial(again, write_rows),
        )
    return table


def _state(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _read_again(path: Path, state: tuple[int, int], read: Callable[..., Any], *given: Any) -> Any:
    try:
        return read(*given)
    finally:
        if _state(path) != state:
            raise ValueError(f"{path}: changed while polysieve was working on it. Run it again.")


def _named_cells(take: Take, positions: list[int], rows: np.ndarray) -> list[pa.ChunkedArray]:
    columns = take(rows)
    return [columns[position] for position in positions]


def _check_readable(path: Path, encoding: str) -> None:
    if not path.is_file():
        cause = "not a regular file" if path.exists() else "no such file"
        raise ValueError(f"{path}: {cause}. Give the path of a CSV, TSV, Parquet or xlsx file.")
    if path.suffix.lower() in _OTHER_FORMATS:
        raise ValueError(f"{path}: cannot read {path.suffix}. Save it as CSV, Parquet or xlsx.")
    try:
        "a".encode(encoding)
    except LookupError:
        raise ValueError(
            f"{path}: unknown encoding {encoding!r}. Give a name such as utf-8, cp1252 or utf-16."
        ) from None


def _refuse_headless(table: FileTable, expected: Collection[str]) -> None:
    """Numbers in order, such as 0, 1, 2 or wavelengths, are names; other numbers are data."""
    try:
        numbers = [float(name) for name in table.names]
    except ValueError:
        return
    if numbers != sorted(set(numbers)) and not set(expected) & set(table.names):
        raise ValueError(
            f"{table.path}: its first row ({listing(table.names, 3)}) is data. "
            "Add a header row that names the columns."
        )


def _name_columns(table: FileTable) -> list[int]:
    """Tidy the names, and leave out empty nameless columns and exact repeats of a column.

    Returns the positions that the remaining columns had.
    """
    named: dict[str, int] = {}
    for position, (written, cells) in enumerate(zip(table.names, table.columns, strict=True)):
        name = tidy(written)
        if not name and not holds_text(pc.utf8_trim_whitespace(as_text(cells))):
            continue
        if name.casefold() in _INDEX_NAMES:
            is_index = (position == 0 or name) and UNNAMED_INDEX not in named
            name = UNNAMED_INDEX if is_index else f"(column {position + 1})"
        if name in named and not table.columns[named[name]].equals(cells):
            raise ValueError(
                f"{table.path}: column {position + 1} is named {name!r} like an earlier one, "
                "but holds other values. Rename one of them."
            )
        named[name] = position
    table.names, table.columns = list(named), [table.columns[j] for j in named.values()]
    return list(named.values())


def _refuse_ruler(table: FileTable) -> None:
    first = [cells[0].as_py() for cells in table.columns]
    if _RULER.fullmatch("".join(str(cell).strip() for cell in first if cell is not None)):
        raise ValueError(
            f"{table.path}, {table.locate(0)}: only dashes, not data. Delete that row."
        )


def _refuse_totals(table: FileTable) -> None:
    last = len(table) - 1
    for position, cells in enumerate(table.columns[:3]):
        value = cells[last].as_py()
        is_total = isinstance(value, str) and _TOTALS.fullmatch(name_key(value))
        if is_total and last > 1 and pc.sum(pc.equal(cells, value)).as_py() == 1:
            raise ValueError(
                f"{table.cell(last, position)} marks a row of totals, which is not data. "
                "Delete that row."
            )


def find_columns(table: FileTable, wanted: Collection[str]) -> dict[str, int]:
    """The position of each wanted name that the table has, however it is spelled."""
    return find_names(table.names, wanted, table.path)


def require_column(table: FileTable, name: str, option: str) -> int:
    found = find_columns(table, [name])
    if not found:
        from difflib import get_close_matches

        close = get_close_matches(name, table.names, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Its header is {listing(table.names)}."
        raise ValueError(f"{table.path}: no column {name!r} for {option}. {hint}")
    return found[name]
