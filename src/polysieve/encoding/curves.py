"""An increasing map per column that tames heavy tails and leaves light ones linear."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

# Log-concave laws reach 9, at the exponential; the rest is room for sampling error.
_LIGHT_KURTOSIS = 12
_KNOT_LEVELS = np.concatenate([[0], ndtr(np.linspace(-3.5, 3.5, 29)), [1]])
# How far past the reference's range a value can land.
OVERSHOOT = 8.0


@dataclass(frozen=True)
class Curves:
    """Piecewise linear maps, one a row. Short ones repeat their last knot."""

    knots: np.ndarray
    heights: np.ndarray

    @classmethod
    def fit(cls, matrix: np.ndarray) -> Self:
        knots, heights = np.empty((2, matrix.shape[1], len(_KNOT_LEVELS)))
        for j, column in enumerate(matrix.T):
            x, y = _fit_curve(np.sort(column))
            padded = np.minimum(np.arange(len(_KNOT_LEVELS)), len(x) - 1)
            knots[j], heights[j] = x[padded], y[padded]
        return cls(knots, heights)

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        """Past the reference's range the maps keep rising, ever more slowly, up to a cap."""
        curved = np.empty(matrix.shape, order="F")
        for j, (x, y) in enumerate(zip(self.knots, self.heights, strict=True)):
            column = np.ascontiguousarray(matrix[:, j])
            inside = np.clip(column, x[0], x[-1])
            slope = (y[-1] - y[0]) / (x[-1] - x[0])
            straight = x[1] == x[-1]
            curved[:, j] = y[0] + slope * (inside - x[0]) if straight else np.interp(inside, x, y)
            if len(outside := np.flatnonzero(column != inside)):
                excess = np.arcsinh(slope * (column[outside] - inside[outside]))
                curved[outside, j] += np.clip(excess, -OVERSHOOT, OVERSHOOT)
        return curved


def _fit_curve(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ends = ordered[[0, -1]]
    if ends[0] == ends[1]:
        return np.array([ends[0], ends[0] + 1 + abs(ends[0])]), np.array([0.0, 1.0])
    if ((ordered == ends[0]) | (ordered == ends[1])).all():
        return ends, np.array([-1.0, 1.0])
    mean, deviation = ordered.mean(), ordered.std()
    squares = ((ordered - mean) / deviation) ** 2
    if squares @ squares <= _LIGHT_KURTOSIS * len(ordered):
        return ends, (ends - mean) / deviation
    knots = np.unique(ordered[np.rint(_KNOT_LEVELS * (len(ordered) - 1)).astype(int)])
    mid_rank = (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / 2
    return knots, ndtri(mid_rank / len(ordered))
