"""Numbers as people write them: decimal commas, thousands marks, currency, brackets."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import Cells, distinct_text
from polysieve.encoding.spelling import NUMBER_GAPS

_EVIDENCE_CELLS = 50_000
_PROBED_ROWS = 200
_GAPS = (*NUMBER_GAPS, *map(str.upper, NUMBER_GAPS))
# Where these signs lead a sum, three digits after a comma are thousands.
_THOUSANDS_OF_MONEY = r"^[\s(+-]*[$£¥₹]\s*[1-9]\d{0,2},\d{3}[\s)]*$"
_REWRITES = (
    ("^true$", "1"),
    ("^false$", "0"),
    ("[−–—]", "-"),
    (r"\s*[$€£¥₹]\s*", ""),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([0-9][0-9., ]*)-$", r"-\1"),
)


def _pattern(mark: str, thousands: str) -> str:
    whole = rf"\d+|[1-9]\d{{0,2}}([{thousands} '’]\d{{3}})+"
    return rf"^[+-]?((({whole})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?( ?%)?|inf|infinity)$"


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where missing or odd
    odd: np.ndarray  # rows whose cell is neither a number nor a gap
    decimal: str | None = None  # the decimal mark of a column that needed one


def read_numbers(
    cells: Cells, position: int, rows: np.ndarray | None = None, usual: str | None = None
) -> Numbers:
    """A whole column, or some rows of it. `usual` is the mark that it had in the reference."""
    column = cells.columns[position]
    column = column if rows is None else column.take(rows)
    gaps = pa.array([*cells.missing, *_GAPS])
    if pa.types.is_dictionary(column.type) or pa.types.is_temporal(column.type):
        column = column.cast(pa.string())
    if not pa.types.is_string(column.type):
        values = _floats(column)
        if cells.missing:
            values = np.where(pc.is_in(column.cast(pa.string()), gaps).to_numpy(), np.nan, values)
        return Numbers(values, np.empty(0, dtype=int))
    # The separator of a file outweighs what another table did.
    usual = None if (usual, cells.separator) in ((".", ";"), (",", ",")) else usual
    table_mark = _table_mark(cells) or usual
    if (bare := _read_bare(cells, column, table_mark, gaps)) is not None:
        return Numbers(bare, np.empty(0, dtype=int), table_mark if table_mark == "," else None)

    codes, written = distinct_text(column)
    distinct = _plain(pc.if_else(pc.is_in(pc.utf8_trim_whitespace(written), gaps), "", written))
    readable = _readable(distinct)
    mark = cells.decimal or _evident_mark(readable) or table_mark or cells.evidence.get("stored")
    if mark is None and pc.any(pc.match_substring_regex(written, _THOUSANDS_OF_MONEY)).as_py():
        mark = "."
    if mark is None:
        marks = "[.,]" if cells.separator == ";" else ","
        marked = pc.match_substring_regex(distinct, marks).to_numpy(zero_copy_only=False)
        doubtful = np.flatnonzero((marked & readable["."] & readable[","])[codes])
        if len(doubtful):
            raise _doubt(cells, int(doubtful[0] if rows is None else rows[doubtful[0]]), position)
    known = readable[mark or "."]
    digits = pc.if_else(pa.array(known), distinct, None)
    digits = pc.replace_substring_regex(digits, f"[ '’%{'.' if mark == ',' else ','}]", "")
    values = _floats(pc.replace_substring(digits, ",", "."))
    values = values / np.where(pc.ends_with(distinct, "%"), 100, 1)
    gap = pc.is_in(distinct, gaps).to_numpy(zero_copy_only=False)
    return Numbers(values[codes], np.flatnonzero((~known & ~gap)[codes]), mark)


def not_a_number(cells: Cells, position: int, odd: np.ndarray) -> ValueError:
    others = f" (nor are {len(odd) - 1:,} more cells)" if len(odd) > 1 else ""
    remedy = cells.advice(
        "give --missing VALUE if it means a missing value, --text COLUMN if the column holds "
        "categories, or --lenient to go on",
        "make it NaN if it means a missing value",
    )
    return ValueError(
        f"{cells.cell(int(odd[0]), position)} is not a number{others}. Correct it, or {remedy}."
    )


def _doubt(cells: Cells, row: int, position: int) -> ValueError:
    remedy = cells.advice(
        "Say which is the decimal mark, with --decimal . or --decimal ,",
        "Convert the column to numbers, such as with read_csv's `thousands` or `decimal`.",
    )
    return ValueError(
        f"{cells.cell(row, position)} may have a decimal mark or a thousands mark. {remedy}"
    )


def _table_mark(cells: Cells) -> str | None:
    """The decimal mark that the user named, or that the first cells of all columns show."""
    if cells.decimal:
        return cells.decimal
    if "written" not in cells.evidence:
        texts = [column for column in cells.columns if pa.types.is_string(column.type)]
        rows = max(_EVIDENCE_CELLS // max(len(texts), 1), 10)
        heads = pa.chunked_array([part for c in texts for part in c[:rows].chunks], pa.string())
        # pandas parsed the plain columns with some mark, and would have parsed "1,234" if it had
        # been the comma.
        if not cells.from_file and any(map(_holds_fractions, cells.columns)):
            cells.evidence["stored"] = "."
        # Set last, as another thread may take it to mean that the evidence is complete.
        cells.evidence["written"] = _evident_mark(_readable(_plain(heads.unique().drop_null())))
    return cells.evidence["written"]


def _holds_fractions(column: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(column.type) and bool((np.modf(_floats(column))[0] > 0).any())


def _read_bare(
    cells: Cells, column: pa.ChunkedArray, mark: str | None, gaps: pa.Array
) -> np.ndarray | None:
    """The quick way, for columns that hold only gaps and numbers without ornament."""
    if mark == "," or (mark is None and cells.separator == ";"):
        if pc.any(pc.match_substring(column, ".")).as_py():
            return None
        if mark == "," and not cells.missing:
            column = pc.replace_substring(column, ",", ".")
    if not cells.missing:
        with suppress(pa.ArrowInvalid):
            return _floats_after_probe(column)
    column = pc.utf8_trim_whitespace(column)
    with suppress(pa.ArrowInvalid):
        return _floats_after_probe(pc.if_else(pc.is_in(column, gaps), None, column))
    return None


def _floats_after_probe(column: pa.ChunkedArray) -> np.ndarray:
    """Arrow goes on after a cell that is no number, and is slow over each, so try a few first."""
    if len(column) > 10 * _PROBED_ROWS:
        _floats(column[:_PROBED_ROWS])
    return _floats(column)


def _plain(cells: pa.Array) -> pa.Array:
    ornate = pc.invert(pc.match_substring_regex(cells, r"^[+-]?[0-9.,]*$"))
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells.filter(ornate), "NFKD")))
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    return pc.replace_with_mask(cells, ornate, text)


def _readable(cells: pa.Array) -> dict[str, np.ndarray]:
    return {
        mark: pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
        for mark, pattern in _PATTERNS.items()
    }


def _evident_mark(readable: dict[str, np.ndarray]) -> str | None:
    """The decimal mark, by the cells that make sense with only one of the two."""
    point, comma = readable["."].sum(), readable[","].sum()
    return None if point == comma else "." if point > comma else ","


def _floats(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
