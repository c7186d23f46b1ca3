"""Rows of the lower-bounds table: one measured quantity each, with the check that it must meet."""

from dataclasses import dataclass
from math import inf, nan, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from polysieve.theory.intervals import mean_interval


class Expectation(NamedTuple):
    text: str
    least: float
    most: float


def at_most(limit: float) -> Expectation:
    return Expectation(f"<= {limit:.4g}", -inf, limit)


def at_least(limit: float) -> Expectation:
    return Expectation(f">= {limit:.4g}", limit, inf)


def equal_to(target: float, tolerance: float = 0) -> Expectation:
    text = f"= {target:.4g}" + (f" +- {tolerance:.2g}" if tolerance else "")
    return Expectation(text, target - tolerance, target + tolerance)


def sampling_slack(probability: float, draws: float) -> float:
    """Three standard errors of a frequency, the margin of every check on a sampled rate."""
    return 3 * sqrt(probability * (1 - probability) / draws)


class Row(NamedTuple):
    construction: str
    setting: str
    quantity: str
    role: str
    value: float
    low: float
    high: float
    trials: int | None
    expected: str
    status: str


@dataclass(frozen=True)
class Section:
    """Makes the rows of one setting. A sequence of values is a sample; a number is exact."""

    construction: str
    setting: str

    def context(self, quantity: str, values: ArrayLike) -> Row:
        """A figure that is reported and not checked."""
        return self._row(quantity, "context", values, None)

    def claim(self, quantity: str, values: ArrayLike, expected: Expectation) -> Row:
        """What the construction must achieve."""
        return self._row(quantity, "claim", values, expected)

    def control(self, quantity: str, values: ArrayLike, expected: Expectation) -> Row:
        """A measurement on a construction broken on purpose, which must show the damage."""
        return self._row(quantity, "control", values, expected)

    def _row(self, quantity: str, role: str, values: ArrayLike, check: Expectation | None) -> Row:
        value, half_width = mean_interval(values)
        text, status = "", ""
        if check:
            text, status = check.text, "pass" if check.least <= value <= check.most else "FAIL"
        trials = np.size(values) if np.ndim(values) else None
        interval = (value - half_width, value + half_width) if trials else (nan, nan)
        return Row(
            self.construction, self.setting, quantity, role, value, *interval, trials, text, status
        )
