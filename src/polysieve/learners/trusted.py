"""The reference's trusted labels, spelled as the input's are."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polysieve.encoding.spelling import BLANKS, GAP_WORDS, listing, tidy
from polysieve.learners.labels import label_key, one_column
from polysieve.learners.target import Target, as_cells, read_quantity


class Trusted(NamedTuple):
    rows: np.ndarray  # positions in the reference
    values: np.ndarray  # spelled as the target's are


def read_trusted(y_ref: Any, rows: int, target: Target) -> Trusted:
    """The known entries of `y_ref`: one for each reference row, NaN or None where unknown."""
    if y_ref is None:
        return Trusted(np.empty(0, dtype=int), target.values[:0])
    given = one_column(np.asarray(y_ref, dtype=object), warn=False)
    if len(given) != rows:
        raise ValueError(
            f"y_ref has {len(given):,} entries for {rows:,} reference rows. Give one for each, "
            "with NaN or None where the label is unknown."
        )
    if target.task == "regression":
        values = read_quantity(as_cells(given, "trusted labels"), 0, target.task)[0]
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
