"""Marks: the values, gaps, categories and words that several input rows share."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from polysieve.defence.describing.conditions import Above, Between, Condition, HoldsWord, equals
from polysieve.defence.describing.stacked import column_of
from polysieve.defence.screens.evidence import SURE, excess
from polysieve.encoding.encoder import MAX_UNPROJECTED
from polysieve.encoding.table import Matrix, Table, dense, sample_rows
from polysieve.polynomials.threads import map_blocks

LEAST_ROWS = 8  # fewer cannot be told from a run of ordinary wrong labels
RATIO = 4  # the reference "nearly lacks" what the input holds this many times as often
# A sparse column's exact values are read if this share is stored, so that time stays linear.
_OFTEN_STORED = 0.1
_LONG = 50_000


class Mark(NamedTuple):
    column: str
    kind: Literal["number", "gap", "level", "word", "above", "below"]
    value: Any = None

    def condition(self) -> Condition:
        if self.kind == "word":
            return HoldsWord(self.column, self.value)
        if self.kind == "above":
            return Above(self.column, self.value)
        if self.kind == "below":
            return Between(self.column, high=self.value)
        return equals(self.column, self.value)


def lacks(held: Any, rows: int, in_reference: Any, reference_rows: int) -> Any:
    return (held >= LEAST_ROWS) & (held * reference_rows >= RATIO * rows * in_reference)


@dataclass(frozen=True)
class Columns:
    """A typed table's numbers, sparse if they are many and mostly zero, and its other columns."""

    numeric: list[str]
    numbers: Matrix
    others: dict[str, pd.Series]

    @classmethod
    def pair(cls, tables: list[Table], names: list[str], unused: Collection[str]) -> list[Self]:
        floats = np.array([name not in unused for name in names])
        for table in tables:
            if isinstance(table, pd.DataFrame):
                floats &= (table.dtypes == np.float64).to_numpy()
        numeric, blocks, others = np.flatnonzero(floats), [], []
        for table in tables:
            if isinstance(table, pd.DataFrame):
                blocks.append(table.iloc[:, numeric].to_numpy(np.float64))
            else:
                blocks.append(table if floats.all() else table[:, numeric])
            others.append(
                {names[j]: column_of(table, names[j], j) for j in np.flatnonzero(~floats).tolist()}
            )
        glance = blocks[-1][sample_rows(blocks[-1].shape[0], 200)]
        thin = len(numeric) > MAX_UNPROJECTED and (glance != 0).mean() < 0.25
        blocks = [sparse.csr_array(block) if thin else dense(block) for block in blocks]
        named = [names[j] for j in numeric]
        return [cls(named, *parts) for parts in zip(blocks, others, strict=True)]

    def column(self, name: str) -> np.ndarray:
        return dense(self.numbers[:, [self.numeric.index(name)]]).ravel()

    def as_rounded(self, mark: Mark) -> Condition:
        """The mark in another table, where it is any number nearer to it than to this table's."""
        if mark.kind != "number":
            return mark.condition()
        cells, value = self.column(mark.column), mark.value
        below = cells.max(where=cells < value, initial=-np.inf)
        above = cells.min(where=cells > value, initial=np.inf)
        return Between(mark.column, below / 2 + value / 2, above / 2 + value / 2)

    def take(self, rows: np.ndarray) -> Self:
        if len(rows) == self.numbers.shape[0]:
            return self
        others = {name: cells.iloc[rows] for name, cells in self.others.items()}
        return type(self)(self.numeric, self.numbers[rows], others)


_Found = tuple[list[Mark], np.ndarray, np.ndarray]  # marks; the row and the mark of each holding


@dataclass(frozen=True)
class Marks:
    marks: list[Mark]
    held: sparse.csc_array  # input rows, then reference rows, by marks

    @classmethod
    def of(cls, table: Columns, reference: Columns, only_lacking: bool = False) -> Self:
        reader = _Reader(table.numbers.shape[0], reference.numbers.shape[0], only_lacking)
        marks: list[Mark] = []
        rows, columns = [np.empty(0, dtype=int)], [np.empty(0, dtype=int)]
        for found, holders, which in reader.read(table, reference):
            rows.append(holders)
            columns.append(which + len(marks))
            marks += found
        places = np.concatenate(rows), np.concatenate(columns)
        shape = reader.inputs + reader.references, len(marks)
        return cls(marks, sparse.csc_array((np.ones(len(places[0]), np.float32), places), shape))

    def holders(self, mark: int) -> np.ndarray:
        return self.held.indices[self.held.indptr[mark] : self.held.indptr[mark + 1]]


@dataclass(frozen=True)
class _Reader:
    inputs: int
    references: int
    only_lacking: bool

    def read(self, table: Columns, reference: Columns) -> Iterator[_Found]:
        names, own, trusted = table.numeric, table.numbers, reference.numbers
        if sparse.issparse(own):
            both = sparse.vstack([own, trusted], "csc")
            yield from self.stored(names, both)
            for j in np.flatnonzero(np.diff(both.indptr) >= _OFTEN_STORED * both.shape[0]).tolist():
                cells = both[:, [j]].toarray().ravel()
                yield self.numbers(
                    names[j], cells[: self.inputs], cells[self.inputs :], zeros=False
                )
        else:

            def of_column(j: int) -> list[_Found]:
                cells, known = own[:, j].copy(), trusted[:, j].copy()
                name = names[j]
                return [self.numbers(name, cells, known), *self.exceptions(name, cells, known)]

            # In short columns the time goes to Python, which threads cannot share.
            each = map_blocks if self.inputs > _LONG else map
            yield from chain.from_iterable(each(of_column, range(len(names))))
        for name, cells in table.others.items():
            codes, values = shared_codes(cells, reference.others[name])
            rows = np.arange(len(codes))
            levels, rows, which = self.common(rows, codes, len(values) + 1)
            spelt = iter(values.take(levels[levels > 0] - 1).tolist())
            marks = [Mark(name, "level", next(spelt)) if k else Mark(name, "gap") for k in levels]
            yield marks, rows, which
            if _is_prose(values):
                yield self.words(name, codes, values)

    def wanted(self, held: np.ndarray, in_reference: np.ndarray) -> np.ndarray:
        if self.only_lacking:
            return lacks(held, self.inputs, in_reference, self.references)
        return held >= LEAST_ROWS

    def common(self, rows: np.ndarray, codes: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
        """Of rows that hold codes: the wanted codes, and the holdings of these, renumbered."""
        held = np.bincount(codes[rows < self.inputs], minlength=size)
        wanted = self.wanted(held, np.bincount(codes, minlength=size) - held)
        kept = wanted[codes]
        return np.flatnonzero(wanted), rows[kept], (np.cumsum(wanted) - 1)[codes[kept]]

    def numbers(self, name: str, own: np.ndarray, other: np.ndarray, zeros: bool = True) -> _Found:
        """The reference holds a number wherever it would be rounded to it."""
        ordered = np.sort(own)
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        repeated = ordered[LEAST_ROWS - 1 :] == ordered[: max(len(ordered) - LEAST_ROWS + 1, 0)]
        if not repeated.any():
            return [], np.empty(0, dtype=int), np.empty(0, dtype=int)
        starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
        values, held = ordered[starts], np.diff(starts, append=len(ordered))
        finite = np.nan_to_num(values)
        edges = np.concatenate([[-np.inf], finite[:-1] / 2 + finite[1:] / 2, [np.inf]])
        often = np.flatnonzero((held >= LEAST_ROWS) & (zeros | (values != 0)))
        values, held, low, high = values[often], held[often], edges[often], edges[often + 1]
        near = np.diff(np.searchsorted(np.sort(other), [low, high], side="right"), axis=0)[0]
        wanted = np.flatnonzero(self.wanted(held, near))
        if self.only_lacking:  # among a million rows, thousands of numbers are lacking by chance
            wanted = wanted[excess(held[wanted], self.inputs, near[wanted], self.references) > SURE]
        low, high = low[wanted], high[wanted]
        marks = [Mark(name, "number", value) for value in values[wanted]]
        if not marks:
            return marks, wanted, wanted
        cells = np.concatenate([own, other])
        rows = np.flatnonzero((cells >= low[0]) & (cells <= high[-1]))
        which = np.searchsorted(high, cells[rows])
        inside = cells[rows] >= low[which]
        return marks, rows[inside], which[inside]

    def exceptions(self, name: str, own: np.ndarray, other: np.ndarray) -> Iterator[_Found]:
        """Gaps, islands, and departures from a value that most of the reference has."""
        tests: list[tuple[Mark, Callable]] = [(Mark(name, "gap"), np.isnan)]
        glance = np.sort(other[:: len(other) // 100 + 1])
        usual = glance[len(glance) // 2]
        if 2 * np.count_nonzero(glance == usual) > len(glance):
            tests.append((Mark(name, "above", usual), lambda cells: cells > usual))
            nearest = own.max(where=own < usual, initial=-np.inf)
            tests.append((Mark(name, "below", nearest), lambda cells: cells < usual))
        if (top := _island(own, other)) is not None:
            tests.append((Mark(name, "above", top[0]), lambda cells: cells > top[0]))
        if (bottom := _island(-own, -other)) is not None:
            tests.append((Mark(name, "below", -bottom[1]), lambda cells: cells <= -bottom[1]))
        for mark, test in tests:
            held = test(own)
            if np.count_nonzero(held) >= LEAST_ROWS and self.wanted(held.sum(), test(other).sum()):
                rows = np.flatnonzero(np.concatenate([held, test(other)]))
                yield [mark], rows, np.zeros_like(rows)

    def stored(self, names: list[str], both: sparse.csc_array) -> Iterator[_Found]:
        cells = both.tocoo()
        for kind, met in ("above", cells.data > 0), ("gap", np.isnan(cells.data)):
            columns, rows, which = self.common(cells.row[met], cells.col[met], len(names))
            value = 0.0 if kind == "above" else None
            yield [Mark(names[j], kind, value) for j in columns], rows, which  # type: ignore[arg-type]
        met = cells.data < 0
        columns, rows, which = self.common(cells.row[met], cells.col[met], len(names))
        nearest = np.full(len(names), -np.inf)
        np.maximum.at(nearest, cells.col[met], cells.data[met])
        yield [Mark(names[j], "below", nearest[j]) for j in columns], rows, which

    def words(self, name: str, codes: np.ndarray, texts: pd.Index) -> _Found:
        lowered = pc.utf8_lower(pa.array(texts.astype(str).tolist(), pa.large_string()))
        split = pc.utf8_split_whitespace(pc.replace_substring_regex(lowered, r"[^\pL\pN_ ]+", " "))
        words = pc.dictionary_encode(pc.list_flatten(split))
        places = pc.list_parent_indices(split).to_numpy() + 1, words.indices.to_numpy()
        shape = len(texts) + 1, len(words.dictionary)
        cells = sparse.csr_array((np.ones(len(words), dtype=bool), places), shape)[codes].tocoo()
        real = cells.col != pc.index(words.dictionary, "").as_py()
        found, rows, which = self.common(cells.row[real], cells.col[real], shape[1])
        return (
            [Mark(name, "word", w) for w in words.dictionary.take(found).to_pylist()],
            rows,
            which,
        )


def shared_codes(own: pd.Series, other: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """For input then reference rows, 0 for a gap or else one more than a place among the values."""
    (first, seen), (second, more) = _factorize(own), _factorize(other)
    merged, values = pd.factorize(pd.Index(np.asarray(seen)).append(pd.Index(np.asarray(more))))
    merged = np.append(merged + 1, 0)
    return merged[np.concatenate([first, np.where(second < 0, -1, second + len(seen))])], values


def _island(own: np.ndarray, other: np.ndarray) -> tuple[float, float] | None:
    """The ends of a gap above the reference, if the numbers beyond span less than the gap does.

    They are one value with a little noise on it.
    """
    top = np.fmax.reduce(other)
    far = np.sort(own[(own > top) & (own < np.inf)])
    if len(far) < LEAST_ROWS or not np.isfinite(top):
        return None
    steps = np.append(top, far[: len(far) - LEAST_ROWS + 1])
    j = np.diff(steps / 2).argmax()
    low, high = steps[j : j + 2]
    return (low, high) if high / 2 - low / 2 > far[-1] / 2 - high / 2 > 0 else None


def _factorize(cells: pd.Series) -> tuple[np.ndarray, Any]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.cat.codes.to_numpy(np.intp), cells.cat.categories
    return pd.factorize(cells)


def _is_prose(values: pd.Index) -> bool:
    """Whether there are many values, and most are several words rather than a code or a time."""
    glance = values[:: len(values) // 100 + 1].astype(str)
    return len(values) > 50 and 4 * sum(len(text.split()) > 2 for text in glance) > len(glance)
