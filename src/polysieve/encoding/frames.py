"""Apply the typing rules to a table that is already in memory."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.encoding.cells import Cells
from polysieve.encoding.kinds import Column, inspect_column
from polysieve.encoding.schema import UNUSED, Schema
from polysieve.encoding.spelling import find_names, listing
from polysieve.encoding.table import Table, column_names, dense

# Unnamed columns beyond this many are a block of measurements, with no identifier among them.
MAX_INSPECTED = 128


def infer_schema(reference: Table, given: Mapping[str, str]) -> Schema:
    """`given` names the columns that the user leaves out, with the reasons."""
    names = column_names(reference)
    reasons = dict(getattr(reference, "attrs", {}).get(UNUSED, {}))
    for name, position in find_names(names, given, "The reference").items():
        reasons[names[position]] = given[name]
    columns = {name: Column(name, unused=reasons.get(name, "")) for name in names}
    if isinstance(reference, pd.DataFrame) or len(names) <= MAX_INSPECTED:
        open_ = [j for j, name in enumerate(names) if name not in reasons]
        frame = pd.DataFrame(dense(reference), copy=False).iloc[:, open_]
        cells = Cells.of(frame, [names[j] for j in open_], "reference")
        columns |= {name: inspect_column(cells, j) for j, name in enumerate(cells.names)}
    for column in columns.values():
        if column.words:
            warnings.warn(
                f"Column {column.name!r} of the reference holds {listing(column.words, 3)} among "
                "its numbers, which is read as missing. If it holds categories, give it the dtype "
                "`category`.",
                stacklevel=2,
            )
    return Schema(list(columns.values()))


def read_frame(table: Table, schema: Schema, stray: float | None, with_unused: bool) -> Table:
    """An aligned table with the schema's types. What has its type already is not copied.

    A numeric matrix stays one where it can, and unused columns stay as they are unless asked for.
    """
    if not isinstance(table, pd.DataFrame):
        if not schema.missing and all(column.spellings is None for column in schema.columns):
            return table
        table = pd.DataFrame(table.toarray() if sparse.issparse(table) else table, copy=False)
    names = [column.name for column in schema.columns]
    frame = table.set_axis(names, axis="columns").reset_index(drop=True)
    floats = [dtype == np.float64 and not schema.missing for dtype in table.dtypes]
    pending = [
        j
        for j, column in enumerate(schema.columns)
        if (with_unused if column.unused else not (column.holds_numbers and floats[j]))
    ]
    if not pending:
        return frame
    part = table.iloc[:, pending]
    if not schema.missing and all(
        schema.columns[j].holds_numbers and dtype.kind in "biuf"
        for j, dtype in zip(pending, part.dtypes, strict=True)
    ):
        numbers = part.to_numpy(np.float64, na_value=np.nan)
        read = pd.DataFrame(numbers, columns=[names[j] for j in pending], copy=False)
    else:
        # A few float columns come along: they bear on what the comma in "1,234" means.
        shown = sorted({*pending, *np.flatnonzero(floats)[:8].tolist()})
        cells = Cells.of(table.iloc[:, shown], [names[j] for j in shown], "input")
        read = replace(schema, columns=[schema.columns[j] for j in pending]).read(cells, stray)
    rest = frame.iloc[:, np.delete(np.arange(len(names)), pending)]
    return pd.concat([rest, read], axis="columns")[names]
