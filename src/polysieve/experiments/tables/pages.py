"""A table as its function returns it: every row, and a page for people."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from polysieve.experiments.tables.runs import INTERVAL


class Sheet(NamedTuple):
    rows: pd.DataFrame
    page: pd.DataFrame
    notes: Sequence[str] = ()


def plain_page(table: pd.DataFrame, columns: Sequence[str] | Mapping[str, str]) -> pd.DataFrame:
    """These columns, under the given headings, with each interval beside its mean."""
    if not isinstance(columns, Mapping):
        columns = {name: name.replace("_", " ").capitalize() for name in columns}
    return pd.DataFrame({heading: _column(table, name) for name, heading in columns.items()})


def percent_page(
    table: pd.DataFrame, keys: list[str], by: str, columns: Mapping[str, tuple[Any, str]]
) -> pd.DataFrame:
    """A row for each value of ``keys``. Each heading names a value of ``by``, and a measure."""
    page = table[keys].drop_duplicates(ignore_index=True)
    for heading, (value, measure) in columns.items():
        if len(chosen := table.loc[table[by] == value, [*keys, measure]]):
            shares = page[keys].merge(chosen, how="left")[measure]
            page[heading] = [spelled(100 * share, "{:z.1f}") for share in shares]
    names = page[keys].replace("_", " ", regex=True)
    page[keys] = names.mask((names == names.shift()).cummin(axis=1), "")
    return page.rename(columns={key: key.capitalize() for key in keys})


def _column(table: pd.DataFrame, name: str) -> list[str]:
    if name + INTERVAL not in table:
        return [spelled(value, "{:.4g}") for value in table[name]]
    return [
        spelled(mean) + (f" ± {spelled(half_width)}" if half_width >= 0.0005 else "")
        for mean, half_width in zip(table[name], table[name + INTERVAL], strict=True)
    ]


def spelled(value: Any, number: str = "{:z.3f}") -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return (number if abs(value) < 1000 else "{:.4g}").format(value)
    return str(value)
