"""Numbers as people write them: decimal commas, thousands marks, currency, brackets."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.tabular.options import ReadOptions
from polysieve.tabular.table import Table

GAPS = ("", "?", "na", "n/a", "nan", "null", "<na>", "#n/a", "\\n")
# Among numbers these can only mean "no value"; among words they may be categories.
NUMBER_GAPS = (*GAPS, "none", "-", "--", ".", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
_EVIDENCE_CELLS = 50_000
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


def _plain(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(cells, "NFKD")))
    for pattern, replacement in _REWRITES:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _readable(cells: pa.Array) -> dict[str, np.ndarray]:
    return {
        mark: pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)
        for mark, pattern in _PATTERNS.items()
    }


def _evident_mark(readable: dict[str, np.ndarray]) -> str | None:
    """The decimal mark, by the cells that make sense with only one of the two."""
    point, comma = readable["."].sum(), readable[","].sum()
    return None if point == comma else "." if point > comma else ","


@dataclass
class NumberReader:
    """Reads the columns of one table as numbers."""

    table: Table
    options: ReadOptions

    @cached_property
    def file_mark(self) -> str | None:
        if self.options.decimal:
            return self.options.decimal
        texts = [cells for cells in self.table.columns if pa.types.is_string(cells.type)]
        rows = max(_EVIDENCE_CELLS // len(texts), 10)
        sample = pa.concat_arrays([chunk for cells in texts for chunk in cells[:rows].chunks])
        return _evident_mark(_readable(_plain(sample.unique())))

    @cached_property
    def gaps(self) -> pa.Array:
        spelled = [*self.options.missing, *NUMBER_GAPS, *map(str.upper, NUMBER_GAPS)]
        return pa.array(spelled)

    def read(self, column: int, rows: np.ndarray | None = None) -> Numbers:
        """A whole column, or some rows of it."""
        cells = self.table.columns[column]
        cells = cells if rows is None else cells.take(rows)
        values = self._read_bare(cells)
        if values is not None:
            return Numbers(values, np.empty(0, dtype=int))
        coded = cells.combine_chunks().dictionary_encode()
        codes, distinct = coded.indices.to_numpy(), coded.dictionary
        declared = pc.is_in(pc.utf8_trim_whitespace(distinct), self.gaps)
        distinct = _plain(pc.if_else(declared, "", distinct))
        readable = _readable(distinct)
        mark = self.options.decimal or _evident_mark(readable) or self.file_mark
        if mark is None:
            marks = "[.,]" if self.table.separator == ";" else ","
            marked = pc.match_substring_regex(distinct, marks).to_numpy(zero_copy_only=False)
            doubtful = np.flatnonzero((marked & readable["."] & readable[","])[codes])
            if len(doubtful):
                row = doubtful[0] if rows is None else rows[doubtful[0]]
                raise ValueError(
                    f"{self.table.cell(int(row), column)} may have a decimal mark or a thousands "
                    "mark. Say which is the decimal mark, with --decimal . or --decimal ,"
                )
            mark = "."
        digits = pc.if_else(pa.array(readable[mark]), distinct, None)
        digits = pc.replace_substring_regex(digits, f"[ '’%{'.,'.replace(mark, '')}]", "")
        values = _floats(pc.replace_substring(digits, ",", "."))
        values = values / np.where(pc.ends_with(distinct, "%"), 100, 1)
        gap = pc.is_in(distinct, self.gaps).to_numpy(zero_copy_only=False)
        return Numbers(values[codes], np.flatnonzero((~readable[mark] & ~gap)[codes]))

    def _read_bare(self, cells: pa.ChunkedArray) -> np.ndarray | None:
        """The quick way, for columns that hold only gaps and numbers without ornament."""
        if not pa.types.is_string(cells.type):
            values = _floats(cells)
            if self.options.missing:
                declared = pc.is_in(cells.cast(pa.string()), self.gaps).to_numpy()
                values = np.where(declared, np.nan, values)
            return values
        if self.file_mark == "," or (self.file_mark is None and self.table.separator == ";"):
            if pc.any(pc.match_substring(cells, ".")).as_py():
                return None
            if self.file_mark == "," and not self.options.missing:
                cells = pc.replace_substring(cells, ",", ".")
        try:
            if not self.options.missing:
                return _floats(cells)
        except pa.ArrowInvalid:
            pass
        cells = pc.utf8_trim_whitespace(cells)
        try:
            return _floats(pc.if_else(pc.is_in(cells, self.gaps), None, cells))
        except pa.ArrowInvalid:
            return None


def _floats(cells: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
