"""Means over seeds, with their uncertainty."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def mean_interval(values: ArrayLike) -> tuple[float, float]:
    """The mean and the half width of its 95% t interval, which is NaN for a single value."""
    sample = np.asarray(values, dtype=float)
    if sample.size == 0:
        raise ValueError("a mean needs at least one value; run at least one seed")
    if sample.size == 1:
        return sample.item(), float("nan")
    standard_error = sample.std(ddof=1) / np.sqrt(sample.size)
    return float(sample.mean()), float(stdtrit(sample.size - 1, 0.975) * standard_error)
