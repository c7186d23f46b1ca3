"""What both screens look at: a sample of the two tables, as marks and as one matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr
from sklearn.preprocessing import normalize

from polysieve.defence.findings import Tables
from polysieve.defence.screens.marks import Columns, Marks, lacks
from polysieve.encoding.encoder import MAX_UNPROJECTED
from polysieve.encoding.table import Matrix, sample_rows

_SAMPLE_ROWS = 10_000  # of each table; 1% of them is still a hundred rows
_ADDED_MARKS, _ADDED_ROWS = 20, 100  # marks too rare for the sample, and rows added for each
_FARTHEST = 5  # deviations; no single cell decides a row's score


@dataclass(frozen=True)
class Scene:
    """Arrays run over the sampled input rows, then the sampled reference rows."""

    tables: Tables
    whole: Columns  # all of the input
    input: Columns
    reference: Columns
    rows: np.ndarray  # the sampled positions in the input
    labels: np.ndarray  # -1 for a reference row without a trusted label
    cell: np.ndarray
    marks: Marks

    @classmethod
    def of(cls, tables: Tables) -> "Scene":
        encoder, inputs = tables.encoder, len(tables.codes)
        pair = Columns.pair([tables.input, tables.reference], encoder.columns_, encoder.ignored_)
        rows, trusted = (sample_rows(part.numbers.shape[0], _SAMPLE_ROWS) for part in pair)
        if len(rows) < inputs:
            rows = np.union1d(rows, _rare_holders(Marks.of(*pair, only_lacking=True), tables.codes))
        own, other = pair[0].take(rows), pair[1].take(trusted)
        labels = np.append(tables.codes[rows], tables.trusted[trusted])
        cell = pd.factorize(tables.cell[np.append(rows, inputs + trusted)])[0]
        return cls(tables, pair[0], own, other, rows, labels, cell, Marks.of(own, other))

    @cached_property
    def is_input(self) -> np.ndarray:
        return np.arange(len(self.labels)) < len(self.rows)

    def free(self, taken: np.ndarray) -> np.ndarray:
        """The sampled input rows that are not among the `taken` rows of the whole input."""
        return np.append(~taken[self.rows], np.zeros(self.sizes[1], dtype=bool))

    @cached_property
    def sizes(self) -> tuple[int, int]:
        return len(self.rows), len(self.labels) - len(self.rows)

    @cached_property
    def counts(self) -> tuple[np.ndarray, np.ndarray]:
        """For each mark, the input rows and the reference rows that hold it."""
        return self.is_input @ self.marks.held, ~self.is_input @ self.marks.held

    @cached_property
    def lacking(self) -> np.ndarray:
        return lacks(self.counts[0], self.sizes[0], self.counts[1], self.sizes[1])

    @cached_property
    def _indicators(self) -> np.ndarray:
        """The marks that are columns of `X`, after the numbers: categories and words."""
        unused, others = self.tables.encoder.ignored_, self.input.others
        return np.flatnonzero(
            [
                mark.kind == "word" or (mark.column in others and mark.column not in unused)
                for mark in self.marks.marks
            ]
        )

    @cached_property
    def column_of_mark(self) -> np.ndarray:
        """Each mark's column of `X`, or -1."""
        numeric = {name: j for j, name in enumerate(self.input.numeric)}
        found = np.array([numeric.get(mark.column, -1) for mark in self.marks.marks], dtype=int)
        found[self._indicators] = len(numeric) + np.arange(len(self._indicators))
        return found

    @cached_property
    def _scale(self) -> tuple[np.ndarray, np.ndarray]:
        """The reference's centre and spread, unmoved by a few wild cells."""
        numbers = self.reference.numbers
        if sparse.issparse(numbers):
            stored = np.abs(numbers.data[np.isfinite(numbers.data) & (numbers.data != 0)])
            return np.array(0.0), np.median(stored if len(stored) else [1.0])
        glance = numbers[sample_rows(len(numbers), 1_000)]
        glance = np.sort(np.where(np.isfinite(glance), glance, np.nan), axis=0)
        last = np.maximum(np.isfinite(glance).sum(axis=0) - 1, 0)
        low, centre, high = np.nan_to_num(
            glance[np.rint(np.outer([0.005, 0.5, 0.995], last)).astype(int), np.arange(len(last))]
        )
        width = np.where(high > low, high - low, np.inf)
        spread = np.nan_to_num((np.clip(glance, low, high) - centre) / width).std(axis=0)
        return centre, np.where(high > low, spread, 1) * width

    def scaled(self, numbers: Matrix) -> Matrix:
        """Counts on a logarithmic scale in rows of length one; other numbers in deviations."""
        centre, spread = self._scale
        if sparse.issparse(numbers):
            numbers = numbers.copy()
            numbers.data = np.arcsinh(np.nan_to_num(numbers.data / spread, posinf=0, neginf=0))
            return normalize(numbers, copy=False).astype(np.float32)
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = np.clip((numbers - centre) / spread, -_FARTHEST, _FARTHEST).astype(np.float32)
        scaled[np.isnan(scaled)] = 0
        return scaled

    @cached_property
    def X(self) -> Matrix:
        parts = [self.scaled(part.numbers) for part in (self.input, self.reference)]
        indicators = self.marks.held[:, self._indicators]
        if sparse.issparse(parts[0]):
            numbers = sparse.vstack(parts, "csr")
        elif len(self._indicators) > max(MAX_UNPROJECTED, parts[0].shape[1]):
            numbers = sparse.csr_array(np.vstack(parts))
        else:
            return np.hstack([np.vstack(parts), indicators.toarray()])
        if len(self._indicators):
            return sparse.hstack([numbers, normalize(indicators.tocsr())], "csr")
        return numbers


def _rare_holders(lacking: Marks, codes: np.ndarray) -> np.ndarray:
    """Some input rows for each of the marks that are most surely tied to a label."""
    by_label = sparse.eye_array(codes.max() + 1, format="csr")[codes]
    counts = (lacking.held[: len(codes)].T @ by_label).toarray()
    expected = np.outer(counts.sum(axis=1), by_label.mean(axis=0))
    tie = rel_entr(counts, expected).sum(axis=1)
    holders = (lacking.holders(mark) for mark in np.argsort(-tie)[:_ADDED_MARKS])
    inputs = [rows[rows < len(codes)] for rows in holders]
    chosen = [rows[sample_rows(len(rows), _ADDED_ROWS)] for rows in inputs]
    return np.concatenate([np.empty(0, dtype=int), *chosen])
