"""Real data sets, split at random into training, reference and test rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from polysieve.simulation.rows import Table, take

_NAMES = ("magic", "shuttle", "adult", "spambase", "bikeshare", "flights", "letter")
DATASETS = {name: f"{name}.csv.gz" for name in _NAMES}


@dataclass(frozen=True)
class Split:
    """Three disjoint parts of a table. `y_ref` is for whoever is asked to label the reference."""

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
    """Split a CSV file with a column ``label`` into shares of 40, 30 and 30%.

    Two classes become -1 and 1, and more become 0, 1, 2 and so on, in sorted order.
    The row counts are upper limits, so that one setting serves files of any size.
    """
    import pandas as pd

    table = pd.read_csv(path)
    if "label" not in table or table["label"].isna().any() or table["label"].nunique() < 2:
        raise ValueError(f"{path} needs a column 'label' with two classes or more, and no gaps.")
    codes, classes = pd.factorize(table.pop("label"), sort=True)
    y = 2.0 * codes - 1 if len(classes) == 2 else codes.astype(float)
    parts = np.split(rng.permutation(len(y)), [len(y) * 4 // 10, len(y) * 7 // 10])
    limits = (train_rows, reference_rows, test_rows)
    if any(limit is not None and limit < 1 for limit in limits):
        raise ValueError(f"Row counts must be at least 1, not {limits}.")
    rows = [part[:limit] for part, limit in zip(parts, limits, strict=True)]
    X, X_ref, X_test = (take(table, part) for part in rows)
    return Split(X, y[rows[0]], X_ref, X_test, y[rows[2]], y[rows[1]])
