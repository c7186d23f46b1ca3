"""One column's spread in some input rows and in the reference, for the template to draw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from polysieve.encoding.table import sample_rows
from polysieve.tabular.summary import number

EMPTY = "(empty)"
_BINS = 24
_MOST_LEVELS = 6
_HEAVY_TAIL = 15
_SAMPLE_ROWS = 20_000
_AXIS_CHARACTERS = 42


@dataclass(frozen=True)
class Chart:
    """For each bar, the share of the rows and of the reference that fall in it."""

    title: str
    shares: np.ndarray
    reference: np.ndarray
    ticks: list[tuple[float, str]]  # position in bars, and text
    categorical: bool = False

    @property
    def top(self) -> float:
        return float(max(self.shares.max(), self.reference.max()))

    @property
    def telling(self) -> bool:
        """Not for IDs and free text, which fall almost wholly in the last bar, "(other)"."""
        return not self.categorical or self.shares[0] + self.reference[0] > 0.02


def column_chart(cells: pd.Series, rows: np.ndarray, reference: pd.Series) -> Chart:
    parts = [
        cells.iloc[rows[sample_rows(len(rows), _SAMPLE_ROWS)]],
        reference.iloc[sample_rows(len(reference), _SAMPLE_ROWS)],
    ]
    if all(part.dtype.kind == "f" for part in parts):
        return number_chart(str(cells.name), [part.to_numpy() for part in parts])
    return _category_chart(str(cells.name), parts)


def _shares(codes: list[np.ndarray], bars: int) -> tuple[np.ndarray, np.ndarray]:
    rows, reference = (np.bincount(part, minlength=bars) / max(len(part), 1) for part in codes)
    return rows, reference


def _category_chart(title: str, parts: list[pd.Series]) -> Chart:
    parts = [pd.Series(part.to_numpy(dtype=object, na_value=EMPTY)) for part in parts]
    shares = pd.concat([part.value_counts(normalize=True) for part in parts], axis="columns")
    levels = shares.fillna(0).sum(axis="columns").nlargest(_MOST_LEVELS).index
    codes = [levels.get_indexer(part) % (len(levels) + 1) for part in parts]
    names = [*map(str, levels)] + ["(other)"] * (len(shares) > len(levels))
    return Chart(title, *_shares(codes, len(names)), list(enumerate(names)), categorical=True)


def number_chart(title: str, parts: list[np.ndarray]) -> Chart:
    """The outer bars take in everything beyond them, and gaps get a bar of their own."""
    finite = [part[np.isfinite(part)] for part in parts]
    ends = [np.quantile(part, [0.005, 0.995], method="nearest") for part in finite if len(part)]
    low, high = np.clip([np.min(ends), np.max(ends)], -1e300, 1e300) if ends else (0.0, 1.0)
    whole = all((part == np.rint(part)).all() for part in finite)
    if whole and high - low < _BINS and max(-low, high) < 1e15:
        marks = np.arange(low, high + 1)
        edges, positions = np.append(marks, high + 1) - 0.5, np.arange(len(marks)) + 0.5
    else:
        edges = _edges(low, high, finite[-1])
        marks, positions = np.rint(edges) if whole else edges, np.arange(len(edges), dtype=float)
    bars = len(edges) - 1
    codes = [np.where(np.isnan(part), bars + 1, edges[1:-1].searchsorted(part)) for part in parts]
    ticks = _ticks(positions, marks)
    if gaps := any(np.isnan(part).any() for part in parts):
        ticks = [tick for tick in ticks if tick[0] < 0.8 * bars] + [(bars + 1.5, EMPTY)]
    return Chart(title, *_shares(codes, bars + 2 * gaps), ticks)


def _ticks(positions: np.ndarray, marks: np.ndarray) -> list[tuple[float, str]]:
    """As many as fit, with enough digits to tell them apart."""
    for most in (5, 3, 2):
        step = max(-(-(len(marks) - 1) // (most - 1)), 1)
        values, first = np.unique(marks[::step], return_index=True)
        for digits in range(3, 18):
            texts = [number(value, digits) for value in values]
            printed = np.array([float(text.replace(",", "")) for text in texts])
            if (np.abs(np.diff(printed) - np.diff(values)) <= np.diff(values) / 10).all():
                break
        if len(texts) * max(map(len, texts)) <= _AXIS_CHARACTERS:
            break
    return list(zip(positions[::step][first].tolist(), texts, strict=True))


def _edges(low: float, high: float, reference: np.ndarray) -> np.ndarray:
    """Even bins, or nearly logarithmic ones where a long tail would squeeze the rest into one."""
    if low == high:
        low, high = low - max(abs(low), 1) / 2, high + max(abs(high), 1) / 2
    center = float(np.median(reference)) if len(reference) else low
    spread = np.abs(reference[reference != center] - center)
    unit = float(np.median(spread)) if len(spread) else high - low
    if high - low <= _HEAVY_TAIL * unit:
        return np.linspace(low, high, _BINS + 1)
    unit = max(unit, (high - low) * 1e-300)
    first, last = np.arcsinh((np.array([low, high]) - center) / unit)
    edges = center + unit * np.sinh(np.linspace(first, last, _BINS + 1))
    edges[[0, -1]] = low, high
    return edges
