"""Find the columns in which two tables may differ beyond chance, and measure by how much."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtri

from polysieve.defence.cells import equal_rows
from polysieve.defence.describing.stacked import Levels, Stacked
from polysieve.defence.two_shares import deviance
from polysieve.encoding.table import Table, sample_rows

MOST_COLUMNS = 128  # examined one by one; a wider table is also examined as one block
STEPS = np.array([1000, 100, 10, 5, 1, 0.5, *(10.0 ** -np.arange(1, 7))])  # that people round to
_FALSE_ALARM = 0.005  # over all columns, for two samples of one population
_MOST_ROWS = 10_000  # of each table; they show a difference of three points in a share
_MOST_CELLS = 500_000  # of each table, which bounds the cost of a wide one
_FEWEST_ROWS = 300  # however wide it is
_MARKS = np.array([0.005, 0.02, 0.05, *np.arange(0.1, 0.95, 0.1), 0.95, 0.98, 0.995])
_BLOCKS = 20  # of neighbouring rows, whose means show slow swings
_ROWS_A_VALUE = 20  # an unused column with rarer values names rows, not kinds of row


@dataclass(frozen=True)
class Pair:
    """One column of both tables: floats, or indices into `levels.values`."""

    name: str
    input: np.ndarray
    reference: np.ndarray
    drawn: tuple[np.ndarray, np.ndarray]  # in each, the cells that count as evidence
    threshold: float  # the deviance that chance does not reach
    levels: Levels | None = None

    @cached_property
    def draws(self) -> tuple[np.ndarray, np.ndarray]:
        return self.input[self.drawn[0]], self.reference[self.drawn[1]]

    @cached_property
    def inflation(self) -> float:
        """How many neighbouring draws are worth one independent draw."""
        return sum(map(_inflation, self.draws)) / 2

    @cached_property
    def strength(self) -> float:
        """The largest deviance of any share, over the threshold."""
        if not all(map(len, self.draws)):
            return 0.0
        if self.levels is None:
            largest = _number_deviance(*(part[None] for part in self.draws))[0]
        else:
            largest = _level_deviance(*self.draws).max()
        return float(largest / self.threshold / self.inflation)

    def differ(self, share: Any, other: Any, ordered: bool = True) -> Any:
        """Whether shares of the input's and the reference's draws differ beyond chance."""
        found = deviance(share, len(self.draws[0]), other, len(self.draws[1]))
        return found > self.threshold * (self.inflation if ordered else 1)

    def filled(self) -> Self:
        """A numeric column without its gaps."""
        first, second = ~np.isnan(self.input), ~np.isnan(self.reference)
        if first.all() and second.all():
            return self
        drawn = self.drawn[0][first], self.drawn[1][second]
        return replace(self, input=self.input[first], reference=self.reference[second], drawn=drawn)


class Comparison:
    """Samples of both tables, stacked, and the draws among them."""

    def __init__(
        self,
        table: Table,
        reference: Table,
        names: list[str],
        cell: np.ndarray,
        unused: Collection[str] = (),
        kept: np.ndarray | None = None,
    ) -> None:
        """`kept` are the rows of `table` to compare, if not all."""
        width = max(
            part.nnz // part.shape[0] + MOST_COLUMNS if sparse.issparse(part) else len(names)
            for part in (table, reference)
        )
        most = min(max(_MOST_CELLS // width, _FEWEST_ROWS), _MOST_ROWS)
        rows, trusted = (sample_rows(part.shape[0], most) for part in (table, reference))
        rows = rows if kept is None else kept[sample_rows(len(kept), most)]
        self.stacked = Stacked.of([(table, rows), (reference, trusted)], names, unused)
        self.inputs = len(rows)
        # In samples of one size, whatever is done to both leaves equal populations equal.
        size = min(len(rows), len(trusted))
        even = np.append(sample_rows(len(rows), size), len(rows) + sample_rows(len(trusted), size))
        self._content = pd.factorize(_contents(self.stacked)[even])[0].reshape(2, size)
        cells = pd.factorize(cell[np.append(rows, table.shape[0] + trusted)[even]])[0]
        drawn = np.zeros(len(rows) + len(trusted), dtype=bool)
        drawn[even] = _draws(cells.reshape(2, size), self._content).ravel()
        self.drawn = drawn[: self.inputs], drawn[self.inputs :]
        tests = len(self.stacked.numeric) * (len(_MARKS) + len(STEPS) + 1) + sum(
            len(column.values) for column in self._levels.values()
        )
        self.threshold = float(chdtri(1, _FALSE_ALARM / max(tests, 1)))

    def suspects(self) -> list[Pair]:
        """The columns that would differ if their draws were independent, strongest first."""
        names, numbers = self._numbers()
        parts = [
            part[:, drawn] for part, drawn in zip(self._split(numbers), self.drawn, strict=True)
        ]
        scores = np.maximum(_number_deviance(*parts), _grid_deviance(*parts)).tolist()
        columns: list[tuple[str, np.ndarray, Levels | None]] = [
            (name, column, None) for name, column in zip(names, numbers, strict=True)
        ]
        for name, levels in self._levels.items():
            columns.append((name, levels.codes, levels))
            first, second = self._split(levels.codes)
            scores.append(_level_deviance(first[self.drawn[0]], second[self.drawn[1]]).max())
        strongest = np.argsort(np.negative(scores), kind="stable")[:MOST_COLUMNS]
        return [
            Pair(name, *self._split(cells), self.drawn, self.threshold, levels)
            for name, cells, levels in (columns[j] for j in strongest if scores[j] > self.threshold)
        ]

    def block(self) -> list[Pair]:
        """For a wide table, its cells other than zero as one column, if that is suspect."""
        if len(self.stacked.numeric) <= MOST_COLUMNS:
            return []
        numbers, samples = self.stacked.numbers, []
        for part in numbers[: self.inputs], numbers[self.inputs :]:
            values = part.data if sparse.issparse(part) else part[part != 0]
            samples.append(values[sample_rows(len(values), part.shape[0]), None])
        if not all(map(len, samples)):
            return []
        cell = np.arange(sum(map(len, samples)))
        return Comparison(samples[0], samples[1], [""], cell).suspects()

    def deduplicated(self) -> bool:
        """Whether the input repeats many of the reference's rows, and the reference none."""
        first, second = (np.bincount(part, minlength=self._content.size) for part in self._content)
        return bool(second.max() == 1 and (first[second > 0] > 1).sum() > self.threshold)

    @cached_property
    def _levels(self) -> dict[str, Levels]:
        """Leaves out identifiers, free text, and unused columns that only one table has."""

        def comparable(codes: np.ndarray) -> bool:
            return bool(codes.any()) and len(pd.unique(codes)) * _ROWS_A_VALUE <= len(codes)

        return {
            name: column
            for name, column in self.stacked.levels.items()
            if not column.unused
            or all(
                comparable(p[d]) for p, d in zip(self._split(column.codes), self.drawn, strict=True)
            )
        }

    def _numbers(self) -> tuple[list[str], np.ndarray]:
        """Each numeric column as a row. Of a sparse table, those whose sums differ most."""
        names, numbers = self.stacked.numeric, self.stacked.numbers
        if not sparse.issparse(numbers):
            return names, np.ascontiguousarray(numbers.T)
        signs = np.append(
            self.drawn[0] / self.drawn[0].sum(), -1 * self.drawn[1] / self.drawn[1].sum()
        )
        scores = [
            np.abs(signs @ part) / np.sqrt(signs**2 @ part.power(2) + np.finfo(float).tiny)
            for part in (numbers.sign(), abs(numbers).log1p())
        ]
        chosen = np.sort(np.argsort(-np.fmax(*scores), kind="stable")[: MOST_COLUMNS // 2])
        return [names[j] for j in chosen], numbers[:, chosen].T.toarray()

    def _split(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return cells[..., : self.inputs], cells[..., self.inputs :]


def off_grid(values: np.ndarray, step: float | np.ndarray) -> np.ndarray:
    """Which values are no multiple of `step`, even allowing for single precision."""
    with np.errstate(over="ignore", invalid="ignore"):
        steps = values / step
        return np.abs(steps - np.rint(steps)) > np.finfo(np.float32).eps * np.abs(steps)


def _contents(stacked: Stacked) -> np.ndarray:
    """A number for each row that only equal rows share."""
    numbers = stacked.numbers
    if sparse.issparse(numbers):  # a random mixture of its values stands for a row
        numbers = numbers.arcsinh()
        np.nan_to_num(numbers.data, copy=False, nan=1e3, posinf=2e3, neginf=3e3)
        numbers = numbers @ np.random.default_rng(0).random(numbers.shape[1])
    codes = [column.codes for column in stacked.levels.values() if not column.unused]
    # Adding zero turns -0.0 into 0.0.
    return equal_rows(np.column_stack([numbers, *codes]) + 0.0)


def _draws(cell: np.ndarray, content: np.ndarray) -> np.ndarray:
    """Marks each cell's first row in each table; both arguments have a row for each table.

    Equal rows that both tables hold all count: few columns of few values make them by chance.
    """
    first = np.array([~pd.Index(part).duplicated() for part in cell])
    shared = np.logical_and(*(np.bincount(part, minlength=cell.size) for part in cell))
    member = np.zeros(cell.size, dtype=int)
    member[cell] = content
    shared[cell[member[cell] != content]] = False
    return first | shared[cell]


def _number_deviance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each row of values, the largest deviance among gaps and tails."""
    pooled = np.sort(np.hstack([first, second]), axis=1)
    filled = np.count_nonzero(~np.isnan(pooled), axis=1)
    marks = np.take_along_axis(pooled, (filled[:, None] * _MARKS).astype(int), axis=1)
    shares = [
        np.array(
            [
                *(np.count_nonzero(part > mark[:, None], axis=1) for mark in marks.T),
                np.isnan(part).sum(axis=1),
            ]
        )
        / part.shape[1]
        for part in (first, second)
    ]
    return deviance(shares[0], first.shape[1], shares[1], second.shape[1]).max(axis=0)


def _grid_deviance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The same for the shares of values between steps, which a few rows are enough to show."""
    rows = max(_MOST_CELLS // (2 * len(STEPS) * max(len(first), 1)), _FEWEST_ROWS // 10)
    first, second = (part[:, :: -(-part.shape[1] // rows)].copy() for part in (first, second))
    shares = [[off_grid(part, step).mean(axis=1) for step in STEPS] for part in (first, second)]
    return deviance(shares[0], first.shape[1], shares[1], second.shape[1]).max(axis=0)


def _level_deviance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    size = max(first.max(), second.max()) + 1
    shares = [np.bincount(part, minlength=size) / len(part) for part in (first, second)]
    return deviance(shares[0], len(first), shares[1], len(second))


def _inflation(values: np.ndarray) -> float:
    """The factor by which the order of the rows inflates the variance of a share."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    # A column in which no value comes back was sorted, or is constant; its order tells nothing.
    steps = np.diff(codes)
    grouped = np.count_nonzero(steps) == len(counts) - 1 and 2 * len(counts) <= len(values)
    if len(values) < 2 * _BLOCKS or grouped or (steps >= 0).all() or (steps <= 0).all():
        return 1.0
    ranks = (counts.cumsum() - counts / 2)[codes]
    ranks = (ranks - ranks.mean()) / ranks.std()
    correlation = 1 - np.mean(np.diff(ranks) ** 2) / 2
    # Slow swings under much noise show only in block means. Comparing each block with the next
    # ignores a trend or a single step, as in a file sorted by its label.
    size = len(ranks) // _BLOCKS
    means = ranks[: size * _BLOCKS].reshape(_BLOCKS, size).mean(axis=1)
    swings = size * np.pi / 4 * np.abs(np.diff(means)).mean() ** 2
    # So few blocks give a rough figure, hence the doubling of what exceeds their noise.
    return float(max(1, (1 + correlation) / (1 - correlation), 2 * (swings - 1)))
