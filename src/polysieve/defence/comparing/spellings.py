"""A category, or a gap, that the two tables spell differently."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from typing import Any

import numpy as np

from polysieve.defence.comparing.comparison import Pair
from polysieve.defence.comparing.slip import TRACE, Slip, gap_text, subject
from polysieve.defence.describing.conditions import quote
from polysieve.defence.describing.stacked import spell

_MOST_SPELLINGS = 64  # on each side; every pair is compared
_TYPO = 0.85  # of the letters in common; "northeast" and "northwest" have 0.78


def find_spellings(pair: Pair, values: list[Any]) -> tuple[list[Slip], Pair]:
    first, second = (np.bincount(part, minlength=len(values)) / len(part) for part in pair.draws)
    sure = pair.differ(first, second)
    new, gone = (
        sorted(np.flatnonzero(b < TRACE * a).tolist(), key=lambda k: (-a[k], spell(values[k])))[
            :_MOST_SPELLINGS
        ]
        for a, b in ((first, second), (second, first))
    )
    plain = {k: re.sub(r"[\W_]", "", spell(values[k]).casefold()) if k else "" for k in new + gone}
    digits = {k: re.sub(r"\D", "", word) for k, word in plain.items()}
    even = ~pair.differ(first[new][:, None], second[gone], ordered=False)
    even &= sure[new][:, None] & sure[gone]
    # With no likeness to go by, the shares must allow one pairing only, and not be everything.
    even &= (even.sum(axis=0) == 1) & (even.sum(axis=1, keepdims=True) == 1) & (second[gone] < 1)
    options = []
    for i, j in np.ndindex(even.shape):
        a, b = new[i], gone[j]
        if digits[a] and digits[b] and digits[a] != digits[b]:
            continue
        equal = plain[a] == plain[b] != ""
        if equal or even[i, j] or (sure[a] and sure[b] and _alike(plain[a], plain[b])):
            options.append((not equal, abs(np.log(first[a] / second[b])), i, j))
    target: dict[int, int] = {}
    for *_, i, j in sorted(options):
        if new[i] not in target and gone[j] not in target.values():
            target[new[i]] = gone[j]
    slips = [
        Slip("marker", gap_text(pair, values[a + b], int(not a)), spellings={values[a]: values[b]})
        for a, b in target.items()
        if not (a and b)
    ]
    if words := {values[a]: values[b] for a, b in target.items() if a and b}:
        listed = ", ".join(f"{quote(a)} for {quote(b)}" for a, b in words.items())
        text = f"In {subject(pair)} the input seems to spell the reference's values otherwise"
        slips.append(Slip("renamed", f"{text}: {listed}.", spellings=words))
    recoded = np.array([target.get(code, code) for code in range(len(values))])
    return slips, replace(pair, input=recoded[pair.input]) if target else pair


def _alike(first: str, second: str) -> bool:
    """Whether one word abbreviates the other, or misspells it."""
    short, long = sorted((first, second), key=len)
    letters = iter(long)
    abbreviates = short[:1] == long[:1] and all(letter in letters for letter in short)
    return bool(short) and (abbreviates or SequenceMatcher(None, short, long).ratio() >= _TYPO)


def find_marker(pair: Pair) -> Slip | None:
    """One table has gaps and the other none, but about as often a value out of range."""
    gaps = [np.isnan(part).mean() for part in pair.draws]
    side = int(np.argmin(gaps))
    if gaps[side] >= TRACE * gaps[1 - side] or not pair.differ(gaps[0], gaps[1], ordered=False):
        return None
    marked, other = pair.draws[side], pair.draws[1 - side]
    outside = (marked < np.fmin.reduce(other)) | (marked > np.fmax.reduce(other))
    values, counts = np.unique(marked[outside], return_counts=True)
    if not len(values):
        return None
    shares = counts / len(marked)
    best = np.abs(np.log(shares / gaps[1 - side])).argmin()
    # Poison may thin the marker. If poison adds to it, the excess still shows, as gaps.
    if shares[best] < TRACE * gaps[1 - side] or not pair.differ(shares[best], 0, ordered=False):
        return None
    value = float(values[best])
    mend = partial(_blanked, value)
    return Slip("marker", gap_text(pair, value, side), *((None, mend) if side else (mend, None)))


def _blanked(marker: float, values: np.ndarray) -> np.ndarray:
    return np.where(values == marker, np.nan, values)
