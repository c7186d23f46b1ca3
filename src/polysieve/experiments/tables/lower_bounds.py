"""The lower-bound constructions of both papers."""

from typing import Any

import pandas as pd

from polysieve.theory.lower_bounds.table import construction_table


def compute(lower_bounds: list[dict[str, Any]], seed: int, seeds: int) -> pd.DataFrame:
    tables = []
    for entry in lower_bounds:
        options: dict[str, Any] = {"seeds": seeds} | entry
        tables.append(construction_table(options.pop("construction"), seed, **options))
    return pd.concat(tables, ignore_index=True)
