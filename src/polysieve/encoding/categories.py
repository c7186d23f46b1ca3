"""Text as categories: in the reference's spelling, and as the levels that get an indicator."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import distinct_text
from polysieve.encoding.rarity import fair_threshold, small_thresholds
from polysieve.encoding.spelling import BLANKS, GAP_WORDS, tidy, value_key

MAX_LEVELS = 512
_MOST_SPELLINGS = 2_000
_TRUTH = {"true": "1", "false": "0"}


def count_text(column: pa.ChunkedArray, missing: Sequence[str]) -> tuple[pd.Series, int]:
    """How often each value occurs, in order of appearance, and how many cells are gaps."""
    codes, distinct = distinct_text(column)
    distinct = pc.utf8_trim_whitespace(distinct)
    counts = np.bincount(codes, minlength=len(distinct))
    gap = pc.is_in(pc.utf8_lower(distinct), pa.array([*BLANKS, *map(str.lower, missing)]))
    filled = ~gap.to_numpy(zero_copy_only=False) & (counts > 0)
    values = pd.Index(distinct.filter(filled).to_pylist(), dtype=object)
    return pd.Series(counts[filled], values), int(counts[~filled].sum())


def commonest_spellings(counts: pd.Series) -> list[str]:
    ranked = counts.sort_index().sort_values(ascending=False, kind="stable")
    return list(dict.fromkeys(map(tidy, ranked.index[:_MOST_SPELLINGS])))


def read_categories(
    column: pa.ChunkedArray,
    spellings: Sequence[str],
    missing: Sequence[str] = (),
    gap: str | None = None,
) -> pd.Categorical:
    """The cells in the reference's spelling, where they differ from it in form alone.

    A word such as NA is a category if the reference holds it, and otherwise a gap. Gaps become
    the category `gap`, if there is one.
    """
    declared, known = {marker.lower() for marker in missing}, set(spellings) - {""}
    by_key = {value_key(spelling): spelling for spelling in reversed(spellings)}
    gap_words = {s.lower(): s for s in reversed(spellings) if s.lower() in GAP_WORDS}

    def respell(written: str) -> str | None:
        text, folded = tidy(written), written.strip().lower()
        if folded in declared:
            return gap
        if text in known:
            return text
        if folded in BLANKS or folded in GAP_WORDS or not text:
            return gap_words.get(folded, gap)
        return by_key.get(value_key(text), text)

    codes, distinct = distinct_text(column)
    spelled = pd.Categorical(pd.array([*map(respell, distinct.to_pylist())], dtype=object))
    return spelled.take(codes)


def read_as_text(column: pa.ChunkedArray, missing: Sequence[str] = ()) -> pd.Series:
    """A column that is no feature, written alike whether it was stored as text or as numbers."""
    if pa.types.is_floating(column.type):
        values = column.to_numpy()
        if ((np.abs(values) < 2.0**63) & (values == np.rint(values)) | np.isnan(values)).all():
            column = pa.chunked_array([pa.array(values, from_pandas=True).cast(pa.int64())])
    text = pc.utf8_trim_whitespace(column.cast(pa.string()))
    if pc.any(pc.ends_with(text, ".0")).as_py():
        text = pc.replace_substring_regex(text, r"^(-?\d+)\.0$", r"\1")
    markers = [*BLANKS, *GAP_WORDS, *map(str.lower, missing)]
    # Identifiers, dates and sentences are mostly longer than any marker.
    if (pc.min(pc.utf8_length(text)).as_py() or 0) <= max(map(len, markers)):
        gap = pc.is_in(pc.utf8_lower(text), pa.array(markers))
        text = pc.if_else(gap, None, text) if pc.any(gap).as_py() else text
    return text.to_pandas()


def frequent_levels(column: pd.Series) -> list[str]:
    """The levels that are common enough for an indicator, commonest first. A gap is ""."""
    names = _level_names(column)
    counts = np.bincount(column.cat.codes.to_numpy(np.intp) % len(names), minlength=len(names))
    rows = pd.Series(counts).groupby(names).sum().sort_values(ascending=False, kind="stable")
    seen = rows.to_numpy()
    lowest = seen[MAX_LEVELS] + 1 if len(seen) > MAX_LEVELS else 1
    small = [least for least in small_thresholds(len(column)) if least >= lowest]
    least = fair_threshold(seen, len(column), chain(small, range(lowest, seen[0] + 2)))
    return rows.index[: max((seen >= max(least, 1)).sum(), 1)].tolist()


def find_levels(column: pd.Series, levels: np.ndarray) -> np.ndarray:
    """Each category's position among the levels, or -1; and last, that of a gap.

    A word such as NA may fall back on the gap.
    """
    names = _level_names(column)
    found = pd.Index(levels, dtype=object).get_indexer(pd.Index(names, dtype=object))
    found[(found < 0) & [name.lower() in GAP_WORDS for name in names]] = found[-1]
    return found


def _level_names(column: pd.Series) -> np.ndarray:
    """One for each category, with 1, 1.0 and true named alike, and a last one for a gap."""
    names = np.array([*column.cat.categories, ""], dtype=object)
    folded = pd.Series([_TRUTH.get(name.lower(), name.lower()) for name in names], dtype=object)
    number = pd.to_numeric(folded, errors="coerce").to_numpy(np.float64)
    names[~np.isnan(number)] = [f"{value:.17g}" for value in number[~np.isnan(number)]]
    return names
