"""Reading the label column."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polysieve.encoding.cells import as_text, distinct_text
from polysieve.encoding.spelling import BLANKS, NUMBER_GAPS, listing, tidy
from polysieve.learners.labels import MAX_CLASSES, label_key, usual_spellings
from polysieve.learners.target import read_quantity
from polysieve.tabular.file_table import FileTable
from polysieve.tabular.options import ReadOptions

# "NA" beside "EU" and "APAC" is a class; beside these, or beside numbers, it is a gap.
_TRUTH_VALUES = {"true", "false", "yes", "no", "t", "f", "y", "n"}
_FEW_ROWS = 20


def read_target_column(
    table: FileTable, position: int, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's class or number, which rows have one, and notes."""
    where = f"{table.path}, column {table.names[position]!r}"
    values, doubt = read_quantity(table.cells(options), position, options.task)
    notes = [doubt] if doubt else []
    if values is None:
        codes, classes, merges = _coded_labels(table, position, options.missing)
        notes += merges + _check_classes(table, position, codes, classes)
        values, labelled = classes[codes], (classes != "")[codes]
    else:
        labelled = ~np.isnan(values)
        if not labelled.any() or np.nanmin(values) == np.nanmax(values):
            raise ValueError(f"{where}: fewer than two different values. Check --label.")
    if len(unlabelled := np.flatnonzero(~labelled)):
        notes.append(
            f"{where}: {len(unlabelled):,} row(s) have no label and are left out; "
            f"the first is on {table.locate(int(unlabelled[0]))}."
        )
    return values, labelled, notes


def read_labels(table: FileTable, position: int, missing: Sequence[str]) -> np.ndarray:
    """Each row's class in its commonest spelling, and "" where there is none."""
    codes, classes, _ = _coded_labels(table, position, missing)
    return classes[codes]


def _coded_labels(
    table: FileTable, position: int, missing: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each row's position among the classes, the classes in order of appearance, and notes."""
    codes, distinct = distinct_text(table.columns[position])
    written = [tidy(label) for label in distinct.to_pylist()]
    keys = [label_key(label) for label in written]
    classes = set(keys).difference(NUMBER_GAPS)
    coded_classes = all(key in _TRUTH_VALUES or key.lstrip("-").isdigit() for key in classes)
    gaps = {*BLANKS, "n/a", "null", *map(label_key, missing), *(["na"] if coded_classes else [])}
    gaps.update(key for key in NUMBER_GAPS if key.startswith("#"))
    usual = usual_spellings(written, np.bincount(codes, minlength=len(written)))
    usual = ["" if key in gaps else label for key, label in zip(keys, usual, strict=True)]
    merged = {old: new for old, new in zip(written, usual, strict=True) if new not in ("", old)}
    notes = [f"{table.path}: read the label {old!r} as {new!r}." for old, new in merged.items()]
    merging, classes = pd.factorize(np.array(usual, dtype=object))
    return merging[codes], classes, notes[:5]


def _check_classes(
    table: FileTable, position: int, codes: np.ndarray, names: np.ndarray
) -> list[str]:
    """Refuse labels that cannot train a classifier. Returns notes on the doubtful ones."""
    where = f"{table.path}, column {table.names[position]!r}"
    classes, counts = names[names != ""], np.bincount(codes)[names != ""]
    if len(classes) < 2:
        held = f"only one class, {str(classes[0])!r}" if len(classes) else "no labels"
        if len(classes) and len(gaps := np.flatnonzero((names == "")[codes])):
            gap = as_text(table.columns[position])[int(gaps[0])].as_py()
            held += f", and {len(gaps):,} missing value(s) such as {gap!r}"
            held += "; if that is a class, rename it"
        raise ValueError(f"{where}: {held}. Add rows of another class, or check --label.")
    if len(classes) > min(MAX_CLASSES, max(counts.sum() // 2, _FEW_ROWS)):
        raise ValueError(
            f"{where}: {len(classes):,} different labels in {counts.sum():,} rows. Labels must be "
            f"numbers, or classes that recur (at most {MAX_CLASSES:,}). Check --label and --task."
        )
    lone = classes[counts == 1].tolist()
    return [f"{where}: only one row has the label {listing(lone)}. A typo?"] if lone else []
