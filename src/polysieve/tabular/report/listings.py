"""Rows of the user's file as the report lists them: examples, and the index to look rows up in."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from polysieve.encoding.cells import as_text
from polysieve.tabular.sifting import Cleaning

_MOST_INDEXED = 10_000
_INDEX_CHARACTERS = 500_000


class Listing(NamedTuple):
    names: list[str]
    rows: list[tuple[str, ...]]


class Index(NamedTuple):
    listing: Listing
    complete: bool
    holds_all_flagged: bool  # every row that is dropped or in a group


def list_rows(cleaning: Cleaning, positions: np.ndarray, columns: list[str]) -> Listing:
    """`positions` count the rows that were filtered, which are those with a label."""
    return _listing(cleaning, np.flatnonzero(cleaning.inputs.labelled)[positions], columns)


def index_rows(cleaning: Cleaning) -> Index:
    """Every row if they fit; else first the dropped, then the grouped, then the most doubted."""
    inputs, _, result = cleaning
    rank = 4.0 * ~result.keep + 2 * (result.group > 0) + np.nan_to_num(result.label_doubt)
    rank = inputs.per_file_row(rank, 1.5)  # rows without a label need no explaining
    most = min(len(rank), _MOST_INDEXED)
    rows = np.argpartition(-rank, most - 1)[:most]
    rows = rows[np.argsort(-rank[rows], kind="stable")]
    sizes = np.zeros(most, dtype=int)
    for name in filter(None, (inputs.schema.id, inputs.schema.label)):
        sizes += pc.utf8_length(as_text(inputs.table.column(name).take(rows))).to_numpy()
    rows = np.sort(rows[sizes.cumsum() <= _INDEX_CHARACTERS])
    listing = _listing(cleaning, rows, [], with_group=True)
    return Index(listing, len(rows) == len(rank), len(rows) >= int(np.sum(rank > 1)))


def _listing(
    cleaning: Cleaning, rows: np.ndarray, columns: list[str], with_group: bool = False
) -> Listing:
    inputs, _, result = cleaning
    table, labelled = inputs.table, inputs.labelled[rows]
    at = np.maximum(np.flatnonzero(inputs.labelled).searchsorted(rows, "right") - 1, 0)

    # A long file has only its labels and IDs at hand; other cells are fetched from a few rows.
    fetched = dict(zip(table.names, table.take(rows), strict=True)) if columns else {}

    def written(*names: str | None) -> list[tuple[str, list[str]]]:
        chosen = filter(None, dict.fromkeys(names))
        cells = {n: fetched[n] if fetched else table.column(n).take(rows) for n in chosen}
        return [(name, as_text(column).to_pylist()) for name, column in cells.items()]

    decisions = np.where(
        labelled, np.where(result.keep[at], "kept", "dropped"), "dropped: no label"
    )
    listed = [("Row", [str(row + 1) for row in rows]), *written(inputs.schema.id)]
    listed.append(("Decision", decisions.tolist()))
    if with_group:
        listed.append(("Group", [str(number or "") for number in result.group[at] * labelled]))
    listed += written(inputs.schema.label)
    if inputs.y is not None:
        doubt = np.where(labelled, result.label_doubt[at], np.nan).tolist()
        listed.append(("Label doubt", ["" if np.isnan(d) else f"{d:.2f}" for d in doubt]))
    listed += written(*(name for name in columns if name != inputs.schema.id))
    names, cells = zip(*listed, strict=True)
    return Listing(list(names), list(zip(*cells, strict=True)))
