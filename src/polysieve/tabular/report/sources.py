"""Find the sites, vendors or annotators whose rows are dropped or doubted far more than others'."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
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
    sample, found = sample_rows(len(table), _SAMPLE_ROWS), []
    for name in names[:_MOST_SEARCHED]:
        cells = table.column(name)
        if pc.count_distinct(cells.take(sample)).as_py() > _MOST_LEVELS:
            continue
        coded = as_text(cells).combine_chunks().dictionary_encode()
        codes = coded.indices.to_numpy()[inputs.labelled]
        for flag, marked in flags.items():
            if rates := _rates(coded.dictionary, codes, marked, expected[name]):
                found.append(Source(name, flag, rates, expected[name]))
    return ([source for source in found if source.expected] or found)[:_MOST_SHOWN]


def _rates(values: pa.Array, codes: np.ndarray, marked: np.ndarray, expected: bool) -> list[Rate]:
    """Empty unless some value stands out by more than chance allows."""
    rows, flagged = (np.bincount(part, minlength=len(values)) for part in (codes, codes[marked]))
    size, total = rows.sum(), flagged.sum()
    rate = flagged / np.maximum(rows, 1)
    high = rate >= _LEAST_RATIO * (total - flagged) / np.maximum(size - rows, 1)
    high[high] = hypergeom.sf(flagged[high] - 1, size, total, rows[high]) * len(values) < _LEVEL
    concentrated = flagged[high].sum() >= _NEARLY_ALL * total and 2 * rows[high].sum() <= size
    if not high.any() or not (expected or concentrated):
        return []
    order = np.lexsort((-rate, ~high))
    listed, rest = np.split(order[rows[order] > 0], [_MOST_LISTED])
    rates = [Rate(values[i].as_py(), rows[i], flagged[i], high[i]) for i in listed.tolist()]
    others = Rate(f"({len(rest):,} more)", rows[rest].sum(), flagged[rest].sum(), False)
    return rates + [others] * bool(len(rest))
