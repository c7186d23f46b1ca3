"""The one condition on one column that best tells some rows from the others."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from polysieve.defence.describing.conditions import Between, Condition, OneOf, Unseen, blank, equals
from polysieve.defence.describing.stacked import Levels
from polysieve.encoding.table import Matrix, dense, sample_rows

_MOST_LEVELS = 4  # a longer list is no description
_STEPS = np.linspace(0, 1, 33)  # the quantiles of the rows at which a range may end
# One value says more than a range, and an open range more than a closed one, so the plainer
# condition wins unless it is clearly worse.
_ONE_VALUE, _CLOSED = 1.2, 0.97
_GLANCED_CELLS = 500_000  # bounds the cost of a first look at a wide table

# Rates a condition by the shares of the rows and of the others that meet it.
Merit = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Candidate(NamedTuple):
    merit: float
    remoteness: float  # from 0 to 1, how far beyond the others it lies; this breaks ties
    condition: Condition
    met: np.ndarray  # over the whole column


def best_range(
    name: str, column: np.ndarray, rows: np.ndarray, others: np.ndarray, merit: Merit
) -> Candidate:
    gaps = np.isnan(column)
    shares = gaps[rows].mean(), gaps[others].mean()
    empty = Candidate(float(merit(*shares)), float(shares[1] == 0), blank(name), gaps)
    numbers, usual = (np.sort(column[part[~gaps[part]]]) for part in (rows, others))
    if not len(numbers):
        return empty
    marks = np.unique([-np.inf, *numbers[np.rint(_STEPS * (len(numbers) - 1)).astype(int)], np.inf])

    def within(ordered: np.ndarray) -> np.ndarray:
        return np.maximum(
            ordered.searchsorted(marks, "right") - ordered.searchsorted(marks)[:, None], 0
        )

    counts = within(numbers)
    merits = merit(counts / len(rows), within(usual) / len(others))
    preference = np.ones(merits.shape)
    # Any few values lie in some gap between the others, so a closed range must hold many.
    preference[1:-1, 1:-1] = _CLOSED * (counts[1:-1, 1:-1] >= 2 * _MOST_LEVELS)
    np.fill_diagonal(preference, _ONE_VALUE * (counts.diagonal() >= min(2, len(rows))))
    first, last = np.unravel_index((merits * preference).argmax(), merits.shape)
    if merits[first, last] <= max(empty.merit, 0):
        return empty
    low, high = float(marks[first]), float(marks[last])
    condition: Condition = equals(name, low)
    if low < high:
        condition = span = Between(name, low, high).shortened(column)
        low, high = span.low, span.high
    met = (column >= low) & (column <= high)
    return Candidate(float(merits[first, last]), _remoteness(low, high, usual), condition, met)


def _remoteness(low: float, high: float, usual: np.ndarray) -> float:
    if not len(usual):
        return 1.0
    least, most = float(usual[0]), float(usual[-1])
    gap = max(low - most, least - high)
    return 1 / (1 + (most - least) / gap) if gap > 0 and most - least < np.inf else 0.0


def best_levels(
    name: str,
    column: Levels,
    rows: np.ndarray,
    others: np.ndarray,
    merit: Merit,
    unseen: tuple[Unseen, np.ndarray] | None,
) -> Candidate:
    """`unseen` is the condition for new values, and the levels that meet it."""
    counts, usual = (
        np.bincount(column.codes[part], minlength=len(column.values)) for part in (rows, others)
    )
    inside, outside = counts / len(rows), usual / len(others)
    # An identifier describes rows only where many of them share one.
    listed = (inside > outside) & (counts >= (2 * _MOST_LEVELS if column.unused else 1))
    order = np.argsort(-merit(inside, outside) * listed, kind="stable")
    order = order[listed[order]][: 1 if column.unused else _MOST_LEVELS]
    merits = np.append(0, merit(inside[order].cumsum(), outside[order].cumsum()))
    order = order[: (merits / _ONE_VALUE ** (np.arange(len(merits)) > 1)).argmax()]
    best = Candidate(
        float(merits[len(order)]),
        float(len(order) > 0 and not usual[order].any()),
        OneOf(name, tuple(column.values[level] for level in order)),
        np.isin(column.codes, order),
    )
    if unseen is not None and np.count_nonzero(counts[unseen[1]]) > _MOST_LEVELS:
        # Clean rows hold new values about as often as the others hold values once.
        chance = max((usual == 1).sum() / len(others), outside[unseen[1]].sum())
        gain = float(merit(inside[unseen[1]].sum(), np.array(chance)))
        if gain > best.merit:
            return Candidate(gain, 0.0, unseen[0], unseen[1][column.codes])
    return best


def promising_columns(
    numbers: Matrix, rows: np.ndarray, others: np.ndarray, merit: Merit, most: int
) -> np.ndarray:
    """The positions of the columns of a wide table that deserve a full search."""
    columns = np.arange(numbers.shape[1])
    if len(columns) <= most:
        return columns
    if sparse.issparse(numbers):
        filled = [(numbers[part] != 0).mean(axis=0) for part in (rows, others)]
        sizes = [abs(numbers[part]).log1p().mean(axis=0) for part in (rows, others)]
        scores = np.maximum(merit(*filled), merit(1 - filled[0], 1 - filled[1]))
        columns = np.union1d(_highest(scores, 4 * most), _highest(abs(sizes[0] - sizes[1]), most))
        numbers = numbers[:, columns]
    glanced = max(100, _GLANCED_CELLS // len(columns))
    parts = [dense(numbers[part[sample_rows(len(part), glanced)]]) for part in (rows, others)]
    ordered = np.sort(parts[0], axis=0)
    marks = ordered[(np.array([0.05, 0.25, 0.5, 0.75, 0.95]) * len(ordered)).astype(int)]

    def shares(part: np.ndarray) -> np.ndarray:
        below = np.array([(part < mark).mean(axis=0) for mark in marks])
        through = np.array([(part <= mark).mean(axis=0) for mark in marks])
        gaps = np.isnan(part).mean(axis=0)
        return np.vstack([through, 1 - gaps - below, (through[::-1] - below)[:3], gaps]).clip(0)

    return np.sort(columns[_highest(merit(*map(shares, parts)).max(axis=0), most)])


def _highest(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:count]
