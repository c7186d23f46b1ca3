"""Conditions on one column. Each tests exactly what its text says."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polysieve.defence.stacked import spell


@dataclass(frozen=True)
class Condition:
    column: str

    @property
    def text(self) -> str:
        """What follows the column's name: "is between 3 and 5"."""
        raise NotImplementedError

    def test(self, cells: pd.Series) -> np.ndarray:
        raise NotImplementedError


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


@dataclass(frozen=True)
class Above(Condition):
    value: float

    @property
    def text(self) -> str:
        return f"is above {spell(self.value)}"

    def test(self, cells: pd.Series) -> np.ndarray:
        return (cells > self.value).to_numpy(bool, na_value=False)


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


def quote(value: Any) -> str:
    if value is None:
        return "empty"
    return f"“{value}”" if isinstance(value, str) else spell(value)


def percent(share: float) -> str:
    """Rounded, but to 0% or 100% only if that is exact."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.01 else f"{share:.0%}"
