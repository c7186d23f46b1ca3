"""The rows that the estimator behind the filter learns from: kept, relabelled and trusted."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from polysieve.defence.result import FilterResult
from polysieve.encoding.table import Table, dense, sample_rows, take_rows
from polysieve.learners.trusted import Trusted

# Differences that put the reference's cells on another scale than the input's.
CLERICAL = ("renamed", "marker", "units")


class Training(NamedTuple):
    table: Table
    values: np.ndarray
    params: Mapping[str, Any]  # the user's arguments for the estimator's `fit`

    def take(self, rows: np.ndarray) -> "Training":
        cut = {name: np.asarray(self.params[name])[rows] for name in self._per_row}
        return Training(take_rows(self.table, rows), self.values[rows], {**self.params, **cut})

    def joined(self, table: Table, values: np.ndarray) -> "Training":
        """With further rows, which get the mean weight."""
        if others := [name for name in self._per_row if not name.endswith("sample_weight")]:
            warnings.warn(
                f"The trusted rows have no {others[0]!r}, so the model does not learn from them.",
                stacklevel=4,
            )
            return self
        weights = {
            name: np.append(self.params[name], np.full(len(values), np.mean(self.params[name])))
            for name in self._per_row
        }
        both = np.append(self.values, values)
        return Training(_stacked(self.table, table), both, {**self.params, **weights})

    @property
    def _per_row(self) -> list[str]:
        return [
            name
            for name, value in self.params.items()
            if isinstance(value, list | tuple | np.ndarray | pd.Series | pd.DataFrame)
            and len(value) == len(self.values)
            and not ("eval_" in name or name.endswith("_val"))
        ]


@dataclass(frozen=True)
class UsableRows:
    """All that the filter leaves to learn from. The error bound refits on parts of it."""

    input: Training  # every row, with the suggested labels put in
    kept: np.ndarray
    relabelled: np.ndarray
    reference: Table
    trusted: Trusted

    @classmethod
    def of(cls, given: Training, result: FilterResult, reference: Table, trusted: Trusted) -> Self:
        # A row that was dropped for its label alone comes back with the one that trusted labels
        # point to. Without it, the model would have to guess in that region.
        relabelled, values = _relabelled(given.values, result.suggested)
        # Trusted rows in other units or words than the input's would mislead the estimator.
        if any(difference.cause in CLERICAL for difference in result.differences):
            trusted = Trusted(trusted.rows[:0], trusted.values[:0])
        kept = np.flatnonzero(result.keep)
        return cls(given._replace(values=values), kept, relabelled, reference, trusted)

    def whole(self) -> Training:
        return self.part(self.kept, self.trusted.rows)

    def part(self, rows: np.ndarray, trusted_rows: np.ndarray) -> Training:
        """These kept and trusted rows, and as large a share of the relabelled ones."""
        count = round(len(self.relabelled) * len(rows) / max(len(self.kept), 1))
        back = self.relabelled[sample_rows(len(self.relabelled), count)]
        training = self.input.take(np.union1d(rows, back))
        chosen = np.isin(self.trusted.rows, trusted_rows)
        if not chosen.any():
            return training
        table = take_rows(self.reference, self.trusted.rows[chosen])
        return training.joined(table, self.trusted.values[chosen])


def _relabelled(values: np.ndarray, suggested: Mapping[int, Any]) -> tuple[np.ndarray, np.ndarray]:
    """The rows that have a suggested label, and all labels with those put in."""
    rows = np.array(sorted(suggested), dtype=int)
    if not len(rows):
        return rows, values
    labels = np.array([suggested[row] for row in rows.tolist()])
    values = values.astype(
        np.result_type(values, labels) if values.dtype.kind == "U" else values.dtype
    )
    values[rows] = labels
    return rows, values


def _stacked(first: Table, second: Table) -> Table:
    if sparse.issparse(first):
        return sparse.vstack([first, sparse.csr_array(second)], "csr")
    if not isinstance(first, pd.DataFrame) and not isinstance(second, pd.DataFrame):
        return np.vstack([first, dense(second)])
    first = pd.DataFrame(first)
    second = pd.DataFrame(dense(second)).set_axis(first.columns, axis="columns")
    both = pd.concat([first, second], ignore_index=True)
    return both.astype(dict.fromkeys(first.select_dtypes("category"), "category"))
