"""Write review.csv, in a place where no answer of the user's is lost."""

import codecs
import filecmp
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from polysieve.encoding.cells import holds_text
from polysieve.tabular.answers import (
    CHECK,
    ROW,
    check_words,
    open_review,
    read_answers,
    shown_names,
)
from polysieve.tabular.csv_writer import text_column, write_own_csv
from polysieve.tabular.file_table import FileTable
from polysieve.tabular.inputs import Inputs
from polysieve.tabular.outputs import REVIEW
from polysieve.tabular.reading import find_columns
from polysieve.tabular.staging import staged


def write_review(path: Path, inputs: Inputs, questions: np.ndarray, answers: np.ndarray) -> None:
    """The rows to label, then those of `answers`, so that the next round needs this file alone."""
    rows = np.append(questions, np.flatnonzero(pd.notna(answers))).astype(int)
    cells = inputs.reference.take(rows) if inputs.reference else []
    mark = inputs.options.decimal or "."
    labels = [
        repr(float(answer)).replace(".", mark) if isinstance(answer, float) else answer or ""
        for answer in answers[rows]
    ]
    write_own_csv(
        path,
        [
            (ROW, rows + 1),
            (inputs.schema.label or "label", text_column(labels)),
            *((name, cells[position]) for name, position in shown_names(inputs).items()),
            (CHECK, text_column(check_words(inputs, cells))),
        ],
    )
    # Without the mark, Excel misreads UTF-8 and saves it in another encoding.
    if not (content := path.read_bytes()).isascii():
        path.write_bytes(codecs.BOM_UTF8 + content)


def place_review(folder: Path, inputs: Inputs, answers: np.ndarray, overwrite: bool) -> Path:
    """review.csv, or if that must stay, the first of review-2.csv, ... that need not."""
    path = folder / REVIEW
    for number in itertools.count(2):
        if not os.path.lexists(path):
            break
        if not (reason := _reason_to_stay(path, inputs, answers, overwrite)):
            break
        inputs.notes.append(f"{path} was left as it is: {reason}")
        path = folder / f"review-{number}.csv"
    return path


def _reason_to_stay(path: Path, inputs: Inputs, answers: np.ndarray, overwrite: bool) -> str:
    if path.is_symlink() or not overwrite:
        return "it is a link." if overwrite else "--overwrite was not given."
    try:
        table = open_review(inputs, path)
        if table is None or _is_unanswered(table):
            return ""
        if inputs.reference is not None and find_columns(table, [ROW]):
            unused = np.count_nonzero(pd.isna(answers[read_answers(inputs, table).rows]))
            reason = f"this run did not use {unused:,} of its answers. "
            return reason + "To use them, give it to --reference-labels." if unused else ""
    except ValueError:
        pass
    return "it holds something other than answers for these files."


def _is_unanswered(table: FileTable) -> bool:
    """Whether this is a review file, for whichever tables, with its label column still empty."""
    ours = (table.names[0], table.names[-1]) == (ROW, CHECK)
    return ours and not holds_text(table.columns[1])


def keep_copy(path: Path, successor: Path, inputs: Inputs) -> None:
    """Before `successor` replaces a review file, save that file as the user left it."""
    if not path.exists() or filecmp.cmp(path, successor, False):
        return
    if (table := open_review(inputs, path)) is None:
        return
    if _is_unanswered(table) and table.names[2:-1] == list(shown_names(inputs)):
        return
    for number in itertools.count(1):
        copy = path.with_name(f"earlier-review-{number}.csv")
        if not os.path.lexists(copy):
            with staged([copy], overwrite=False) as stage:
                shutil.copy2(path, stage / copy.name)
        if copy.is_file() and filecmp.cmp(path, copy, False):
            break
    inputs.notes.append(f"The earlier {path.name} is kept as {copy}.")
