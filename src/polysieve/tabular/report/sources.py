"""Find the sites, vendors or annotators whose rows are dropped or doubted far more than others'."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from polysieve.encoding.cells import as_text
from polysieve.encoding.table import sample_rows
from polysieve.tabular.inputs import Inputs

_SOURCE_NAME = re.compile(
    "source|site|vendor|annotator|label+er|rater|reviewer|worker|supplier|provider|partner|origin"
    "|batch|device|sensor|operator|hospital|clinic|centre|center|store|branch|channel",
    re.IGNORECASE,
)
_MOST_LEVELS = 300
_MOST_SEARCHED = 60
_MOST_SHOWN = 4
_MOST_LISTED = 10
_SAMPLE_ROWS = 3_000
_LEAST_RATIO = 2
_LEVEL = 0.001
# Ordinary features go with any group, so one passes for a source only if it holds nearly all.
_NEARLY_ALL = 0.8


class Rate(NamedTuple):
    value: str
    rows: int
    flagged: int
    stands_out: bool
    example: int = 0  # the first row with the value


class Source(NamedTuple):
    column: str
    flag: str  # what the flagged rows are, such as "dropped"
    rates: list[Rate]  # highest first, and then all the rest together
    expected: bool  # whether its name or role marks the column as a source


def find_sources(inputs: Inputs, flags: dict[str, np.ndarray], explained: set[str]) -> list[Source]:
    """`flags` mark rows of `inputs.X`. Features in `explained` are in some group's rule already."""
    flags = {name: flag for name, flag in flags.items() if flag.any()}
    table, features = inputs.table, set(inputs.features)
    expected = {
        name: name not in features or bool(_SOURCE_NAME.search(name))
        for name in (table.names if flags else [])
        if name != inputs.schema.label
    }
    names = [name for name, likely in expected.items() if likely]
    names += [name for name, likely in expected.items() if not likely and name not in explained]
    sample, found = sample_rows(len(inputs.X), _SAMPLE_ROWS), []
    for name in names[:_MOST_SEARCHED]:
        if name not in inputs.X or inputs.X[name].iloc[sample].nunique() > _MOST_LEVELS:
            continue
        codes = pd.factorize(inputs.X[name], use_na_sentinel=False)[0]
        for flag, marked in flags.items():
            if rates := _rates(codes, marked, expected[name]):
                found.append(Source(name, flag, rates, expected[name]))
    shown = ([source for source in found if source.expected] or found)[:_MOST_SHOWN]
    return [_as_written(inputs, source) for source in shown]


def _as_written(inputs: Inputs, source: Source) -> Source:
    rates = [rate for rate in source.rates if not rate.value]
    rows = np.flatnonzero(inputs.labelled)[[rate.example for rate in rates]]
    cells = inputs.table.take(rows)[inputs.table.names.index(source.column)]
    pairs = zip(rates, as_text(cells).to_pylist(), strict=True)
    named = [rate._replace(value=value) for rate, value in pairs]
    return source._replace(rates=named + source.rates[len(named) :])


def _rates(codes: np.ndarray, marked: np.ndarray, expected: bool) -> list[Rate]:
    """Empty unless some value stands out by more than chance allows."""
    rows = np.bincount(codes)
    flagged = np.bincount(codes[marked], minlength=len(rows))
    size, total = rows.sum(), flagged.sum()
    rate = flagged / np.maximum(rows, 1)
    high = rate >= _LEAST_RATIO * (total - flagged) / np.maximum(size - rows, 1)
    high[high] = hypergeom.sf(flagged[high] - 1, size, total, rows[high]) * len(rows) < _LEVEL
    concentrated = flagged[high].sum() >= _NEARLY_ALL * total and 2 * rows[high].sum() <= size
    if not high.any() or not (expected or concentrated):
        return []
    order = np.lexsort((-rate, ~high))
    listed, rest = np.split(order, [_MOST_LISTED])
    rates = [Rate("", rows[i], flagged[i], high[i], int(np.argmax(codes == i))) for i in listed]
    others = Rate(f"({len(rest):,} more)", rows[rest].sum(), flagged[rest].sum(), False)
    return rates + [others] * bool(len(rest))
