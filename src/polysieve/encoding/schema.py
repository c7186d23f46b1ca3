"""What each column holds, as the reference shows, and other tables read by those rules.

The commands and the estimators both give cells their meaning here, and nowhere else.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from polysieve.encoding.categories import read_as_text, read_categories
from polysieve.encoding.cells import Cells
from polysieve.encoding.kinds import Column
from polysieve.encoding.numerals import not_a_number, read_numbers
from polysieve.encoding.spelling import find_names, listing
from polysieve.polynomials.threads import map_blocks

# The key, in a DataFrame's `attrs`, of the columns already known to be no features, and why.
UNUSED = "polysieve.unused"


@dataclass(frozen=True)
class Schema:
    """What it takes to read another table as the reference was read."""

    columns: Sequence[Column]
    label: str | None = None
    id: str | None = None
    task: str = "classification"
    missing: Sequence[str] = ()  # the user's own marks for a gap
    missing_numbers: Sequence[float] = ()  # those that are numbers, however a cell writes them
    fill_merged: bool = False  # whether a workbook's merged cells all hold the value

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Version 1 stored fewer fields. The defaults read a table as it did."""
        return cls(**{**stored, "columns": [Column(**column) for column in stored["columns"]]})

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if not column.unused]

    @property
    def unused(self) -> dict[str, str]:
        return {column.name: column.unused for column in self.columns if column.unused}

    def with_missing(self, markers: Sequence[str]) -> Self:
        numbers = pd.to_numeric(pd.Series(markers, dtype=object), errors="coerce").dropna()
        return replace(
            self,
            missing=[*self.missing, *markers],
            missing_numbers=[*self.missing_numbers, *map(float, numbers)],
        )

    def read(self, cells: Cells, stray: float | None = None) -> pd.DataFrame:
        """Numbers as floats, categories as such, and unused columns, which may be absent, as text.

        A word among numbers becomes `stray`, or is an error if that is None.
        """
        cells = replace(cells, missing=[*self.missing, *cells.missing])
        found = find_names(cells.names, [column.name for column in self.columns], cells.source)
        if absent := [column.name for column in self.features if column.name not in found]:
            raise ValueError(
                f"{cells.source}: no column {listing(absent)}, which the training data had. Add it."
            )
        numeric = [column for column in self.columns if column.holds_numbers]
        numbers = np.empty((len(cells), len(numeric)), order="F")
        places = {column.name: j for j, column in enumerate(numeric)}
        words = dict.fromkeys(column.name for column in self.columns if not column.holds_numbers)

        def fill(column: Column) -> None:
            if column.holds_numbers:
                values = self._numbers(cells, found[column.name], column, stray)
                numbers[:, places[column.name]] = values
            else:
                words[column.name] = _words(cells, found.get(column.name), column)

        list(map_blocks(fill, self.columns))
        frame = pd.DataFrame(numbers, columns=list(places), copy=False)
        if words:
            frame = pd.concat([frame, pd.DataFrame(words, copy=False)], axis="columns")
            frame = frame[[column.name for column in self.columns]]
        return frame

    def _numbers(
        self, cells: Cells, position: int, column: Column, stray: float | None
    ) -> np.ndarray:
        if column.words:
            cells = replace(cells, missing=[*cells.missing, *column.words])
        values, odd, _ = read_numbers(cells, position, usual=column.decimal)
        if len(odd):
            if stray is None:
                raise not_a_number(cells, position, odd)
            values[odd] = stray
        if self.missing_numbers:
            values = np.where(np.isin(values, self.missing_numbers), np.nan, values)
        return values


def _words(cells: Cells, position: int | None, column: Column) -> Any:
    if position is None:
        return pd.Series(np.full(len(cells), None), dtype=object)
    if column.spellings is None:
        return read_as_text(cells.columns[position], cells.missing)
    return read_categories(cells.columns[position], column.spellings, cells.missing, column.gap)
