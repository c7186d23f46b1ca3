"""What a target is, classes or numbers, and the checks on it and on trusted labels."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import Cells
from polysieve.encoding.numerals import not_a_number, read_numbers
from polysieve.encoding.spelling import BLANKS, GAP_WORDS, listing, tidy, value_key

MAX_CLASSES = 1_000
TASKS = ("auto", "classification", "regression")
_FEW_VALUES = 20
_UNLABELLED = ("", "?")


class Target(NamedTuple):
    task: str  # "classification" or "regression"
    values: np.ndarray  # the labels, or floats


class Trusted(NamedTuple):
    rows: np.ndarray  # positions in the reference
    values: np.ndarray  # spelled as the target's are


def read_target(y: Any, rows: int, task: str = "auto") -> Target:
    """One value for each row, none of them missing. Warns if "auto" had to guess."""
    declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    labels = _column(y, rows)
    _refuse_missing(pd.isna(labels))
    if task == "classification" or (declared and task == "auto"):
        return Target("classification", _in_one_spelling(labels))
    numbers, doubt = read_quantity(_cells(labels, "target"), 0, task)
    if doubt:
        warnings.warn(doubt, stacklevel=3)
    if numbers is None:
        return Target("classification", _in_one_spelling(labels))
    _refuse_missing(np.isnan(numbers))
    return Target("regression", numbers)


def read_quantity(cells: Cells, position: int, task: str) -> tuple[np.ndarray | None, str]:
    """A target column as floats, NaN for gaps, or None if it holds classes; and any doubt."""
    if task not in TASKS:
        raise ValueError(f"task must be one of {listing(TASKS)}, not {task!r}.")
    column, doubt = cells.columns[position], ""
    if task == "classification" or (task == "auto" and _plainly_classes(column)):
        return None, ""
    values, odd, _ = read_numbers(cells, position)
    if task == "auto":
        if len(odd) > 0.05 * len(values):
            return None, ""
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        task, certain = _likely_task(distinct, counts)
        if not certain:
            other = "regression" if task == "classification" else "classification"
            doubt = (
                f"The {len(distinct):,} different values of {cells.names[position]!r} are taken "
                f"for {'a quantity' if task == 'regression' else 'classes'}. If that is wrong, "
                f"give {cells.advice(f'--task {other}', f'task={other!r}')}."
            )
        if task == "classification":
            return None, doubt
    if len(odd):
        raise not_a_number(cells, position, odd)
    if np.isinf(values).any():
        raise ValueError(f"{cells.cell(int(np.isinf(values).argmax()), position)} is infinite.")
    return values, doubt


def _plainly_classes(column: pa.ChunkedArray) -> bool:
    distinct = column.unique()
    padded = pa.types.is_string(column.type) and pc.match_substring_regex(distinct, r"^0\d+$")
    return len(distinct) <= 2 or (padded is not False and bool(pc.any(padded).as_py()))


def _likely_task(values: np.ndarray, counts: np.ndarray) -> tuple[str, bool]:
    """For a target of numbers: the task, and whether the other one is out of the question."""
    whole, seldom = (values == np.rint(values)).all(), counts <= 2
    if len(values) <= 2 or (len(values) <= _FEW_VALUES and whole):
        return "classification", True
    if len(values) > MAX_CLASSES or counts[seldom].sum() > counts.sum() / 2:
        return "regression", True
    if not whole:
        return "regression", len(values) > _FEW_VALUES
    # Whole numbers that recur. A quantity thins out in its tails, neighbouring values are about
    # equally common, or it fills a range. Class codes are arbitrary, or count up from 0 or 1.
    logs = np.log(counts) - np.log(counts).mean()
    smooth = logs[1:] @ logs[:-1] > 0.6 * (logs @ logs) > 0
    fills_range = (np.diff(values) == np.diff(values).min()).mean() > 0.9
    numbered = values[0] in (0, 1) and values[-1] - values[0] < 1.1 * len(values)
    quantity = smooth or (not numbered and (fills_range or seldom.mean() > 0.1))
    return "regression" if quantity else "classification", False


def read_trusted(y_ref: Any, rows: int, target: Target) -> Trusted:
    """The known entries of `y_ref`: one for each reference row, NaN or None where unknown."""
    if y_ref is None:
        return Trusted(np.empty(0, dtype=int), target.values[:0])
    given = _one_column(np.asarray(y_ref, dtype=object), warn=False)
    if len(given) != rows:
        raise ValueError(
            f"y_ref has {len(given):,} entries for {rows:,} reference rows. Give one for each, "
            "with NaN or None where the label is unknown."
        )
    if target.task == "regression":
        values = read_quantity(_cells(given, "trusted labels"), 0, target.task)[0]
        assert values is not None
        known = np.flatnonzero(~np.isnan(values))
        return Trusted(known, values[known])
    codes, written = pd.factorize(given)
    classes = pd.unique(target.values)
    spelled = _as_classes(written, classes)
    known = np.flatnonzero(np.array([*(label is not None for label in spelled), False])[codes])
    labels = np.array([classes[0] if label is None else label for label in spelled])
    dtype = None if target.values.dtype.kind == "U" else target.values.dtype
    return Trusted(known, np.asarray(labels[codes[known]], dtype) if len(known) else classes[:0])


def _as_classes(written: np.ndarray, classes: np.ndarray) -> list[Any]:
    """Each trusted label as the input spells it, or None for a gap."""
    exact = {str(label): label for label in classes}
    by_key = {_class_key(label): label for label in classes}
    spelled, new = [], []
    for label in written:
        match = exact.get(str(label), by_key.get(_class_key(label)))
        if match is None and tidy(str(label)).lower() not in (*BLANKS, *GAP_WORDS):
            new.append(match := tidy(str(label)) if isinstance(classes[0], str) else label)
        spelled.append(match)
    if new:
        message = (
            f"The trusted label {listing(new)} is none of the input's: {listing(classes.tolist())}."
        )
        fits = isinstance(classes[0], str) or (
            classes.dtype.kind in "iuf" and all(_class_key(n).lstrip("-").isdigit() for n in new)
        )
        if not fits or len(new) == sum(label is not None for label in spelled):
            raise ValueError(f"{message} Spell them alike.")
        warnings.warn(f"{message} It counts as a class of its own.", stacklevel=4)
    return spelled


def _class_key(label: Any) -> str:
    key = label_key(tidy(str(label)))
    return {"true": "1", "false": "0"}.get(key, key)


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
    labels = _column(y, rows)
    _refuse_missing(pd.isna(labels))
    return _in_one_spelling(labels)


def _in_one_spelling(labels: np.ndarray) -> np.ndarray:
    if labels.dtype == object and pd.api.types.infer_dtype(labels, skipna=False) != "string":
        labels = pd.Series(labels, dtype=object).infer_objects().to_numpy()
        if pd.api.types.infer_dtype(labels).startswith("mixed"):
            raise ValueError("The labels mix text with other values; make them all text.")
    if not isinstance(labels[0], str):
        return labels
    codes, written = pd.factorize(labels)
    _refuse_missing(np.array([tidy(label) in _UNLABELLED for label in written])[codes])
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


def _column(y: Any, rows: int) -> np.ndarray:
    if y is None:
        raise ValueError("The estimator requires y to be passed, but the target y is None.")
    labels = _one_column(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
    if len(labels) != rows:
        raise ValueError(f"There are {len(labels)} labels for {rows} rows; give one for each.")
    return labels


def _one_column(values: Any, warn: bool) -> np.ndarray:
    # Imported late, as commands that only read labels can do without scikit-learn.
    from sklearn.utils.validation import column_or_1d

    return column_or_1d(values, warn=warn)


def _cells(labels: np.ndarray, role: str) -> Cells:
    return Cells.of(pd.DataFrame({"y": labels}, copy=False).infer_objects(), ["y"], role)


def _refuse_missing(missing: np.ndarray) -> None:
    if missing.any():
        raise ValueError(
            f"The label of row {missing.argmax()} is missing (NaN); drop unlabelled rows."
        )
