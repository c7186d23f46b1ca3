"""Say in the user's columns what sets some rows apart from the reference."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polysieve.tabular.report.charts import EMPTY
from polysieve.tabular.table import shorten

_SAMPLE_ROWS = 2_000
_MOST_SEARCHED = 30
_MOST_CONDITIONS = 4
_MOST_LEVELS = 4
_STEPS = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Condition:
    column: str
    text: str  # follows the column's name: "is between 3 and 5"
    holds: Callable[[pd.Series], np.ndarray]


@dataclass(frozen=True)
class Description:
    """A rule that summarises a cut, and the shares of its rows and of the reference that obey."""

    conditions: list[Condition]
    dropped_share: float
    reference_share: float
    columns: list[str]  # the most telling first


def describe(dropped: pd.DataFrame, reference: pd.DataFrame) -> Description:
    """Greedily add the condition that best tells the rows still covered from the reference."""
    inside, outside = _sample(dropped), _sample(reference)
    names = _promising_columns(inside, outside)
    inside, outside = inside[names], outside[names]
    conditions: list[Condition] = []
    ranked: list[str] = []
    while names and len(conditions) < _MOST_CONDITIONS and len(outside):
        found = {name: _best_condition(name, inside[name], outside[name]) for name in names}
        order = sorted(names, key=lambda name: -found[name][0])
        ranked = ranked or order
        gain, best = found[order[0]]
        hit, false_hit = best.holds(inside[best.column]), best.holds(outside[best.column])
        # A later condition must leave most of the rows covered, or it describes only a part.
        if gain < 0.25 or (conditions and hit.mean() < 0.85):
            break
        conditions.append(best)
        names.remove(best.column)
        inside, outside = inside[hit], outside[false_hit]
        if len(outside) < 0.005 * min(len(reference), _SAMPLE_ROWS):
            break
    shares = [
        float(np.all([c.holds(frame[c.column]) for c in conditions], axis=0).mean())
        for frame in (dropped, reference)
    ]
    columns = list(dict.fromkeys([*(condition.column for condition in conditions), *ranked]))
    return Description(conditions, shares[0], shares[1], columns)


def _sample(frame: pd.DataFrame) -> pd.DataFrame:
    return frame if len(frame) <= _SAMPLE_ROWS else frame.sample(_SAMPLE_ROWS, random_state=0)


def _promising_columns(inside: pd.DataFrame, outside: pd.DataFrame) -> list[str]:
    """In a wide table, the columns whose rows fall most unevenly about the reference's range."""
    numeric = inside.select_dtypes("number").columns
    if len(numeric) <= _MOST_SEARCHED:
        return list(inside.columns)
    rows, reference = inside[numeric].to_numpy(), outside[numeric].to_numpy()[:500]
    marks = np.sort(reference, axis=0)[(np.array([0.02, 0.5, 0.98]) * len(reference)).astype(int)]
    gaps = [
        np.abs(compare(rows, mark).mean(axis=0) - compare(reference, mark).mean(axis=0))
        for mark in marks
        for compare in (np.less, np.greater)
    ]
    weak = numeric[np.argsort(-np.max(gaps, axis=0), kind="stable")[_MOST_SEARCHED:]]
    return list(inside.columns.difference(weak, sort=False))


def _best_condition(name: str, inside: pd.Series, outside: pd.Series) -> tuple[float, Condition]:
    """The condition on one column with the largest difference between the two shares."""
    if inside.dtype.kind != "f":
        return _best_levels(name, inside, outside)
    empty = inside.isna().mean() - outside.isna().mean()
    rows, reference = np.sort(inside.dropna()), np.sort(outside.dropna())
    if not len(rows) or empty > 0.5:
        return empty, Condition(name, "is empty", lambda cells: cells.isna().to_numpy())
    marks = np.unique(np.quantile(rows, _STEPS, method="nearest"))
    below, through = (
        rows.searchsorted(marks, side) / len(inside)
        - reference.searchsorted(marks, side) / len(outside)
        for side in ("left", "right")
    )
    gains = np.triu(through[None, :] - below[:, None])
    first, last = np.unravel_index(gains.argmax(), gains.shape)
    low, high = marks[first], marks[last]
    if low == high:
        text = f"is {low:,.6g}"
    elif last == len(marks) - 1 and not (reference > high).any():
        text, high = f"is at least {low:,.6g}", np.inf
    elif first == 0 and not (reference < low).any():
        text, low = f"is at most {high:,.6g}", -np.inf
    else:
        text = f"is between {low:,.6g} and {high:,.6g}"
    return gains.max(), Condition(name, text, lambda cells: cells.between(low, high).to_numpy())


def _best_levels(name: str, inside: pd.Series, outside: pd.Series) -> tuple[float, Condition]:
    rows, reference = (
        part.fillna(EMPTY).value_counts(normalize=True) for part in (inside, outside)
    )
    excess = rows.sub(reference, fill_value=0).nlargest(_MOST_LEVELS)
    excess = excess[: max((excess > 0.02).sum(), 1)]
    levels = excess.index.tolist()
    text = "is " + " or ".join("empty" if v == EMPTY else f"“{shorten(v, 40)}”" for v in levels)
    return excess.sum(), Condition(name, text, lambda c: c.fillna(EMPTY).isin(levels).to_numpy())
