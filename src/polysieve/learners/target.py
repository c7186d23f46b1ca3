"""Whether a target holds classes or a quantity."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import Cells
from polysieve.encoding.numerals import not_a_number, read_numbers
from polysieve.encoding.spelling import listing
from polysieve.learners.labels import MAX_CLASSES, in_one_spelling, label_column, refuse_missing

TASKS = ("auto", "classification", "regression")
_FEW_VALUES = 20


class Target(NamedTuple):
    task: str  # "classification" or "regression"
    values: np.ndarray  # the labels, or floats


def read_target(y: Any, rows: int, task: str = "auto") -> Target:
    """One value for each row, none of them missing. Warns if "auto" had to guess."""
    declared = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
    labels = label_column(y, rows)
    refuse_missing(pd.isna(labels))
    if task == "classification" or (declared and task == "auto"):
        return Target("classification", in_one_spelling(labels))
    numbers, doubt = read_quantity(as_cells(labels, "target"), 0, task)
    if doubt:
        warnings.warn(doubt, stacklevel=3)
    if numbers is None:
        return Target("classification", in_one_spelling(labels))
    refuse_missing(np.isnan(numbers))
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


def as_cells(labels: np.ndarray, role: str) -> Cells:
    return Cells.of(pd.DataFrame({"y": labels}, copy=False).infer_objects(), ["y"], role)
