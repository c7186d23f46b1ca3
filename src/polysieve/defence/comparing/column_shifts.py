"""Say plainly how a column differs, where the cause is not clerical."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from polysieve.defence.comparing.comparison import Pair
from polysieve.defence.comparing.slip import TRACE, distance, missing_hint, subject
from polysieve.defence.describing.conditions import quote
from polysieve.defence.describing.stacked import spell
from polysieve.defence.two_shares import deviance
from polysieve.encoding.spelling import percent

_MOST_LISTED = 4  # values in one sentence


def describe_shifts(pair: Pair) -> Iterator[tuple[str, str]]:
    """A cause and a sentence for each way in which the column differs beyond chance."""
    return _number_shifts(pair) if pair.levels is None else _level_shifts(pair, pair.levels.values)


def _shares(pair: Pair, what: str, first: np.ndarray, second: np.ndarray) -> str:
    return (
        f"{subject(pair)} is {what} in {percent(first.mean())} of the input's rows and "
        f"{percent(second.mean())} of the reference's"
    )


def _gaps_differ(pair: Pair, first: float, second: float) -> bool:
    # Gaps come in runs, yet a table with none at all is not one with a run by chance.
    return bool(pair.differ(first, second, ordered=min(first, second) > 0))


def _level_shifts(pair: Pair, values: list[Any]) -> Iterator[tuple[str, str]]:
    first, second = (np.bincount(part, minlength=len(values)) / len(part) for part in pair.draws)

    def sentence(codes: list[int]) -> str:
        what = " or ".join(quote(values[code]) for code in codes[:_MOST_LISTED])
        if len(codes) > _MOST_LISTED:
            what += f" or one of {len(codes) - _MOST_LISTED} more such values"
        return _shares(pair, what, np.isin(pair.input, codes), np.isin(pair.reference, codes))

    if _gaps_differ(pair, first[0], second[0]):
        yield "gaps", f"{sentence([0])}."
    differing = (np.flatnonzero(pair.differ(first, second)[1:]) + 1).tolist()
    codes = sorted(differing, key=lambda k: (-abs(first[k] - second[k]), spell(values[k])))
    new = [code for code in codes if second[code] < TRACE * first[code]]
    gone = [code for code in codes if first[code] < TRACE * second[code]]
    if new:
        yield "new", f"The input has a category that the reference lacks: {sentence(new)}."
    if gone:
        yield "lacking", f"The input lacks a category: {sentence(gone)}."
    # What is new, gone or empty takes its share from the other levels, or leaves it to them.
    others = np.setdiff1d(np.arange(1, len(values)), new + gone)
    if first[others].any() and second[others].any():
        moved = pair.differ(*(share[others] / share[others].sum() for share in (first, second)))
        if shifted := [code for code in codes if code in others[moved]]:
            yield "distribution", f"{sentence(shifted[:1])}."


def _number_shifts(pair: Pair) -> Iterator[tuple[str, str]]:
    if _gaps_differ(pair, *(np.isnan(part).mean() for part in pair.draws)):
        yield "gaps", _shares(pair, "empty", np.isnan(pair.input), np.isnan(pair.reference)) + "."
    filled = pair.filled()
    if filled.strength <= 1:
        return
    first, second = map(np.sort, filled.draws)
    whole = distance(first, second)

    values, counts = np.unique(first, return_counts=True)
    excess = counts / len(first) - (
        second.searchsorted(values, "right") - second.searchsorted(values)
    ) / len(second)
    value = float(values[excess.argmax()])
    if excess.max() > whole / 2 and not (second == value).any():
        text = _shares(pair, spell(value), pair.input == value, pair.reference == value)
        # Markers are written as -1, -999, 9999 and the like.
        marker = value == -1 or set(spell(abs(value))) == {"9"}
        yield "new", f"{text}; {missing_hint(value)}." if marker else f"{text}."
        return
    for cause, role, other, cells in (
        ("lacking", "input", second, filled.input),
        ("new", "reference", first, filled.reference),
    ):
        low, high, share = _widest_hole(np.sort(cells), other)
        if share > whole / 2 and pair.differ(0, share):
            inside = [(part > low) & (part < high) for part in (pair.input, pair.reference)]
            bounds = [f"above {spell(low)}"] * (low > -np.inf) + [f"below {spell(high)}"] * (
                high < np.inf
            )
            yield (
                cause,
                f"The {role} lacks a range: {_shares(pair, ' and '.join(bounds), *inside)}.",
            )
            return
    yield "distribution", _plain_shift(pair, first, second)


def _widest_hole(ordered: np.ndarray, other: np.ndarray) -> tuple[float, float, float]:
    """The open range without any value of `ordered` that holds the largest share of `other`."""
    ends = np.concatenate([[-np.inf], ordered, [np.inf]])
    held = other.searchsorted(ends[1:]) - other.searchsorted(ends[:-1], "right")
    return float(ends[held.argmax()]), float(ends[held.argmax() + 1]), held.max() / len(other)


def _plain_shift(pair: Pair, first: np.ndarray, second: np.ndarray) -> str:
    """The tail whose share differs most, for its size."""
    marks = np.unique(
        np.concatenate([part[:: max(len(part) // 200, 1)] for part in (first, second)])
    )
    below = [part.searchsorted(marks, "right") / len(part) for part in (first, second)]
    best = int(deviance(below[0], len(first), below[1], len(second)).argmax())
    mark = float(marks[best])
    if np.isfinite(mark) and not mark.is_integer() and len(marks) > 100:
        spacing = marks[min(best + 1, len(marks) - 1)] - marks[max(best - 1, 0)]
        mark = round(mark, -int(np.floor(np.log10(min(spacing, 1)))))
    if below[0][best] < below[1][best]:
        return _shares(pair, f"above {spell(mark)}", pair.input > mark, pair.reference > mark) + "."
    return _shares(pair, f"at most {spell(mark)}", pair.input <= mark, pair.reference <= mark) + "."
