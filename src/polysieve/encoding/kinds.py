"""Decide from the reference whether a column is a number, a category or no feature at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.categories import commonest_spellings, count_text
from polysieve.encoding.cells import Cells, as_text
from polysieve.encoding.numerals import Numbers, read_numbers
from polysieve.encoding.spelling import GAP_WORDS
from polysieve.encoding.table import sample_rows

INSPECTED_ROWS = 100_000
_GLANCED_ROWS = 400
_MANY_NUMBERS = 20
_FEW_WORDS = 3
# Below this many rows, distinct values say nothing about what a column is.
_MIN_EVIDENCE = 20

# An identifier with fewer values, such as one of a dozen shops, may well be a feature.
_MANY_GROUPS = 50

IDENTIFIER = "an identifier"
ON_REQUEST = "left out on request"
EMPTY = "empty in the reference"
_DATE = "a date or time"
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key)$)|[a-z]I[dD]$|^Unnamed: 0$")
_ID_WORD = re.compile(r"(^|[\W_])(id|uuid|guid)[\W_]", re.IGNORECASE)
_SERIAL_NAME = re.compile(r"(?i:(^|[\W_])(no\.?|nr\.?|number|serial)$)|#$|[a-z](No|Nr|Number)$")
_POSITION_NAME = re.compile(r"(^|[\W_])(index|idx|row|line|order|seq|level_0)$", re.IGNORECASE)
_TIME_NAME = re.compile(r"time|date|epoch|created|updated|(^|_)(ts|at)$", re.IGNORECASE)
_DATE_SHAPE = r"\d[-/.]\d+[-/.]\d|\d:\d\d|(?:19|20)\d\d"
_MONTH_AND_YEAR = r"(?i)(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-\d\d"
_WITH_UNIT = r"^[+-]?\d+(?P<fraction>[.,]\d+|)\s?(?P<unit>[\pL°][\pL/²³]{0,5})$"


@dataclass(frozen=True)
class Column:
    """How to read one column. It holds numbers unless it has spellings or is unused."""

    name: str
    spellings: Sequence[str] | None = None  # the reference's categories, commonest first
    unused: str = ""  # why it is no feature
    gap: str | None = None  # the category, such as NA, of a reference that has no empty cell
    words: Sequence[str] = ()  # what the reference holds among its numbers; read as gaps
    decimal: str | None = None

    @property
    def holds_numbers(self) -> bool:
        return self.spellings is None and not self.unused


def inspect_column(cells: Cells, position: int, as_category: bool = False) -> Column:
    name, column = cells.names[position], cells.columns[position]
    if pa.types.is_temporal(column.type):
        return Column(name, unused=_DATE)
    rows = sample_rows(len(column), INSPECTED_ROWS) if len(column) > INSPECTED_ROWS else None
    column = column if rows is None else column.take(rows)
    declared = as_category or pa.types.is_dictionary(column.type)
    if not declared and not _is_wordy(cells, position):
        numbers = read_numbers(cells, position, rows)
        if not len(numbers.odd) or _words_are_slips(numbers.values, column.take(numbers.odd)):
            return _number_column(cells, position, column, numbers)
    counts, blanks = count_text(column, cells.missing)
    reason = "" if as_category else _why_not_categories(name, counts)
    if not declared:
        _refuse_units(cells, position, counts.index, bool(reason))
    if reason:
        return Column(name, unused=reason)
    spellings = commonest_spellings(counts)
    gap_words = (spelling for spelling in spellings if spelling.lower() in GAP_WORDS)
    return Column(name, spellings, gap=None if blanks else next(gap_words, None))


def _is_wordy(cells: Cells, position: int) -> bool:
    """A glance, which spares a long column of text the search for numbers."""
    column = cells.columns[position]
    if len(column) < 10 * _GLANCED_ROWS or not pa.types.is_string(column.type):
        return False
    glance = column.take(sample_rows(len(column), _GLANCED_ROWS))
    # Compiling the search for letters takes longer than reading a short column of numbers.
    if pc.all(pc.match_substring_regex(glance, r"^[+-]?([0-9.,]+(e[+-]?\d+)?)?$")).as_py():
        return False
    words = glance.filter(pc.match_substring_regex(glance, r"\pL\pL|^\pL|\d[-/:]\d"))
    return len(words.unique()) > _GLANCED_ROWS / 4


def _words_are_slips(values: np.ndarray, words: pa.ChunkedArray) -> bool:
    """Whether this is a column of numbers with faults, and not one of mixed codes."""
    numbers = values[~np.isnan(values)]
    if len(words) <= max(0.02 * len(numbers), len(numbers) >= _FEW_WORDS):
        return True
    # One word for "not measured" may be common in a column of many different numbers.
    few = len(words) <= 0.05 * len(numbers) or len(words.unique()) <= _FEW_WORDS
    return few and len(np.unique(numbers)) > _MANY_NUMBERS


def _number_column(
    cells: Cells, position: int, sample: pa.ChunkedArray, numbers: Numbers
) -> Column:
    name, values = cells.names[position], numbers.values
    whole = not np.modf(values[np.isfinite(values)])[0].any()
    if whole and len(sample) < len(cells) and len(np.unique(values)) > 0.9 * len(sample):
        values = read_numbers(cells, position).values  # a counter shows only when it is complete
    padded = (
        whole
        and pa.types.is_string(sample.type)
        and bool(pc.any(pc.match_substring_regex(sample[:2000], r"^\s*0\d+\s*$")).as_py())
    )
    if reason := _why_not_a_quantity(name, values, padded):
        return Column(name, unused=reason)
    words = pc.utf8_trim_whitespace(as_text(sample.take(numbers.odd))).unique().to_pylist()
    return Column(name, words=sorted(words), decimal=numbers.decimal)


def _why_not_categories(name: str, counts: pd.Series) -> str:
    words = counts.index[:50].to_series()
    if _are_dates(words[~words.str.lower().isin(GAP_WORDS)]):
        return _DATE
    if counts.sum() >= _MIN_EVIDENCE and (counts == 1).sum() > counts.sum() / 2:
        spaced = words.str.contains(" ").sum() > len(words) / 2
        return "free text" if spaced else f"{IDENTIFIER}, or text that rarely repeats"
    return IDENTIFIER if _names_groups(name, len(counts), counts.sum()) else ""


def _refuse_units(cells: Cells, position: int, distinct: pd.Index, unused: bool) -> None:
    """Measurements such as "12.5 kg" would pass for categories or free text, and teach nothing."""
    distinct = distinct[:2000]
    found = pc.extract_regex(pa.array(distinct.tolist(), pa.string()), _WITH_UNIT).drop_null()
    if len(found) <= max(_MANY_NUMBERS, 0.9 * len(distinct)):
        return
    # Whole numbers that never repeat may be identifiers with a suffix.
    measured = not unused or pc.any(pc.not_equal(found.field("fraction"), "")).as_py()
    if measured and len(found.field("unit").unique()) == 1:
        remedy = cells.advice("give --text COLUMN", "give it the dtype `category`")
        raise ValueError(
            f"{cells.source}, column {cells.names[position]!r}: numbers with the unit "
            f"{found.field('unit')[0].as_py()!r}. Take the unit out of the cells, or {remedy} if "
            "they are categories."
        )


def _names_groups(name: str, values: int, rows: int) -> bool:
    """Whether this is an identifier, like a patient's, that a few rows share."""
    return bool(ID_NAME.search(name)) and values > max(_MANY_GROUPS, rows / 20)


def _are_dates(words: pd.Series) -> bool:
    words = words[pd.to_numeric(words, errors="coerce").isna()]
    if words.empty:
        return False
    if words.str.fullmatch(_MONTH_AND_YEAR).all():  # as spreadsheets write them: Mar-24
        return True
    if words.str.contains(_DATE_SHAPE).mean() < 0.9:
        return False
    parsed = pd.to_datetime(words, errors="coerce", format="mixed", utc=True)
    return bool(parsed.notna().mean() >= 0.9)


def _why_not_a_quantity(name: str, values: np.ndarray, padded: bool = False) -> str:
    values = values[np.isfinite(values)]
    if len(values) == 0:
        return EMPTY
    if len(values) < _MIN_EVIDENCE:
        return ""
    rising = bool((values[1:] > values[:-1]).all())
    if (rising or _TIME_NAME.search(name)) and _are_times(values):
        return _DATE
    # Identifiers of 16 digits or more may round to one float.
    if np.abs(values).min() > 2.0**53 and ID_NAME.search(name):
        return IDENTIFIER
    if np.abs(values).max() > 2.0**64 or (values != np.rint(values)).any():
        return ""
    steps = np.diff(np.sort(values))
    distinct = (steps > 0).mean()
    if distinct > 0.5 and (padded or ID_NAME.search(name) or _ID_WORD.search(name)):
        return IDENTIFIER
    if _names_groups(name, int(np.count_nonzero(steps)) + 1, len(values)):
        return IDENTIFIER
    if distinct < 0.99:
        return ""
    if _SERIAL_NAME.search(name) or (rising and _POSITION_NAME.search(name)):
        return IDENTIFIER
    # Measured values that lay this densely would also coincide; only a counter's never do.
    neighbours = (steps == steps[steps > 0].min()).sum()
    counter = neighbours >= max(_MIN_EVIDENCE, 0.05 * len(steps), 20 * (steps == 0).sum())
    return IDENTIFIER if counter else ""


def _are_times(values: np.ndarray) -> bool:
    """Whether all lie between 1990 and 2050, as YYYYMMDD or as Unix times in any usual unit."""
    ranges = [(19900000, 20500000), *((6.3e8 * unit, 2.5e9 * unit) for unit in (1, 1e3, 1e6, 1e9))]
    low, high = values.min(), values.max()
    return any(first < low and high < last for first, last in ranges)
