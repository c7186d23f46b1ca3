"""The one condition on one column that best tells some rows from the reference."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polysieve.encoding.spelling import shorten
from polysieve.tabular.report.charts import EMPTY

_MOST_LEVELS = 4
_FEW_ROWS = 8
_STEPS = np.linspace(0, 1, 41)

# Rates a condition by the shares of the rows and of the reference that meet it.
Merit = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Condition:
    merit: float
    column: str
    text: str  # follows the column's name: "is between 3 and 5"
    test: Callable[[np.ndarray], np.ndarray]


def best_condition(name: str, rows: np.ndarray, reference: np.ndarray, merit: Merit) -> Condition:
    if rows.dtype.kind != "f":
        candidates = (find(name, rows, reference, merit) for find in (_best_levels, _new_levels))
        return max(candidates, key=lambda condition: condition.merit)
    gaps = merit(np.isnan(rows).mean(), np.isnan(reference).mean())
    empty = Condition(float(gaps), name, "is empty", np.isnan)
    if np.isnan(rows).all():
        return empty
    return max(_best_range(name, rows, reference, merit), empty, key=lambda c: c.merit)


def _best_range(name: str, rows: np.ndarray, reference: np.ndarray, merit: Merit) -> Condition:
    numbers, usual = np.sort(rows[~np.isnan(rows)]), np.sort(reference[~np.isnan(reference)])
    quantiles = numbers[np.rint(_STEPS * (len(numbers) - 1)).astype(int)]
    marks = np.unique([-np.inf, *quantiles, np.inf])

    def shares(ordered: np.ndarray, total: int) -> np.ndarray:
        below, through = ordered.searchsorted(marks), ordered.searchsorted(marks, "right")
        return np.triu(through[None, :] - below[:, None]) / total

    merits = merit(shares(numbers, len(rows)), shares(usual, len(reference)))
    # Open ranges win ties. A closed one needs more rows, since any few values lie in some gap.
    merits[1:-1, 1:-1] *= 0.999 if len(rows) >= _FEW_ROWS else 0
    first, last = np.unravel_index(merits.argmax(), merits.shape)
    low, high = float(marks[first]), float(marks[last])
    met = numbers[(numbers >= low) & (numbers <= high)]
    if low == high or (len(met) >= _FEW_ROWS and met[0] == met[-1]):
        low = high = float(met[0]) if len(met) else low
        text = f"is {_exact(low)}" if np.isfinite(low) else "is not a finite number"
    elif high == np.inf:
        text = f"is at least {_exact(low)}" if low > -np.inf else "is not empty"
    else:
        text = f"is between {_exact(low)} and" if low > -np.inf else "is at most"
        text += f" {_exact(high)}"
    best = merits.max() * (1 + 1e-3 * _remoteness(low, high, usual))
    return Condition(best, name, text, lambda cells: (cells >= low) & (cells <= high))


def _remoteness(low: float, high: float, usual: np.ndarray) -> float:
    """From 0 to 1, how far a range lies outside the reference's. It breaks ties between columns."""
    if not len(usual):
        return 0.0
    least, most = float(usual[0]), float(usual[-1])
    gap = max(low - most, least - high)
    return 1 / (1 + (most - least) / gap) if gap > 0 and most - least < np.inf else 0.0


def _exact(value: float) -> str:
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:,.6g}"


def _best_levels(name: str, rows: np.ndarray, reference: np.ndarray, merit: Merit) -> Condition:
    codes, levels = pd.factorize(np.concatenate([rows, reference]))
    inside, outside = (
        np.bincount(part, minlength=len(levels)) / len(part)
        for part in np.split(codes, [len(rows)])
    )
    order = np.argsort(-merit(inside, outside), kind="stable")[:_MOST_LEVELS]
    order = order[: max(np.count_nonzero(inside[order] > np.maximum(outside[order], 0.03)), 1)]
    merits = merit(inside[order].cumsum(), outside[order].cumsum())
    chosen = levels[order[: merits.argmax() + 1]]
    text = " or ".join("empty" if v == EMPTY else f"“{shorten(v, 40)}”" for v in chosen)
    return Condition(merits.max(), name, f"is {text}", lambda cells: np.isin(cells, chosen))


def _new_levels(name: str, rows: np.ndarray, reference: np.ndarray, merit: Merit) -> Condition:
    """For rows that hold too many different new values to list."""
    seen = pd.Series(reference, dtype=object).value_counts()
    new = rows[seen.index.get_indexer(pd.Index(rows)) < 0]
    share = len(new) / len(rows) if len(set(new)) > _MOST_LEVELS else 0.0
    # Clean rows hold new values about as often as the reference holds values once.
    chance = (seen == 1).sum() / len(reference)
    return Condition(
        float(merit(np.array(share), np.array(chance))),
        name,
        "is a value that the reference lacks",
        lambda cells: seen.index.get_indexer(pd.Index(cells)) < 0,
    )
