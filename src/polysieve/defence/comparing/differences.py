"""Name the columns in which two tables differ, and undo the differences that are only clerical.

Tables are as `TableEncoder.typed` gives them, and `unused` names the columns that are no features.
`cell` numbers the input's rows and then the reference's; rows of one cell are one draw.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.defence.comparing.column_shifts import describe_shifts
from polysieve.defence.comparing.comparison import Comparison, Pair
from polysieve.defence.comparing.rounding import find_rounding
from polysieve.defence.comparing.slip import Mend, Slip
from polysieve.defence.comparing.spellings import find_marker, find_spellings
from polysieve.defence.comparing.units import find_units
from polysieve.encoding.table import Table


@dataclass(frozen=True)
class Difference:
    column: str
    """Empty where the difference lies in all numeric columns, or in whole rows."""
    cause: str
    """Clerical: "renamed", "marker", "units" or "rounding". Or else "gaps", "lacking" (in the
    input), "new" (in the input), "deduplicated" or "distribution"."""
    text: str
    """One sentence that names the column."""


def find_differences(
    table: Table,
    reference: Table,
    names: list[str],
    cell: np.ndarray,
    unused: Collection[str] = (),
    kept: np.ndarray | None = None,
) -> list[Difference]:
    """Strongest first. Two samples of one population give none in at least 99 runs of 100.

    `kept` are the input's rows to compare, if not all.
    """
    comparison, slips, *_ = _without_block_slips(table, reference, names, cell, unused, kept)
    overall = [Difference("", slip.cause, slip.text) for slip in slips if slip.text]
    if comparison.deduplicated():
        text = (
            "The reference seems to be deduplicated: it holds each row once, while the input "
            "repeats many of them, so common values look rarer there than they are."
        )
        overall.append(Difference("", "deduplicated", text))
    found = []
    for pair in comparison.suspects():
        slips, rest = _slips(pair)
        causes = [*((slip.cause, slip.text) for slip in slips if slip.text), *describe_shifts(rest)]
        found += [(pair.strength, Difference(pair.name, *cause)) for cause in causes]
    return overall + [difference for _, difference in sorted(found, key=lambda each: -each[0])]


def reconcile(
    table: Table, reference: Table, names: list[str], cell: np.ndarray, unused: Collection[str] = ()
) -> tuple[Table, Table]:
    """Both tables in the reference's spelling and units, equally rounded, with markers as gaps.

    A table with nothing to undo is returned itself, and neither is changed in place.
    """
    comparison, _, table, reference = _without_block_slips(table, reference, names, cell, unused)
    for pair in comparison.suspects():
        for slip in _slips(pair)[0]:
            table, reference = _undo(slip, [names.index(pair.name)], table, reference)
    return table, reference


def _slips(pair: Pair) -> tuple[list[Slip], Pair]:
    """The column's slips, in the order in which to undo them, and the column without them."""
    if pair.levels is not None:
        return ([], pair) if pair.levels.unused else find_spellings(pair, pair.levels.values)
    slips: list[Slip] = []
    for recognise in find_marker, find_units, find_rounding:
        if slip := recognise(pair):
            # Stray decimals after a change of units are the conversion's, and need no mention.
            converted = any(earlier.cause == "units" for earlier in slips)
            slips.append(replace(slip, text="") if converted else slip)
            first, second = slip.input or np.asarray, slip.reference or np.asarray
            pair = replace(pair, input=first(pair.input), reference=second(pair.reference))
    return slips, pair


def _without_block_slips(
    table: Table,
    reference: Table,
    names: list[str],
    cell: np.ndarray,
    unused: Collection[str],
    kept: np.ndarray | None = None,
) -> tuple[Comparison, list[Slip], Table, Table]:
    """Undo what all columns of a wide table share, which the rarely filled ones cannot show."""
    comparison = Comparison(table, reference, names, cell, unused, kept)
    slips = [slip for pair in comparison.block() for slip in _slips(pair)[0]]
    if slips:
        numeric = sorted(pd.Index(names).get_indexer(comparison.stacked.numeric).tolist())
        for slip in slips:
            table, reference = _undo(slip, numeric, table, reference)
        comparison = Comparison(table, reference, names, cell, unused, kept)
    return comparison, slips, table, reference


def _undo(slip: Slip, columns: list[int], table: Table, reference: Table) -> tuple[Table, Table]:
    if slip.spellings:
        cells = table.iloc[:, columns[0]].array
        levels = [slip.spellings.get(level, level) for level in [*cells.categories, None]]
        table = table.copy(deep=False)
        table.isetitem(columns[0], pd.Categorical(levels)[cells.codes])
    return _mended(table, columns, slip.input), _mended(reference, columns, slip.reference)


def _mended(table: Table, columns: list[int], mend: Mend | None) -> Table:
    if mend is None:
        return table
    if sparse.issparse(table):
        table, stored = table.copy(), np.isin(table.indices, columns)
        table.data[stored] = mend(table.data[stored])
        table.eliminate_zeros()
    elif isinstance(table, pd.DataFrame):
        table = table.copy(deep=False)
        table.isetitem(columns, mend(table.iloc[:, columns].to_numpy()))
    else:
        table = table.copy()
        table[:, columns] = mend(table[:, columns])
    return table
