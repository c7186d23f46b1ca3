"""Bring two tables and their labels into the form that the defence works on."""

from collections.abc import Collection
from dataclasses import dataclass
from operator import is_not

import numpy as np
import pandas as pd

from polysieve.defence.cells import equal_rows
from polysieve.defence.comparing.differences import reconcile
from polysieve.defence.pool import MOST_CLASSES, Pool, stacked
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.table import Table

# A quantity crowds in bands, as classes do. More would leave too few rows in each.
_BANDS = 4


@dataclass(frozen=True)
class Coded:
    """The labels of the input, then of the reference, as numbers that ignore their spelling."""

    codes: np.ndarray  # each input row's class, or band
    names: list[str]
    labels: np.ndarray | None  # classes, or the quantity in units of its spread
    trusted: np.ndarray  # the positions in `labels` that trusted labels fill
    classes: np.ndarray
    unit: float = 1

    @classmethod
    def unlabelled(cls, rows: int) -> "Coded":
        nothing = np.empty(0, dtype=int)
        return cls(np.zeros(rows, dtype=int), [], None, nothing, nothing)

    @classmethod
    def of_classes(
        cls, values: np.ndarray, references: int, rows: np.ndarray, trusted: np.ndarray
    ) -> "Coded":
        codes, classes = pd.factorize(values)
        known = pd.Index(classes).get_indexer(trusted)
        # A class that the input lacks says nothing about the input's labels.
        rows, known = len(codes) + rows[known >= 0], known[known >= 0]
        labels = np.zeros(len(codes) + references, dtype=np.int8)
        labels[: len(codes)], labels[rows] = codes % MOST_CLASSES, known % MOST_CLASSES
        return cls(codes, [str(name) for name in classes], labels, rows, np.asarray(classes))

    @classmethod
    def of_quantity(
        cls, values: np.ndarray, references: int, rows: np.ndarray, trusted: np.ndarray
    ) -> "Coded":
        edges = np.unique(np.quantile(values, np.arange(1, _BANDS) / _BANDS, method="lower"))
        edges = edges[edges < values.max()]
        names = [f"up to {edge:g}" for edge in edges] + [
            f"above {edges[-1]:g}" if len(edges) else ""
        ]
        centre = np.median(values)
        distance = np.abs(values - centre)
        unit = 1.5 * float(np.median(distance[distance > 0])) if distance.any() else 1.0
        labels = np.zeros(len(values) + references)
        labels[: len(values)], labels[len(values) + rows] = values - centre, trusted - centre
        labels = (labels.clip(-1e6 * unit, 1e6 * unit) / unit * 2**20).round() / 2**20
        return cls(np.searchsorted(edges, values), names, labels, len(values) + rows, edges, unit)


def comparable_pool(
    encoder: TableEncoder,
    typed: tuple[Table, Table],
    codes: np.ndarray,
    rng: np.random.Generator,
    without: Collection[str],
) -> tuple[Pool, np.ndarray]:
    """Both tables, with spellings, units and rounding made alike, and owners' rows joined.

    Also marks the input rows that hold an infinite value, or a word among numbers.
    """
    rows, equal, infinite = _encoded(encoder, *typed)
    owners = _owners(encoder, *typed)
    if "reconciling" not in without:
        # A flood of one round number must not pass for a rounded column.
        cell = equal if owners is None else np.where(owners < 0, equal, len(equal) + owners)
        alike = reconcile(*typed, encoder.columns_, cell, encoder.ignored_)
        if any(map(is_not, alike, typed)):
            rows, equal, infinite = _encoded(encoder, *alike)
    return Pool.of(rows, codes, rng, owners, "repeats" not in without, equal), infinite


def _encoded(encoder: TableEncoder, table: Table, reference: Table) -> tuple[np.ndarray, ...]:
    # Single precision is finer than the pool's grid, and takes half the memory.
    Z, Z_ref = (encoder.transform(part).astype(np.float32) for part in (table, reference))
    rows = stacked(Z, Z_ref)
    return rows, equal_rows(rows), _infinite_rows(encoder, table, Z)


def _infinite_rows(encoder: TableEncoder, table: Table, encoded: np.ndarray) -> np.ndarray:
    rows, marked = np.flatnonzero(encoded[:, -1] > 0), np.zeros(len(encoded), dtype=bool)
    if isinstance(table, pd.DataFrame):
        cells = table.iloc[rows].drop(columns=list(encoder.ignored_)).select_dtypes("float")
        marked[rows] = np.isinf(cells.to_numpy(float)).any(axis=1)
    elif len(rows):
        marked[rows] = (abs(table[rows]) == np.inf).sum(axis=1) > 0
    return marked


def _owners(encoder: TableEncoder, table: Table, reference: Table) -> np.ndarray | None:
    """Numbers for the finest ID that rows share, over both tables; -1 where it is missing."""
    best = None
    for name in sorted(encoder.identifiers_) if isinstance(table, pd.DataFrame) else ():
        own, other = (pd.factorize(part[name])[0] for part in (table, reference))
        codes = np.append(own, np.where(other < 0, -1, other + own.max() + 1))
        shared = codes.max() + 1 < np.count_nonzero(codes >= 0)
        if shared and (best is None or codes.max() > best.max()):
            best = codes
    return best
