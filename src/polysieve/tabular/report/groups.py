"""Say in the user's columns which kinds of row a cut removed."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from polysieve.encoding.table import sample_rows
from polysieve.tabular.report.charts import category_names
from polysieve.tabular.report.conditions import Condition, best_condition

_SAMPLE_ROWS = 3_000
_MOST_SEARCHED = 40
_MOST_CONDITIONS = 4
_MOST_GROUPS = 5
_LEAST_SHARE = 0.06
_LEAST_RATIO = 4
_LEAST_IMPROVEMENT = 1.06
_MARKS = np.array([0.02, 0.5, 0.98])

_Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Group:
    """The dropped rows that meet these conditions, and belong to no earlier group."""

    conditions: list[Condition]
    rows: np.ndarray  # positions among the dropped rows

    def matches(self, frame: pd.DataFrame) -> np.ndarray:
        """Which rows of another table meet the conditions."""
        return _meet(self.conditions, _as_arrays(frame[[c.column for c in self.conditions]]))


def find_groups(dropped: pd.DataFrame, reference: pd.DataFrame) -> tuple[list[Group], list[str]]:
    """Cover the dropped rows with short rules, one after another. Also ranks the columns."""
    reference = reference.iloc[sample_rows(len(reference), 4 * _SAMPLE_ROWS)]
    reference = reference.drop(columns=list(reference.attrs.get("polysieve.unused", ())))
    dropped = dropped[reference.columns]
    names = _promising_columns(dropped.iloc[sample_rows(len(dropped), _SAMPLE_ROWS)], reference)
    inside, outside = (_as_arrays(frame[names]) for frame in (dropped, reference))
    left, least = np.arange(len(dropped)), _LEAST_SHARE * len(dropped)
    groups: list[Group] = []
    ranked: list[str] = []
    while len(groups) < _MOST_GROUPS and len(left) >= max(least, 1):
        sample = _take(inside, left[sample_rows(len(left), _SAMPLE_ROWS)])
        conditions, order = _grow_rule(sample, outside)
        ranked = ranked or order
        met, share = _meet(conditions, inside)[left], _meet(conditions, outside).mean()
        # Any one row has some rule to itself, so a rule must gather several, or all there are.
        if met.sum() < max(least, min(5, len(dropped))) or met.mean() < _LEAST_RATIO * share:
            break
        groups.append(Group(conditions, left[met]))
        left = left[~met]
    by_depth = [g.conditions[i] for i in range(2) for g in groups if i < len(g.conditions)]
    return groups, list(dict.fromkeys([*(condition.column for condition in by_depth), *ranked]))


def _grow_rule(inside: _Columns, outside: _Columns) -> tuple[list[Condition], list[str]]:
    conditions: list[Condition] = []
    order: list[str] = []
    floor = 0.002 + 1 / len(next(iter(outside.values())))
    covered = matched = 1.0
    while len(conditions) < min(_MOST_CONDITIONS, len(inside)) and matched:
        merit = partial(_evidence, covered, matched, floor)
        free = [name for name in inside if all(name != c.column for c in conditions)]
        found = [best_condition(name, inside[name], outside[name], merit) for name in free]
        found.sort(key=lambda condition: -condition.merit)
        order, best = order or [condition.column for condition in found], found[0]
        if conditions and best.merit <= _LEAST_IMPROVEMENT * max(conditions[-1].merit, 0):
            break
        conditions.append(best)
        hit, false_hit = _meet([best], inside), _meet([best], outside)
        covered, matched = covered * hit.mean(), matched * false_hit.mean()
        inside, outside = _take(inside, hit), _take(outside, false_hit)
    return conditions, order


def _evidence(
    covered: float, matched: float, floor: float, rows: np.ndarray, reference: np.ndarray
) -> np.ndarray:
    """Share times log ratio, which prefers "exactly 77" to a wide range that merely holds it."""
    rows, reference = covered * rows, matched * reference
    return rows * np.log((rows + floor) / (reference + floor))


def _as_arrays(frame: pd.DataFrame) -> _Columns:
    return {
        str(name): cells.to_numpy() if cells.dtype.kind == "f" else category_names(cells)
        for name, cells in frame.items()
    }


def _take(columns: _Columns, rows: np.ndarray) -> _Columns:
    return {name: cells[rows] for name, cells in columns.items()}


def _meet(conditions: list[Condition], columns: _Columns) -> np.ndarray:
    return np.logical_and.reduce([c.test(columns[c.column]) for c in conditions])


def _promising_columns(inside: pd.DataFrame, outside: pd.DataFrame) -> list[str]:
    """In a wide table, the columns whose rows fall most unevenly about the reference's range."""
    numeric = inside.select_dtypes("number").columns
    if len(numeric) <= _MOST_SEARCHED:
        return list(inside.columns)
    rows, reference = (
        frame.iloc[sample_rows(len(frame), 1000)][numeric].to_numpy() for frame in (inside, outside)
    )
    marks = np.sort(reference, axis=0)[(_MARKS * len(reference)).astype(int)]
    gaps = [
        np.abs(compare(rows, mark).mean(axis=0) - compare(reference, mark).mean(axis=0)) / noise
        for mark, noise in zip(marks, np.sqrt(_MARKS * (1 - _MARKS)), strict=True)
        for compare in (np.less, np.greater)
    ]
    weak = numeric[np.argsort(-np.max(gaps, axis=0), kind="stable")[_MOST_SEARCHED:]]
    return list(inside.columns.difference(weak, sort=False))
