"""A table as people read it: rounded, with each interval beside its mean."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from polysieve.experiments.tables.averages import INTERVAL

_CITED = "other_stated_bounds"
# Tables 1 to 4 are wide, so what was measured goes before these.
_BACKGROUND = {"concept_class", "stated_run_time", "dimension", "clean_rows", "features", "seeds"}
_VERDICTS = ("MISSED", "FAIL")


class Display(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    notes: list[str]


def display(table: pd.DataFrame) -> Display:
    shown = [name for name in table if not name.endswith(INTERVAL) and name != _CITED]
    if "concept_class" in table:
        shown.sort(key=lambda name: name in _BACKGROUND)
    columns = [_cells(table, name) for name in shown]
    header = [name.replace("_", " ") for name in shown]
    return Display(header, [list(row) for row in zip(*columns, strict=True)], _notes(table))


def is_miss(cell: str) -> bool:
    return cell in _VERDICTS


def _cells(table: pd.DataFrame, name: str) -> list[str]:
    if name + INTERVAL in table:
        return list(map(_mean, table[name], table[name + INTERVAL]))
    exact = "{:.6g}" if name in ("value", "low", "high") else "{:.4g}"
    return [
        "" if pd.isna(value) else exact.format(value) if isinstance(value, float) else str(value)
        for value in table[name]
    ]


def _mean(mean: float, half_width: float) -> str:
    if np.isnan(mean):
        return ""
    spell = "{:z.3f}" if abs(mean) < 1000 else "{:.3g}"
    return spell.format(mean) + (f" ± {spell.format(half_width)}" if half_width > 0 else "")


def _notes(table: pd.DataFrame) -> list[str]:
    """Bounds of prior work are long and repeat, so they stand once, under the table."""
    if _CITED not in table:
        return []
    cited = table.loc[table[_CITED] != "", ["concept_class", "marginal", _CITED]].drop_duplicates()
    return [
        f"Also stated for {name}, {marginal}: {text}." for name, marginal, text in cited.to_numpy()
    ]
