"""Means over seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polysieve.theory.intervals import mean_interval

INTERVAL = "_ci"


def average(
    frame: pd.DataFrame, keys: Sequence[str], measures: Sequence[str], count: str = "seeds"
) -> pd.DataFrame:
    """A row for each value of ``keys``, in order of appearance, with each measure's mean.

    The half width of its 95% interval follows in a column of the same name plus ``_ci``.
    """
    values = frame[list(measures)].to_numpy(dtype=float)
    groups = frame.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()
    numbers, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    means = [
        [part for column in values[groups == number].T for part in _measured(column)]
        for number in numbers
    ]
    columns = [name + suffix for name in measures for suffix in ("", INTERVAL)]
    labels = frame.iloc[first][list(keys)].reset_index(drop=True).assign(**{count: sizes})
    return labels.join(pd.DataFrame(means, columns=columns, dtype=float))


def _measured(values: np.ndarray) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    return mean_interval(known) if len(known) else (np.nan, np.nan)


def verdict(table: pd.DataFrame, excess: str) -> np.ndarray:
    """Judge the mean of a measure less its bound. The pairing by seed keeps the interval narrow."""
    holds, unclear = table[excess] <= 1e-12, table[excess] <= table[excess + INTERVAL]
    return np.select([holds, unclear], ["holds", "within noise"], "MISSED")
