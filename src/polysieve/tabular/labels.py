"""Reading the label column."""

from collections.abc import Sequence

import numpy as np

from polysieve.tabular.csv_writer import as_text
from polysieve.tabular.numerals import GAPS, NUMBER_GAPS
from polysieve.tabular.options import MAX_CLASSES
from polysieve.tabular.spelling import tidy, value_key
from polysieve.tabular.table import Table, listing

# "NA" beside "EU" and "APAC" is a class; beside these, or beside numbers, it is a gap.
_TRUTH_VALUES = {"true", "false", "yes", "no", "t", "f", "y", "n"}
_FEW_ROWS = 20


def label_key(label: str) -> str:
    """Equal for spellings of one class. Single letters keep their case: a and A may differ."""
    return label if len(label) == 1 else value_key(label)


def read_labels(
    table: Table, position: int, missing: Sequence[str]
) -> tuple[np.ndarray, list[str]]:
    """Each row's class in its commonest spelling, "" where there is none, and notes."""
    coded = as_text(table.columns[position]).combine_chunks().dictionary_encode()
    codes = coded.indices.to_numpy()
    written = [tidy(label) for label in coded.dictionary.to_pylist()]
    keys = [label_key(label) for label in written]
    classes = set(keys).difference(NUMBER_GAPS)
    coded_classes = all(key in _TRUTH_VALUES or key.lstrip("-").isdigit() for key in classes)
    gaps = {*GAPS, *map(label_key, missing)}.difference(() if coded_classes else ["na"])
    gaps.update(key for key in NUMBER_GAPS if key.startswith("#"))
    spelling = dict.fromkeys(gaps, "")
    for code in np.argsort(-np.bincount(codes), kind="stable"):
        spelling.setdefault(keys[code], written[code])
    merged = [w for w, key in zip(written, keys, strict=True) if spelling[key] not in ("", w)]
    notes = [
        f"{table.path}: read the label {label!r} as {spelling[label_key(label)]!r}."
        for label in list(dict.fromkeys(merged))[:5]
    ]
    return np.array([spelling[key] for key in keys], dtype=str)[codes], notes


def check_classes(table: Table, position: int, labels: np.ndarray) -> list[str]:
    """Refuse labels that cannot train a classifier. Returns notes on the doubtful ones."""
    where = f"{table.path}, column {table.names[position]!r}"
    classes, counts = np.unique(labels[labels != ""], return_counts=True)
    if len(classes) < 2:
        held = f"only one class, {str(classes[0])!r}" if len(classes) else "no labels"
        if len(classes) and len(gaps := np.flatnonzero(labels == "")):
            gap = as_text(table.columns[position])[int(gaps[0])].as_py()
            held += f", and {len(gaps):,} gap(s) such as {gap!r}; if that is a class, rename it"
        raise ValueError(f"{where}: {held}. Add rows of another class, or check --label.")
    if len(classes) > min(MAX_CLASSES, max(counts.sum() // 2, _FEW_ROWS)):
        raise ValueError(
            f"{where}: {len(classes):,} different labels in {counts.sum():,} rows. Labels must be "
            f"classes that recur, at most {MAX_CLASSES:,}: group them, or check --label."
        )
    notes = []
    if len(unlabelled := np.flatnonzero(labels == "")):
        notes.append(
            f"{where}: {len(unlabelled):,} row(s) have no label and are left out; "
            f"the first is on {table.locate(int(unlabelled[0]))}."
        )
    if len(lone := classes[counts == 1]):
        notes.append(f"{where}: only one row has the label {listing(lone.tolist())}. A typo?")
    return notes
