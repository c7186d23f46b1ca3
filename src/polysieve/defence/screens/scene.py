"""What both screens look at: a sample of the two tables, as marks and as one matrix."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr
from sklearn.preprocessing import normalize

from polysieve.defence.findings import Tables
from polysieve.defence.screens.evidence import SURE, excess, label_matrix
from polysieve.defence.screens.marks import Columns, Mark, Marks, lacks
from polysieve.defence.screens.opinion import Opinion, draw_folds, ridge_scores
from polysieve.encoding.encoder import MAX_UNPROJECTED
from polysieve.encoding.table import Matrix, sample_rows

_SAMPLE_ROWS = 10_000  # of each table; 1% of them is still a hundred rows
_ADDED_MARKS, _ADDED_ROWS = 20, 100  # marks too rare for the sample, and rows added for each
_STIFFNESS = 10  # the first model's penalty: too stiff to learn what a few dozen rows teach
_FARTHEST = 5  # deviations; cells beyond keep their order, but cannot decide a row's score


@dataclass(frozen=True)
class Scene:
    """Arrays run over the sampled input rows, then the sampled reference rows."""

    tables: Tables
    whole: Columns  # all of the input
    input: Columns
    reference: Columns
    rows: np.ndarray  # the sampled positions in the input
    labels: np.ndarray  # -1 for a reference row
    cell: np.ndarray
    fold: np.ndarray  # a cell lies in one fold
    marks: Marks

    @classmethod
    def of(cls, tables: Tables, rng: np.random.Generator) -> "Scene":
        encoder, inputs = tables.encoder, len(tables.codes)
        pair = Columns.pair([tables.input, tables.reference], encoder.columns_, encoder.ignored_)
        rows, trusted = (sample_rows(part.numbers.shape[0], _SAMPLE_ROWS) for part in pair)
        if len(rows) < inputs:
            rows = np.union1d(
                rows, _rare_holders(Marks.of(pair[0], pair[1], only_lacking=True), tables.codes)
            )
        own, other = pair[0].take(rows), pair[1].take(trusted)
        labels = np.append(tables.codes[rows], np.full(len(trusted), -1))
        cell = pd.factorize(tables.cell[np.append(rows, inputs + trusted)])[0]
        fold = draw_folds(cell, rng)
        return cls(tables, pair[0], own, other, rows, labels, cell, fold, Marks.of(own, other))

    @cached_property
    def is_input(self) -> np.ndarray:
        return np.arange(len(self.labels)) < len(self.rows)

    def free(self, taken: np.ndarray) -> np.ndarray:
        """The sampled input rows that are not among the `taken` rows of the whole input."""
        return np.append(~taken[self.rows], np.zeros(self.sizes[1], dtype=bool))

    def mask(self, rows: np.ndarray) -> np.ndarray:
        return np.isin(np.arange(len(self.labels)), rows, kind="table")

    def first_opinion(self, taught: np.ndarray) -> Opinion:
        """A rough model to search with. It is blind to the columns that the reference lacks."""
        blind = [
            lacking and mark.kind != "number"
            for lacking, mark in zip(self.lacking, self.marks.marks, strict=True)
        ]
        X = _zeroed(self.X, self.column_of_mark[np.flatnonzero(blind)])
        scores = ridge_scores(X, self.labels, taught, self.fold, _STIFFNESS)
        return Opinion.of([scores], self.labels, taught)

    def linear_opinion(self, taught: np.ndarray) -> Opinion:
        return Opinion.of(
            [ridge_scores(self.X, self.labels, taught, self.fold)], self.labels, taught
        )

    def without(self, marks: Iterable[int]) -> Matrix:
        """`X` with no trace of these marks: a category goes with the others of its column."""
        hidden = np.isin(self._kin, self._kin[list(marks)])
        return _zeroed(self.X, self.column_of_mark[hidden])

    @cached_property
    def _kin(self) -> np.ndarray:
        """One number for all the marks of a column, but one for each word."""
        names = [j if m.kind == "word" else m.column for j, m in enumerate(self.marks.marks)]
        return pd.factorize(np.array(names, dtype=object))[0]

    def is_word(self, mark: Mark) -> bool:
        """A word of free text, or a cell of a sparse table, which is most often a word's count."""
        counted = sparse.issparse(self.input.numbers) and mark.column not in self.input.others
        return mark.kind == "word" or counted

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
    def vanished(self) -> list[tuple[Mark, float]]:
        """The marks that the input surely lacks, each with its share of the reference."""
        inputs, references = self.sizes
        lost = Marks.of(self.reference, self.input, only_lacking=True)
        held, seen = lost.held[:references].sum(axis=0), lost.held[references:].sum(axis=0)
        sure = np.flatnonzero(excess(held, references, seen, inputs) > SURE)
        return [(lost.marks[j], held[j] / references) for j in sure]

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
            scaled = ((numbers - centre) / spread).astype(np.float32)
        far = np.abs(scaled) > _FARTHEST
        beyond = np.minimum(np.log1p(np.abs(scaled[far]) - _FARTHEST), _FARTHEST)
        scaled[far] = np.copysign(_FARTHEST + beyond, scaled[far])
        scaled[np.isnan(scaled)] = 0
        return scaled

    @cached_property
    def numbers(self) -> Matrix:
        parts = [self.scaled(part.numbers) for part in (self.input, self.reference)]
        return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)

    @cached_property
    def X(self) -> Matrix:
        """What models learn from: the numbers, then categories and words."""
        numbers, indicators = self.numbers, self.marks.held[:, self._indicators]
        if len(self._indicators) == 0:
            return numbers
        if sparse.issparse(numbers) or len(self._indicators) > max(
            MAX_UNPROJECTED, numbers.shape[1]
        ):
            return sparse.hstack([sparse.csr_array(numbers), indicators], "csr")
        return np.hstack([numbers, indicators.toarray()])


def _zeroed(X: Matrix, columns: np.ndarray) -> Matrix:
    """X with zeros in these columns; -1 stands for none."""
    if not (columns >= 0).any():
        return X
    kept = np.ones(X.shape[1], dtype=np.float32)
    kept[columns[columns >= 0]] = 0
    if sparse.issparse(X):
        return sparse.csr_array((X.data * kept[X.indices], X.indices, X.indptr), X.shape)
    return X * kept


def _rare_holders(lacking: Marks, codes: np.ndarray) -> np.ndarray:
    """Some input rows for each of the marks that are most surely tied to a label."""
    by_label = label_matrix(codes, codes.max() + 1)
    counts = (lacking.held[: len(codes)].T @ by_label).toarray()
    expected = np.outer(counts.sum(axis=1), by_label.mean(axis=0))
    tie = rel_entr(counts, expected).sum(axis=1)
    holders = (lacking.holders(mark) for mark in np.argsort(-tie)[:_ADDED_MARKS])
    inputs = [rows[rows < len(codes)] for rows in holders]
    chosen = [rows[sample_rows(len(rows), _ADDED_ROWS)] for rows in inputs]
    return np.concatenate([np.empty(0, dtype=int), *chosen])
