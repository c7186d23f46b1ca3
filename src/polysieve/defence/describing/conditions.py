"""Conditions on one column. Each tests exactly what its text says."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polysieve.defence.describing.stacked import spell

# A number of more characters was computed, and its last digits mean nothing to a reader.
_LONG_NUMBER = 12


@dataclass(frozen=True)
class Condition:
    column: str

    @property
    def text(self) -> str:
        """What follows the column's name: "is between 3 and 5"."""
        raise NotImplementedError

    def test(self, cells: pd.Series) -> np.ndarray:
        raise NotImplementedError

    def shortened(self, numbers: np.ndarray) -> "Condition":
        """One with fewer digits that just the same of these numbers meet, if there is one."""
        return self


@dataclass(frozen=True)
class OneOf(Condition):
    """Numbers, categories or cells of an unused column. None stands for a gap."""

    values: tuple[Any, ...]

    @property
    def text(self) -> str:
        return "is " + " or ".join(map(quote, self.values))

    def test(self, cells: pd.Series) -> np.ndarray:
        met = cells.isin([value for value in self.values if value is not None])
        if None in self.values:
            met = met | cells.isna() | cells.isin([""])
        return met.to_numpy(bool)

    def shortened(self, numbers: np.ndarray) -> Condition:
        value = self.values[0] if len(self.values) == 1 else None
        if not isinstance(value, float) or len(spell(value)) <= _LONG_NUMBER or value.is_integer():
            return self
        for decimals in _decimals(value, least_digits=6):
            short = RoundsTo(self.column, float(np.round(value, decimals)), decimals)
            if np.array_equal(short.test(pd.Series(numbers)), numbers == value):
                return short
        return self


@dataclass(frozen=True)
class RoundsTo(Condition):
    value: float
    decimals: int

    @property
    def text(self) -> str:
        return f"rounds to {self.value:.{self.decimals}f}"

    def test(self, cells: pd.Series) -> np.ndarray:
        with np.errstate(over="ignore"):
            return (cells.round(self.decimals) == self.value).to_numpy(bool, na_value=False)


def equals(column: str, value: Any) -> OneOf:
    return OneOf(column, (value,))


def blank(column: str) -> OneOf:
    return OneOf(column, (None,))


@dataclass(frozen=True)
class Unseen(Condition):
    """For rows that hold too many different new values to list."""

    seen: tuple[Any, ...]

    @property
    def text(self) -> str:
        return "is a value that the reference lacks"

    def test(self, cells: pd.Series) -> np.ndarray:
        return ~OneOf(self.column, (None, *self.seen)).test(cells)


@dataclass(frozen=True)
class Between(Condition):
    """Both ends count."""

    low: float = -np.inf
    high: float = np.inf

    @property
    def text(self) -> str:
        if self.high == np.inf:
            return f"is at least {spell(self.low)}" if self.low > -np.inf else "is not empty"
        if self.low == -np.inf:
            return f"is at most {spell(self.high)}"
        return f"is between {spell(self.low)} and {spell(self.high)}"

    def test(self, cells: pd.Series) -> np.ndarray:
        return cells.between(self.low, self.high).to_numpy(bool, na_value=False)

    def shortened(self, numbers: np.ndarray) -> "Between":
        low = _short_end(self.low, numbers[numbers < self.low])
        return Between(self.column, low, -_short_end(-self.high, -numbers[numbers > self.high]))


@dataclass(frozen=True)
class Above(Condition):
    value: float

    @property
    def text(self) -> str:
        return f"is above {spell(self.value)}"

    def test(self, cells: pd.Series) -> np.ndarray:
        return (cells > self.value).to_numpy(bool, na_value=False)

    def shortened(self, numbers: np.ndarray) -> Condition:
        return Above(self.column, -_short_end(-self.value, -numbers[numbers > self.value]))


@dataclass(frozen=True)
class HoldsWord(Condition):
    """As a whole word, in any letter case."""

    word: str

    @property
    def text(self) -> str:
        return f"holds the word {quote(self.word)}"

    def test(self, cells: pd.Series) -> np.ndarray:
        search = re.compile(rf"(?<!\w){re.escape(self.word)}(?!\w)", re.IGNORECASE).search
        codes, texts = pd.factorize(cells)
        return np.array([*(bool(search(str(text))) for text in texts.tolist()), False])[codes]


def _decimals(value: float, least_digits: int) -> range:
    """The numbers of decimals to try, which show at least so many digits."""
    if not 0 < abs(value) < 1e15:
        return range(0)
    return range(max(0, least_digits - 1 - int(np.floor(np.log10(abs(value))))), 15)


def _short_end(low: float, lower: np.ndarray) -> float:
    """A lower end with fewer decimals that still lies above all of `lower`."""
    below = lower.max(initial=-np.inf)
    for decimals in _decimals(low, least_digits=2):
        short = np.floor(low * 10**decimals) / 10**decimals
        if below < short <= low:
            return float(short)
    return low


def quote(value: Any) -> str:
    if value is None:
        return "empty"
    return f"“{value}”" if isinstance(value, str) else spell(value)
