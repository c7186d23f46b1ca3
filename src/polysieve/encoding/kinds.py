"""Decide from the reference whether a column is a number, a category or no feature at all."""

import re
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from polysieve.encoding.cells import Cells, holds_numbers, read_cells, read_numbers
from polysieve.encoding.rarity import fair_threshold, small_thresholds

MAX_LEVELS = 512
# Below this many rows, distinct values say nothing about what a column is.
_MIN_EVIDENCE = 20

# An identifier with fewer values, such as one of a dozen shops, may well be a feature.
_MANY_GROUPS = 50

IDENTIFIER = "an identifier"
_DATE = "a date or time"
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid|key)$)|[a-z]I[dD]$|^Unnamed: 0$")
_ID_WORD = re.compile(r"(^|[\W_])(id|uuid|guid)[\W_]", re.IGNORECASE)
_SERIAL_NAME = re.compile(r"(?i:(^|[\W_])(no\.?|nr\.?|number|serial)$)|#$|[a-z](No|Nr|Number)$")
_POSITION_NAME = re.compile(r"(^|[\W_])(index|idx|row|line|order|seq|level_0)$", re.IGNORECASE)
_TIME_NAME = re.compile(r"time|date|epoch|created|updated|(^|_)(ts|at)$", re.IGNORECASE)
_DATE_SHAPE = r"\d[-/.]\d+[-/.]\d|\d:\d\d|(?:19|20)\d\d"
_MONTH_AND_YEAR = r"(?i)(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-\d\d"


class Kind(NamedTuple):
    """A numeric column has neither levels nor a reason to be left out."""

    levels: tuple[str, ...] = ()
    unused: str = ""


def column_kind(name: str, column: pd.Series) -> Kind:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return Kind(unused=_DATE)
    if holds_numbers(column):
        return Kind(unused=_why_not_a_quantity(name, read_numbers(column)[0]))
    cells = read_cells(column)
    counts = np.bincount(cells.codes, minlength=len(cells.number))
    numbers, words = counts[~np.isnan(cells.number)].sum(), counts[cells.is_word].sum()
    # One word for "not measured" may be common in a column of many different numbers.
    placeholder = cells.is_word.sum() <= 2 and len(counts) > _MIN_EVIDENCE
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    if not declared and (words <= 0.05 * numbers or placeholder):
        padded = bool(cells.text.str.match(r"0\d+$").any())
        return Kind(unused=_why_not_a_quantity(name, cells.number[cells.codes], padded))
    return _text_kind(name, cells, counts)


def _text_kind(name: str, cells: Cells, counts: np.ndarray) -> Kind:
    words = cells.text[cells.is_word].head(50)
    if _are_dates(words):
        return Kind(unused=_DATE)
    filled = counts[(cells.text != "").to_numpy()]
    if filled.sum() >= _MIN_EVIDENCE and (filled == 1).sum() > filled.sum() / 2:
        spaced = words.str.contains(" ").sum() > len(words) / 2
        return Kind(unused="free text" if spaced else f"{IDENTIFIER}, or text that rarely repeats")
    if _names_groups(name, int(np.count_nonzero(filled)), filled.sum()):
        return Kind(unused=IDENTIFIER)
    rows = pd.Series(counts).groupby(cells.levels).sum().sort_values(ascending=False, kind="stable")
    seen, total = rows.to_numpy(), int(counts.sum())
    lowest = seen[MAX_LEVELS] + 1 if len(seen) > MAX_LEVELS else 1
    small = [least for least in small_thresholds(total) if least >= lowest]
    least = fair_threshold(seen, total, chain(small, range(lowest, seen[0] + 2)))
    return Kind(levels=tuple(rows.index[: max((seen >= least).sum(), 1)]))


def _names_groups(name: str, values: int, rows: int) -> bool:
    """Whether this is an identifier, like a patient's, that a few rows share."""
    return bool(ID_NAME.search(name)) and values > max(_MANY_GROUPS, rows / 20)


def _are_dates(words: pd.Series) -> bool:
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
        return "empty in the reference"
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
    if distinct > 0.5 and (ID_NAME.search(name) or _ID_WORD.search(name)):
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
    return IDENTIFIER if counter or padded else ""


def _are_times(values: np.ndarray) -> bool:
    """Whether all lie between 1990 and 2050, as YYYYMMDD or as Unix times in any usual unit."""
    ranges = [(19900000, 20500000), *((6.3e8 * unit, 2.5e9 * unit) for unit in (1, 1e3, 1e6, 1e9))]
    low, high = values.min(), values.max()
    return any(first < low and high < last for first, last in ranges)
