"""What a cell holds: a number, a word or nothing. No cell's reading depends on another's."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_GAPS = ["", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat"]
_TRUTH = {"true": "1", "false": "0"}


class Cells(NamedTuple):
    """A column's distinct values, read once each. The last one stands for a missing cell."""

    codes: np.ndarray  # per row, an index into the other fields
    text: pd.Series  # stripped; empty for a gap
    number: np.ndarray  # NaN for a gap or a word

    @property
    def is_word(self) -> np.ndarray:
        return np.isnan(self.number) & (self.text != "").to_numpy()

    @property
    def levels(self) -> np.ndarray:
        """Category names, with 1, 1.0 and "1" spelled alike."""
        levels = self.text.to_numpy(dtype=object, copy=True)
        numeric = ~np.isnan(self.number)
        levels[numeric] = [f"{value:.17g}" for value in self.number[numeric]]
        return levels


def holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "biufm"


def read_cells(column: pd.Series) -> Cells:
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: split column {column.name!r} in two.")
    try:
        codes, values = pd.factorize(column)
    except TypeError:
        raise ValueError(
            f"Column {column.name!r} holds lists or other containers. Each cell must be a "
            "string or a number: spread them over columns."
        ) from None
    text = pd.Series([*values.astype(str).tolist(), ""], dtype="string").str.strip()
    folded = text.str.lower()
    gap = folded.isin(_GAPS)
    number = pd.to_numeric(folded.mask(gap).replace(_TRUTH), errors="coerce")
    return Cells(
        np.where(codes < 0, len(values), codes),
        text.mask(gap, ""),
        number.to_numpy(np.float64, na_value=np.nan),
    )


def read_numbers(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The column as floats, NaN for gaps and words, and the positions of the words."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if holds_numbers(column):
        return column.to_numpy(np.float64, na_value=np.nan), np.empty(0, dtype=int)
    cells = read_cells(column)
    return cells.number[cells.codes], np.flatnonzero(cells.is_word[cells.codes])
