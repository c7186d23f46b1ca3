"""Checks on the labels that a classifier is handed."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

MAX_CLASSES = 1_000


def as_labels(y: Any, rows: int) -> np.ndarray:
    """One label for each row, none of them missing."""
    if y is None:
        raise ValueError("The classifier requires y to be passed, but the target y is None.")
    labels = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
    if len(labels) != rows:
        raise ValueError(f"There are {len(labels)} labels for {rows} rows; give one for each.")
    missing = np.flatnonzero(pd.isna(labels))
    if len(missing):
        raise ValueError(f"The label of row {missing[0]} is missing (NaN); drop unlabelled rows.")
    if labels.dtype == object:
        labels = pd.Series(labels, dtype=object).infer_objects().to_numpy()
        if pd.api.types.infer_dtype(labels).startswith("mixed"):
            raise ValueError("The labels mix text with other values; make them all text.")
    return labels


def find_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, at least two, and each row's position among them."""
    positions, classes = pd.factorize(labels, sort=True)
    classes = np.asarray(classes, dtype=labels.dtype)
    check_classification_targets(classes.repeat(3))
    if len(classes) < 2:
        raise ValueError(
            f"The labels hold one class only ({classes[0]}); a classifier needs at least two."
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"The labels hold {len(classes):,} classes; the limit is {MAX_CLASSES:,}. "
            "Check that y is the label column, or merge rare classes."
        )
    return classes, positions


def refuse_label_as_feature(table: Any, y: Any) -> None:
    """A model that is given its own label looks perfect, and has learned nothing."""
    if not (isinstance(table, pd.DataFrame) and isinstance(y, pd.Series)):
        return
    if y.name in list(table.columns) and table[y.name].equals(y):
        raise ValueError(
            f"The input still holds the label column. Pass X.drop(columns={y.name!r})."
        )


def storable(classes: np.ndarray) -> np.ndarray:
    """Text as a string array, which unlike an object array needs no pickle."""
    return classes.astype(str) if classes.dtype == object else classes
