"""A clerical difference in one column, and how to undo it.

Poison adds rows, or changes a minority of them, so the clean rows still show the reference's way
of writing. A slip is therefore undone only where the input as it stands shows next to none of it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from polysieve.defence.comparing.comparison import Pair
from polysieve.defence.describing.conditions import quote
from polysieve.defence.describing.stacked import spell

# A table lacks what it holds at less than this share of the other's rate. Only nine poisoned rows
# for each clean one could thin the clean rows so far.
TRACE = 0.1
SLACK = 0.01  # of a value and of a share, since converted values are rounded too

Mend = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Slip:
    """`input` and `reference` undo it in a column of floats; `spellings` in the input's levels."""

    cause: str
    text: str
    input: Mend | None = None
    reference: Mend | None = None
    spellings: dict[Any, Any] | None = None


def subject(pair: Pair) -> str:
    return repr(pair.name) if pair.name else "every numeric column"


def missing_hint(value: Any) -> str:
    word = spell(value)
    word = word if re.fullmatch(r"[\w.+-]+", word) else f'"{word}"'
    return f"if {quote(value)} means a missing value, pass --missing={word}"


def gap_text(pair: Pair, value: Any, side: int) -> str:
    marked, other = ("input", "reference")[side], ("reference", "input")[side]
    return (
        f"The {marked} has {quote(value)} in {subject(pair)} where the {other} has empty cells; "
        f"{missing_hint(value)}."
    )


def distance(first: np.ndarray, second: np.ndarray, slack: float = 0) -> float:
    """Kolmogorov's distance of two sorted samples, if values within `slack` count as equal."""
    gaps = []
    for a, b in (first, second), (second, first):
        marks = a[:: max(len(a) // 200, 1)]
        with np.errstate(over="ignore"):
            reach = b.searchsorted(marks * (1 + slack * np.sign(marks)), "right") / len(b)
        gaps.append((a.searchsorted(marks, "right") / len(a) - reach).max())
    return float(max(gaps))
