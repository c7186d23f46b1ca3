"""Checks on a column of labels, and one spelling for each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from polysieve.encoding.spelling import tidy, value_key

MAX_CLASSES = 1_000
_UNLABELLED = ("", "?")


def label_key(label: str) -> str:
    """Equal for spellings of one class. Single letters keep their case: a and A may differ."""
    return label if len(label) == 1 else value_key(label)


def usual_spellings(written: Sequence[str], counts: np.ndarray) -> list[str]:
    """For each of these different labels, the commonest spelling of its class."""
    keys = [label_key(tidy(label)) for label in written]
    usual: dict[str, str] = {}
    for position in np.argsort(-counts, kind="stable"):
        usual.setdefault(keys[position], written[position])
    return [usual[key] for key in keys]


def as_labels(y: Any, rows: int) -> np.ndarray:
    """One class for each row, none of them missing, and each in one spelling."""
    labels = label_column(y, rows)
    refuse_missing(pd.isna(labels))
    return in_one_spelling(labels)


def in_one_spelling(labels: np.ndarray) -> np.ndarray:
    if labels.dtype == object and pd.api.types.infer_dtype(labels, skipna=False) != "string":
        labels = pd.Series(labels, dtype=object).infer_objects().to_numpy()
        if pd.api.types.infer_dtype(labels).startswith("mixed"):
            raise ValueError("The labels mix text with other values; make them all text.")
    if not isinstance(labels[0], str):
        return labels
    codes, written = pd.factorize(labels)
    refuse_missing(np.array([tidy(label) in _UNLABELLED for label in written])[codes])
    usual = usual_spellings(written.tolist(), np.bincount(codes))
    return labels if usual == written.tolist() else np.array(usual, labels.dtype)[codes]


def find_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, at least two, and each row's position among them."""
    positions, classes = pd.factorize(labels, sort=True)
    classes = np.asarray(classes, dtype=labels.dtype)
    if (
        classes.dtype.kind == "f"
        and not (np.isfinite(classes) & (classes == classes.round())).all()
    ):
        raise ValueError(
            "Unknown label type: the labels are continuous. Use FilteredRegressor for a quantity, "
            "or give classes as text."
        )
    if len(classes) < 2:
        raise ValueError(
            f"The labels hold one class only ({classes[0]}); a classifier needs at least two."
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(
            f"The labels hold {len(classes):,} classes; the limit is {MAX_CLASSES:,}. "
            "Use FilteredRegressor for a quantity, or merge rare classes."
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


def label_column(y: Any, rows: int) -> np.ndarray:
    if y is None:
        raise ValueError("The estimator requires y to be passed, but the target y is None.")
    labels = one_column(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
    if len(labels) != rows:
        raise ValueError(f"There are {len(labels)} labels for {rows} rows; give one for each.")
    return labels


def one_column(values: Any, warn: bool) -> np.ndarray:
    # Imported late, as commands that only read labels can do without scikit-learn.
    from sklearn.utils.validation import column_or_1d

    return column_or_1d(values, warn=warn)


def refuse_missing(missing: np.ndarray) -> None:
    if missing.any():
        raise ValueError(
            f"The label of row {missing.argmax()} is missing (NaN); drop unlabelled rows."
        )
