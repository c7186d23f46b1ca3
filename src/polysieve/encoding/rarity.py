"""Where to draw the line between rare and common, so that clean data do not look poisoned.

Whatever the reference saw fewer than t times is pooled. Fresh clean rows fall into that pool
more often than the reference's own rows do, by the mass of what it saw exactly t times
(Good-Turing). The filter would take a large surplus for poison.
"""

from collections.abc import Iterable

import numpy as np


def fair_threshold(counts: np.ndarray, rows: int, choices: Iterable[int]) -> int:
    """The first choice of t whose surplus is negligible, or 0."""
    mass = np.bincount(counts, counts, minlength=counts.max() + 3)
    pooled = np.cumsum(mass)
    for least in choices:
        # Gaps among the counts are chance, so the next count has a say too.
        surplus = mass[least : least + 2].sum() / 2
        if surplus <= max(8, 0.002 * rows, 0.05 * pooled[min(least, len(mass)) - 1]):
            return least
    return 0


def small_thresholds(rows: int) -> range:
    """From 3 down to 1; in a short table, a row or two are not rare."""
    return range(min(3, 1 + rows // 100), 0, -1)
