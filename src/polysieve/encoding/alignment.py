"""Pair the columns of two tables: by name where both have names, and otherwise by position."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from polysieve.encoding.cells import Cells
from polysieve.encoding.kinds import inspect_column
from polysieve.encoding.schema import UNUSED
from polysieve.encoding.spelling import find_names, listing
from polysieve.encoding.table import (
    Table,
    as_table,
    column_names,
    dense,
    has_names,
    take_columns,
)


def match_reference(X_ref: Any, X: Any, y: Any = None, ignore: Collection[Any] = ()) -> Table:
    """The reference with X's columns under X's names and in X's order, and without its label.

    The label is the column named like y or, if y has no name, the only one that X lacks. An
    identifier, date or free-text column, or one in `ignore`, may be missing from either table.
    """
    reference, table = as_table(X_ref, "reference"), as_table(X, "input")
    label = getattr(y, "name", None)
    if not (has_names(reference) and has_names(table)):
        if isinstance(reference, pd.DataFrame) and reference.shape[1] > table.shape[1]:
            reference = reference.drop(columns=[label], errors="ignore")
        if isinstance(table, pd.DataFrame):
            reference = in_order(reference, column_names(table))
        require_width(table, reference.shape[1])
        if has_names(table):
            return pd.DataFrame(dense(reference)).set_axis(table.columns, axis="columns")
        return reference
    names = column_names(table)
    shared = find_names(column_names(reference), names, "The reference")
    left_out = [str(name) for name in ignore if name is not None]
    input_only = _others(table, [j for j, name in enumerate(names) if name in shared], left_out)
    _refuse_lacking([name for name, why in input_only.items() if not why], "reference", "input")
    left_out += [] if label is None else [str(label)]
    extra = [name for name, why in _others(reference, shared.values(), left_out).items() if not why]
    if label is not None or len(extra) > 1:
        _refuse_lacking(extra, "input", "reference")
    matched = select_named(reference, names, shared)
    if input_only:
        matched.attrs[UNUSED] = matched.attrs.get(UNUSED, {}) | input_only
    return matched


def align(table: Table, names: Sequence[str], named: bool, optional: Collection[str]) -> Table:
    """The table's columns in the order of the reference's `names`."""
    if not (named and has_names(table)):
        require_width(table, len(names))
        return table
    found = find_names(column_names(table), names, "The input")
    lacking = [name for name in names if name not in found and name not in optional]
    _refuse_lacking(lacking, "input", "reference")
    return select_named(table, names, found)


def select_named(table: pd.DataFrame, names: Sequence[str], found: dict[str, int]) -> pd.DataFrame:
    """The columns at the `found` positions, under these names. The others are empty."""
    present = [name for name in names if name in found]
    chosen = take_columns(table, np.array([found[name] for name in present], dtype=int))
    if column_names(chosen) != present:
        chosen = chosen.set_axis(present, axis="columns")
    if len(present) == len(names):
        return chosen
    return chosen.set_axis(present, axis="columns").reindex(columns=names)


def in_order(table: Table, names: Sequence[str]) -> Table:
    """A DataFrame that holds just these columns, in their order; any other table as it is.

    Columns numbered 0, 1, ... count as unnamed, yet keep their numbers when they are reordered.
    """
    if not isinstance(table, pd.DataFrame):
        return table
    held, wanted = (
        pd.Index([re.sub(r"^x(?=\d+$)", "", name) for name in each])
        for each in (column_names(table), names)
    )
    if held.has_duplicates or not held.sort_values().equals(wanted.sort_values()):
        return table
    return take_columns(table, held.get_indexer(wanted))


def require_width(table: Table, width: int) -> None:
    if table.shape[1] != width:
        raise ValueError(
            f"The input has {table.shape[1]} columns and the reference has {width}. "
            "Give both the same feature columns."
        )


def _others(table: pd.DataFrame, shared: Collection[int], ignore: list[str]) -> dict[str, str]:
    """The table's remaining columns, each with the reason why it is no feature, or ""."""
    if len(shared) == table.shape[1]:
        return {}
    names = column_names(table)
    skipped = {*shared, *find_names(names, ignore, "The table").values()}
    positions = [j for j in range(len(names)) if j not in skipped]
    cells = Cells.of(table.iloc[:, positions], [names[j] for j in positions], "table")
    known = table.attrs.get(UNUSED, {})
    return {
        name: known.get(name) or inspect_column(cells, j).unused
        for j, name in enumerate(cells.names)
    }


def _refuse_lacking(names: list[str], role: str, other: str) -> None:
    if names:
        raise ValueError(
            f"The {role} lacks the column{'s' * (len(names) > 1)} {listing(names, 5)} of the "
            f"{other}. Give both the same feature columns."
        )
