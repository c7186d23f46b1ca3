"""Where crowding begins, by the test of Algorithm 1's line 8 on the survey's scores."""

import numpy as np

from polysieve.defence.cells import cell_counts
from polysieve.defence.chance import STANDARD_ERRORS
from polysieve.defence.oddities import LEAST_GROUP
from polysieve.defence.pool import Pool
from polysieve.filtering.cuts import find_cut

# Poison only adds rows, so the least crowded parts of the reference show the clean density. The
# very least are left out, because the input may also lack some region.
_FLOOR = (0.1, 0.5)
# Fewer rows than this cannot teach the labels, so that many count as calm in any case.
_LEAST_CALM = 100
# Once a crowd is certain, this many standard errors will do to widen it.
_BAND_ERRORS = 2


def tail_test(
    score: np.ndarray, pool: Pool, selectivity: float, least_share: float
) -> tuple[float, float]:
    """The score above which the input is crowded, and the clean rows per reference row."""
    own, reference = score[pool.is_input], score[~pool.is_input & pool.drawn]
    draws, reference_draws = pool.draws[pool.is_input], pool.draws[~pool.is_input]
    if len(reference) < LEAST_GROUP:
        return np.inf, draws.sum() / reference_draws.sum()
    low, high = np.quantile(reference, _FLOOR)
    inside = max(draws @ ((own >= low) & (own <= high)), 1)
    due = np.count_nonzero((reference >= low) & (reference <= high))
    error = np.exp(STANDARD_ERRORS / 2 * np.sqrt(1 / inside + 1 / due))
    least = min(least_share * len(own), draws.sum())
    m, most = np.clip(inside / due * len(reference) * np.array([1, error]), least, draws.sum())
    # A tail that holds no reference row is not thereby empty, and repeats widen every margin.
    one_table = np.minimum(*cell_counts(pool.cell, pool.inputs)) == 0
    repeats = np.bincount(pool.cell, pool.draws * one_table)
    clumping = 1 + repeats @ (repeats - 1).clip(0) / pool.draws.sum()
    evident = find_cut(
        own,
        reference,
        most,
        selectivity,
        margin=2 * STANDARD_ERRORS / reference_draws.sum(),
        rule="largest_excess",
        weight=draws,
        standard_errors=STANDARD_ERRORS * np.sqrt(clumping),
    )
    if evident is None:
        return np.inf, draws.sum() / reference_draws.sum()
    widest = find_cut(own, reference, m, selectivity, 0, "largest_excess", draws) or evident
    calmest = np.sort(own)[min(_LEAST_CALM, len(own) // 2)]
    threshold = max(min(widest.threshold, evident.threshold), (low + high) / 2, calmest)
    return threshold, m / reference_draws.sum()


def narrowed(threshold: float, score: np.ndarray, pool: Pool, allowed: float) -> float:
    """The highest threshold that leaves out no band of scores which is crowded in its own right.

    A real crowd carries any cut that holds it past the test, with whatever chance adds below it.
    `allowed` is the number of input rows for each reference row that is not yet crowding.
    """
    rows = np.flatnonzero(score > threshold)
    if not len(rows):
        return threshold
    edges = np.unique(np.quantile(score[rows], np.linspace(0, 1, 200), method="lower"))
    edges = np.append(threshold, edges)
    band = np.searchsorted(edges, score[rows])
    counts = (
        np.bincount(band, (pool.draws * table)[rows], len(edges)).cumsum()
        for table in (pool.is_input, ~pool.is_input)
    )
    # For each edge, the bands from it down to each lower one.
    own, other = (np.maximum(below[:, None] - below, 0) for below in counts)
    crowded = (own - allowed * other > _BAND_ERRORS * np.sqrt(allowed * (own + other))).any(axis=1)
    return float(edges[np.flatnonzero(~crowded)[-1]]) if crowded[-1] else threshold
