"""Real data sets, split at random into training, reference and test rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from polysieve.simulation.rows import Table, take

DATASETS = {name: f"{name}.csv.gz" for name in ("magic", "shuttle", "adult", "spambase")}


@dataclass(frozen=True)
class Split:
    """Three disjoint parts of a table. Labels are ±1; `y_ref` is for whoever is asked to label."""

    X: Table
    y: np.ndarray
    X_ref: Table
    X_test: Table
    y_test: np.ndarray
    y_ref: np.ndarray


def split_dataset(
    path: str | Path,
    rng: np.random.Generator,
    train_rows: int | None = None,
    reference_rows: int | None = None,
    test_rows: int | None = None,
) -> Split:
    """Split a CSV file with a 0/1 column ``label`` into shares of 40, 30 and 30%.

    The row counts are upper limits, so that one setting serves files of any size.
    """
    import pandas as pd

    table = pd.read_csv(path)
    if "label" not in table or set(table["label"]) != {0, 1}:
        raise ValueError(f"{path} needs a column 'label' that holds 0 and 1, and nothing else.")
    y = 2.0 * table.pop("label").to_numpy() - 1
    parts = np.split(rng.permutation(len(y)), [len(y) * 4 // 10, len(y) * 7 // 10])
    limits = (train_rows, reference_rows, test_rows)
    if any(limit is not None and limit < 1 for limit in limits):
        raise ValueError(f"Row counts must be at least 1, not {limits}.")
    rows = [part[:limit] for part, limit in zip(parts, limits, strict=True)]
    X, X_ref, X_test = (take(table, part) for part in rows)
    return Split(X, y[rows[0]], X_ref, X_test, y[rows[2]], y[rows[1]])
