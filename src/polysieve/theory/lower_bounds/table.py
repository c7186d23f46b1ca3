"""The lower-bounds table: each construction gives rows with the same columns."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from polysieve.simulation.registry import look_up
from polysieve.theory.lower_bounds.duplication import duplication_rows
from polysieve.theory.lower_bounds.massart_exact import exact_rows, schedule_rows
from polysieve.theory.lower_bounds.massart_filter import filter_rows
from polysieve.theory.lower_bounds.massart_sampled import learner_rows, noise_rows
from polysieve.theory.lower_bounds.mirror import mirror_rows
from polysieve.theory.lower_bounds.monotone import monotone_rows
from polysieve.theory.lower_bounds.rows import Row

CONSTRUCTIONS: dict[str, Callable[..., Iterator[Row]]] = {
    "monotone": monotone_rows,
    "mirror": mirror_rows,
    "duplication": duplication_rows,
    "massart_exact": exact_rows,
    "massart_noise": noise_rows,
    "massart_learners": learner_rows,
    "massart_filter": filter_rows,
    "massart_schedule": schedule_rows,
}


def construction_table(name: str, seed: int = 0, seeds: int = 5, **options: Any) -> pd.DataFrame:
    """The rows of one construction. A failed check stays in the table, with the status FAIL."""
    if seeds < 1:
        raise ValueError(f"seeds must be at least 1, not {seeds}")
    rows = look_up(CONSTRUCTIONS, name, "construction")(seed, seeds, **options)
    return pd.DataFrame(list(rows), columns=Row._fields).astype({"trials": "Int64"})
