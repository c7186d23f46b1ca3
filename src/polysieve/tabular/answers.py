"""Read trusted labels: the reference's own column, or review files as spreadsheets return them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from polysieve.encoding.cells import as_text, holds_text
from polysieve.encoding.spelling import listing, tidy, value_key
from polysieve.learners.labels import label_key
from polysieve.tabular.file_table import FileTable
from polysieve.tabular.fingerprints import fingerprint
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.options import DEFAULTS
from polysieve.tabular.reading import find_columns, read_table

ROW, CHECK = "reference_row", "reference_check"
UNSURE = "?"
# No spreadsheet takes a word of these letters for a number, a date or a truth value.
_CHECK_LETTERS = np.array(list("bcdfghjkmnpqrstv"))
_ROW_NUMBER = re.compile(r"(\d{1,9}|\d{1,3}(?:[,. ']\d{3}){1,2})(?:[.,]0{1,2})?")
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$"
_TRUTH = {
    **dict.fromkeys(["yes", "y", "true", "t"], "1"),
    **dict.fromkeys(["no", "n", "false", "f"], "0"),
}


@dataclass(frozen=True)
class Answers:
    """What one file says about the reference's rows."""

    table: FileTable
    lines: np.ndarray  # the rows of `table` that hold an answer
    rows: np.ndarray  # their positions in the reference
    labels: np.ndarray  # in the training file's spelling, or UNSURE


def gather_answers(inputs: Inputs, sources: Sequence[Path | str]) -> np.ndarray:
    """For each reference row its label, UNSURE or None. A source may be the reference itself."""
    reference, label = inputs.reference, inputs.schema.label
    if sources and not label:
        raise ValueError("--reference-labels needs --label, the training file's label column.")
    if sources and reference is None:
        raise ValueError(
            f"{inputs.marginal}: a named distribution has no rows to label. Give a file."
        )
    found: list[Answers] = []
    for source in map(Path, sources):
        if reference is not None and source.is_file() and source.samefile(reference.path):
            found.append(_own_answers(inputs, reference))
        elif (table := open_review(inputs, source)) is not None:
            found.append(read_answers(inputs, table))
    merged = _merge(found, len(inputs.X_ref))
    if sources and not any(len(answers.rows) for answers in found):
        inputs.notes.append(
            f"{', '.join(map(str, sources))}: no label is filled in under {label!r}, "
            "so none was used."
        )
    if reference is not None and label and all(each.table is not reference for each in found):
        for own in find_columns(reference, [label]).values():
            if holds_text(reference.columns[own].filter(pd.isna(merged))):
                inputs.notes.append(
                    f"{reference.path}: its column {reference.names[own]!r} was not used. If you "
                    "trust those labels, add --reference-labels; they settle doubtful groups."
                )
    return merged


def _own_answers(inputs: Inputs, reference: FileTable) -> Answers:
    position = _label_column(inputs, reference, "To use a filled-in review.csv, name it.")
    labels, _ = _read_cells(inputs, reference, position)
    lines = np.flatnonzero(pd.notna(labels) & (labels != UNSURE))
    return Answers(reference, lines, lines, labels[lines])


def open_review(inputs: Inputs, path: Path) -> FileTable | None:
    """None for a review file that asks nothing."""
    if path.is_file():
        header, *rows = path.read_bytes().strip().splitlines() or [b""]
        if ROW.encode() in header and not rows:
            return None
    # We write UTF-8, and a spreadsheet may save it in the encoding of the user's other files.
    for encoding in dict.fromkeys([DEFAULTS.encoding, inputs.options.encoding]):
        try:
            expected = [ROW, inputs.schema.label or ROW]
            return read_table(path, expected, replace(DEFAULTS, encoding=encoding))
        except ValueError as error:
            if not isinstance(error.__context__, UnicodeError):
                raise
    raise ValueError(f"{path}: not UTF-8 text. Save it as CSV UTF-8, or as xlsx.")


def read_answers(inputs: Inputs, table: FileTable) -> Answers:
    """Refuses a label that is no class, and a row that is not the reference's."""
    position = _label_column(inputs, table, "Keep the header of review.csv as it was written.")
    labels, foreign = _read_cells(inputs, table, position)
    if foreign:
        _refuse_typos(inputs, table, position, foreign)
    lines = np.flatnonzero(pd.notna(labels))
    rows = _reference_rows(inputs, table, lines)
    if len(lines):
        _refuse_other_rows(inputs, table, lines, rows)
    return Answers(table, lines, rows, labels[lines])


def shown_names(inputs: Inputs) -> dict[str, int]:
    """The reference's columns that a review file shows, all but its own labels, by position."""
    if (reference := inputs.reference) is None:
        return {}
    hidden = set(find_columns(reference, [inputs.schema.label or ROW, ROW, CHECK]).values())
    return {name: j for j, name in enumerate(reference.names) if j not in hidden}


def check_words(inputs: Inputs, cells: Sequence[pa.ChunkedArray]) -> np.ndarray:
    """For some rows of the reference, a word made from their cells, which ties answers to it."""
    if not cells or not len(cells[0]):
        return np.empty(0, dtype=str)
    sums = fingerprint([cells[position] for position in shown_names(inputs).values()]).rows
    return _CHECK_LETTERS[sums[:, None] >> np.arange(0, 32, 4) & 15].view("U8")[:, 0]


def _label_column(inputs: Inputs, table: FileTable, remedy: str) -> int:
    label = str(inputs.schema.label)
    # We write an apostrophe before a name that looks like a formula.
    if found := find_columns(table, [label]) or find_columns(table, [f"'{label}"]):
        return next(iter(found.values()))
    raise ValueError(f"{table.path}: no column {label!r} for --reference-labels. {remedy}")


def _read_cells(
    inputs: Inputs, table: FileTable, position: int
) -> tuple[np.ndarray, dict[str, int]]:
    """Each row's label, UNSURE or None; and for each label that the input lacks, a row with it."""
    cells = pc.utf8_trim_whitespace(as_text(table.columns[position]))
    values = inputs.labels_from(table, position)
    labels = values.astype(object)
    labels[pd.isna(values)] = None
    foreign: dict[str, int] = {}
    if inputs.task != "regression":
        codes, written = pd.factorize(cells.to_numpy())
        classes = _as_classes(written.tolist(), inputs.classes[1].tolist())[codes]
        for row in np.flatnonzero(pd.notna(labels) & pd.isna(classes)).tolist():
            foreign.setdefault(labels[row], row)
        labels = np.where(pd.notna(classes), classes, labels)
    labels[pc.equal(cells, UNSURE).to_numpy()] = UNSURE
    return labels, foreign


def _as_classes(written: list[str], classes: list[str]) -> np.ndarray:
    """The class that each spelling means, if it can mean only one; else None."""
    matched = np.full(len(written), None, dtype=object)
    for key in (_loose_key, value_key, label_key, tidy):  # a closer match comes later, and wins
        meanings = defaultdict(list)
        for name in classes:
            meanings[key(name)].append(name)
        for position, text in enumerate(written):
            if len(names := meanings.get(key(text), [])) == 1:
                matched[position] = names[0]
    return matched


def _loose_key(label: str) -> str:
    """Equal for what a spreadsheet makes of a label: 007 and 7, 0.5 and 0,50, yes and TRUE."""
    key = value_key(label.strip().removeprefix("'"))
    key = _TRUTH.get(key, key)
    return repr(float(number)) if re.match(_NUMBER, number := key.replace(",", ".")) else key


def _refuse_typos(inputs: Inputs, table: FileTable, position: int, foreign: dict[str, int]) -> None:
    """A label that the input lacks is a slip, unless the reference's own label column has it."""
    reference, known = inputs.reference, set()
    if reference is not None:
        for own in find_columns(reference, [str(inputs.schema.label)]).values():
            known = set(inputs.labels_from(reference, own))
    if typos := [row for label, row in foreign.items() if label not in known]:
        raise ValueError(
            f"{table.cell(typos[0], position)} is no class of {inputs.table.path} "
            f"({listing(sorted(inputs.classes[1].tolist()))}). "
            f"Correct it, or write {UNSURE} if none fits."
        )


def _reference_rows(inputs: Inputs, table: FileTable, lines: np.ndarray) -> np.ndarray:
    size = len(inputs.X_ref)
    if (position := find_columns(table, [ROW]).get(ROW)) is None:
        # A labelled copy of the whole reference needs no numbers.
        if len(table) == size and len(find_columns(table, inputs.features)) == len(inputs.features):
            return lines
        raise ValueError(
            f"{table.path}: no column {ROW!r}, which says whose label each line holds. "
            "Fill in the review.csv that `polysieve clean` wrote, and keep its columns."
        )
    rows = np.zeros(len(lines), dtype=int)
    for index, text in enumerate(as_text(table.columns[position]).take(lines).to_pylist()):
        if number := _ROW_NUMBER.fullmatch(tidy(text)):
            rows[index] = int(re.sub(r"\D", "", number[1]))
        if not 1 <= rows[index] <= size:
            raise ValueError(
                f"{table.cell(int(lines[index]), position)} is no row of {inputs.reference_name}, "
                f"which has {size:,}. Was this file made for another reference?"
            )
    return rows - 1


def _refuse_other_rows(
    inputs: Inputs, table: FileTable, lines: np.ndarray, rows: np.ndarray
) -> None:
    """A line is the reference's row if its check word says so, or else if all its features do."""
    reference = inputs.reference
    assert reference is not None
    check, here = find_columns(table, [CHECK]).get(CHECK), find_columns(table, inputs.features)
    fits, true_cells = np.full(len(lines), check is None and not here), reference.take(rows)
    if check is not None:
        words = pc.utf8_lower(pc.utf8_trim_whitespace(as_text(table.columns[check]).take(lines)))
        fits = words.to_numpy() == check_words(inputs, true_cells)
    if here:
        there = find_columns(reference, here)
        both = np.append(
            _plain_cells([table.columns[here[name]].take(lines) for name in here]),
            _plain_cells([true_cells[there[name]] for name in here]),
        )
        codes = pd.factorize(both)[0].reshape(2, len(here), -1).transpose(0, 2, 1)
        shown, true = np.unique(np.vstack(codes), axis=0, return_inverse=True)[1].reshape(2, -1)
        if (moved := fits & (shown != true) & np.isin(shown, true)).sum() > 1:
            raise ValueError(
                f"{table.path}, {table.locate(int(lines[moved.argmax()]))}: the cells are another "
                f"line's. Some columns were sorted without {ROW!r}; undo that, and sort whole rows."
            )
        fits |= shown == true
    if not fits.all():
        first = int(fits.argmin())
        raise ValueError(
            f"{table.path}, {table.locate(int(lines[first]))}: this is not row {rows[first] + 1} "
            f"of {reference.path}. The file was made for another reference, or the reference's "
            "rows have changed or moved. Give the reference that it was made for."
        )


def _plain_cells(columns: list[pa.ChunkedArray]) -> np.ndarray:
    """Column after column, without the case, padding and far decimals that a re-save changes."""
    cells = pa.chunked_array([chunk for column in columns for chunk in as_text(column).chunks])
    cells = pc.replace_substring(pc.utf8_lower(pc.utf8_trim(cells, " \t'")), ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None).cast(pa.float32())
    return pc.coalesce(numbers.cast(pa.string()), cells).to_numpy()


def _merge(found: list[Answers], size: int) -> np.ndarray:
    merged = np.full(size, None, dtype=object)
    for answers in found:
        merged[answers.rows[answers.labels == UNSURE]] = UNSURE
    for answers in found:
        sure = answers.labels != UNSURE
        merged[answers.rows[sure]] = answers.labels[sure]
    for answers in found:
        if (clash := (answers.labels != UNSURE) & (merged[answers.rows] != answers.labels)).any():
            first = int(clash.argmax())
            raise ValueError(
                f"{answers.table.path}, {answers.table.locate(int(answers.lines[first]))}: row "
                f"{answers.rows[first] + 1} of the reference is labelled {answers.labels[first]!r} "
                f"here and {merged[answers.rows[first]]!r} further on. Make the two agree."
            )
    return merged
