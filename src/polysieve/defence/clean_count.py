"""Estimate the number of clean rows, m, from where the input is least crowded."""

from typing import NamedTuple

import numpy as np

from polysieve.filtering.cuts import find_cut

# Bands of the reference, by quantiles of the crowding score. The lowest scores are left out of
# the estimate because an adversary can also remove clean rows, and would empty them.
_BAND, _BELOW = (0.1, 0.4), (0.0, 0.2)
_ABOVE = (0.2, 0.4)
_STANDARD_ERRORS = 2.5


class CleanCount(NamedTuple):
    likely: float
    most: float


def estimate_clean_rows(
    scores: np.ndarray, reference_scores: np.ndarray, clumping: float
) -> CleanCount | None:
    """Poison only adds rows, so input per reference row has a floor where there is none.

    None means that there is no such floor: the input is another population, or poison is
    everywhere.
    """

    def ratio(band: tuple[float, float]) -> tuple[float, float]:
        """The input rows per unit of reference in a band, and the relative error of that."""
        low, high = np.quantile(reference_scores, band)
        low = low if band[0] else -np.inf
        inside = [int(((s >= low) & (s <= high)).sum()) for s in (scores, reference_scores)]
        error = np.sqrt(clumping * sum(1 / max(count, 1) for count in inside))
        return inside[0] * len(reference_scores) / max(inside[1], 1), error

    floor, error = ratio(_BAND)
    most = min(floor * np.exp(_STANDARD_ERRORS * error), len(scores))
    (below, below_error), (above, above_error) = ratio(_BELOW), ratio(_ABOVE)
    sloping = above > 2 * below * np.exp(2 * np.hypot(below_error, above_error))
    if most < min(20, len(scores) / 4) or (most < len(scores) / 4 and sloping):
        return None
    # All the rows outside the plain excess give a steadier figure, unless poison is among them.
    core = find_cut(scores, reference_scores, most, 1.5, 0, "largest_excess", standard_errors=2)
    if core is None or core.reference_tail > len(reference_scores) / 2:
        return CleanCount(most if core is None else min(floor, most), most)
    outside = (len(scores) - core.input_tail) / (1 - core.reference_tail / len(reference_scores))
    return CleanCount(min(outside, most), most)
