"""Rows that are odd in themselves: absurd or far values, and floods of one row."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from polysieve.defence.cells import cell_counts, equal_rows
from polysieve.defence.findings import Finding
from polysieve.defence.pool import Pool
from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.threads import map_blocks

# Encoded units beyond the reference's range grow as the log of the distance. These are about 30
# and about 500 standard deviations.
_FAR, _ABSURD = 4.0, 7.0
# With fewer rows than this, no count says anything.
LEAST_GROUP = 25
# What more of the input shares is its units or its code for a gap, and no accident.
_MOST_ABSURD = 0.25
# A flood is this many times larger than any repeat that either table makes a habit of.
_FLOOD = 10


def overshoot(pool: Pool, infinite: np.ndarray) -> np.ndarray:
    """For each input row, how far past the reference's range its worst column lies."""
    rows, reference = np.split(pool.Z, [pool.inputs])
    # The range of a column that seldom varies is poorly known, so its values must lie farther out.
    head = reference[:10_000]
    slack = np.float32(0.9) * ((head != np.median(head, axis=0)).sum(axis=0) < LEAST_GROUP)

    def by_blocks(work: Callable[[np.ndarray], np.ndarray], table: np.ndarray) -> np.ndarray:
        # Turned, as numpy is slow across a short last axis.
        blocks = map_blocks(lambda part: work(table[part].T.copy()), row_slices(*table.shape))
        return np.concatenate(list(blocks))

    ends = by_blocks(lambda Z: np.array([Z.min(axis=1), Z.max(axis=1)]), reference)
    low, high = (ends.min(axis=0) - slack)[:, None], (ends.max(axis=0) + slack)[:, None]
    beyond = by_blocks(lambda Z: np.maximum(Z - high, low - Z).max(axis=0), rows)
    return np.where(infinite, np.inf, beyond)


def absurd_rows(pool: Pool, beyond: np.ndarray) -> list[Finding]:
    """Single rows can wreck a fit, yet are too few for any test of counts."""
    classes, absurd = pool.classes[: pool.inputs], beyond > _ABSURD
    # A class that lies out there as a whole is a rare class, which the reference happens to lack.
    sizes = np.bincount(classes)
    apart = (np.bincount(classes, beyond > _FAR) > sizes / 2) & (sizes > 1) & (sizes < sizes.max())
    rows = np.flatnonzero(absurd & ~(apart[classes] & np.isfinite(beyond)))
    if not 0 < len(rows) <= _MOST_ABSURD * pool.inputs:
        return []
    evidence = (
        "Each row holds a value that is no finite number, or lies hundreds of standard deviations "
        "outside the reference's range. A few such rows can wreck a model, whatever their labels."
    )
    return [Finding("extreme", rows, rows, evidence)]


def far_misfits(beyond: np.ndarray, labels: np.ndarray, fits: np.ndarray) -> list[Finding]:
    """A handful of far rows escapes every test of counts, so each is judged by its own label."""
    far = (beyond > _FAR) & (beyond <= _ABSURD)
    rows = np.flatnonzero(far & ~fits)
    if labels.dtype.kind != "f":
        rows = rows[np.isin(labels[rows], labels[beyond <= _FAR])]
    evidence = (
        "Each row lies dozens of standard deviations outside the reference's range, with a label "
        "that a model of the other rows contradicts."
    )
    return [Finding("extreme", rows, rows, evidence)] if far.sum() < LEAST_GROUP else []


def floods(pool: Pool) -> list[Finding]:
    """One row repeated far more often than any other, thinned to the count that is its due."""
    inputs = pool.inputs
    if pool.copies.max() <= 1:
        return []
    equal = equal_rows(pool.Z)
    own, other = cell_counts(equal, inputs)
    # A table that holds every row many times over has a habit, and no flood.
    habit = np.quantile(
        np.bincount(equal[:inputs])[np.unique(equal[:inputs])], 0.95, method="lower"
    )
    habit = max(habit, other[own == 0].max(initial=1))
    large = own >= max(LEAST_GROUP, _FLOOD * habit)
    scale = (np.sum(~large[:inputs]) + 1) / (np.sum(~large[inputs:]) + 1)
    due = np.maximum(scale * other, 1)
    rows = np.flatnonzero((large & (own >= _FLOOD * due) & (pool.copies > 1))[:inputs])
    if not len(rows):
        return []
    # The rarer labels stay first, so that a row's own label outlives its flood's.
    pair = equal[rows] * (pool.reference_class + 1) + pool.classes[rows]
    _, label, size = np.unique(pair, return_inverse=True, return_counts=True)
    rows = rows[np.argsort(size[label], kind="stable")]
    spare = pd.Series(rows).groupby(equal[rows]).cumcount().to_numpy() >= np.rint(due[rows])
    evidence = (
        f"One row occurs {own[rows].max():,} times, where the reference explains about "
        f"{due[rows][own[rows].argmax()]:,.0f}. Copies add nothing, so only that many stay."
    )
    return [Finding("copies", np.sort(rows), np.sort(rows[spare]), evidence)]
