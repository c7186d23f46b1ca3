"""Histograms of input against reference, as numbers that the template draws in SVG."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from polysieve.encoding.spelling import shorten

_BINS = 24
_MOST_CATEGORIES = 8
_TOWERING = 5
_HEAVY_TAIL = 15
EMPTY = "(empty)"


@dataclass(frozen=True)
class Chart:
    """Heights are counts of rows; the reference is scaled to the number of clean input rows."""

    title: str
    others: np.ndarray
    dropped: np.ndarray
    reference: np.ndarray
    ticks: list[tuple[float, str]]  # position in bars, and text
    categorical: bool = False
    cut: float | None = None  # position in bars

    @property
    def heights(self) -> np.ndarray:
        return np.maximum(self.others + self.dropped, self.reference)

    @property
    def top(self) -> float:
        """The axis ends below one towering bar, such as the zeros of a count."""
        *_, second, first = np.sort([0, 1, *self.heights])
        towering = first > _TOWERING * second and not self.categorical
        return float(np.ceil(1.3 * second) if towering else first)


def number(value: float) -> str:
    """Three digits or so, without an exponent where a person would write none."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value + 0.0:.3g}"


def _chart(
    title: str, codes: list[np.ndarray], bars: int, clean_rows: float, **axis: object
) -> Chart:
    others, dropped, reference = (np.bincount(part, minlength=bars) for part in codes)
    scaled = reference * clean_rows / max(reference.sum(), 1)
    return Chart(title, others, dropped, scaled, **axis)  # type: ignore[arg-type]


def category_names(cells: pd.Series) -> np.ndarray:
    return cells.to_numpy(dtype=object, na_value=EMPTY)


def category_chart(title: str, parts: list[pd.Series], clean_rows: float) -> Chart:
    """`parts` are the other input rows, the dropped rows and the reference."""
    parts = [pd.Series(category_names(part)) for part in parts]
    shares = [part.value_counts(normalize=True) for part in parts]
    levels = pd.concat(shares, axis="columns").max(axis="columns").nlargest(_MOST_CATEGORIES).index
    codes = [levels.get_indexer(part) % (len(levels) + 1) for part in parts]
    names = [shorten(str(level), 16) for level in levels]
    names += ["(other)"] * any((part == len(levels)).any() for part in codes)
    ticks = [(bar + 0.5, name) for bar, name in enumerate(names)]
    return _chart(title, codes, len(names), clean_rows, ticks=ticks, categorical=True)


def number_chart(
    title: str, parts: list[np.ndarray], clean_rows: float, cut: float | None = None
) -> Chart:
    """The outer bars take in everything beyond them, and gaps get a bar of their own."""
    finite = [part[np.isfinite(part)] for part in parts]
    spans = [np.quantile(part, [0.005, 0.995], method="nearest") for part in finite if len(part)]
    ends = np.concatenate([*spans, [] if cut is None or not np.isfinite(cut) else [cut]])
    low, high = np.clip([ends.min(), ends.max()], -1e300, 1e300) if len(ends) else (0.0, 1.0)
    edges = _edges(low, high, finite[-1])
    bars = len(edges) - 1
    codes = [np.where(np.isnan(part), bars + 1, edges[1:-1].searchsorted(part)) for part in parts]
    whole = all((part == np.rint(part)).all() for part in finite)
    if whole and high - low < _BINS:
        edges = np.arange(low - 0.5, high + 1)
        bars = max(len(edges) - 1, 1)
        codes = [np.where(np.isnan(p), bars + 1, edges[1:-1].searchsorted(p)) for p in parts]
        ticks = [(bar + 0.5, number(low + bar)) for bar in range(0, bars, -(-bars // 6))]
    else:
        at = range(0, bars + 1, bars // 4)
        ticks = [(bar, number(np.rint(edges[bar]) if whole else edges[bar])) for bar in at]
    gaps = any(np.isnan(part).any() for part in parts)
    if gaps:
        ticks = [tick for tick in ticks if tick[0] < 0.9 * bars] + [(bars + 1.5, EMPTY)]
    position = None if cut is None else float(np.interp(cut, edges, np.arange(len(edges))))
    return _chart(title, codes, bars + 2 * gaps, clean_rows, ticks=ticks, cut=position)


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
