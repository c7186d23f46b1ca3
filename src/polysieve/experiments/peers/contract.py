"""What a defence is told (the adversary's budget, a few trusted labels) and what it hands back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Budget:
    """A share ``eta`` of the clean rows was replaced, and the input is ``Q`` times their number."""

    Q: float = 1
    eta: float = 0

    def __post_init__(self) -> None:
        if not (0 <= self.eta < 1 <= self.Q):
            raise ValueError(
                f"The budget needs 0 ≤ eta < 1 and Q ≥ 1, not {self.eta} and {self.Q}."
            )

    @property
    def clean_share(self) -> float:
        return (1 - self.eta) / self.Q


class Labeller:
    """Tells the labels of up to ``limit`` reference rows. ``known`` is NaN for the others."""

    def __init__(self, y_ref: np.ndarray, limit: int) -> None:
        self._y_ref, self.left = y_ref, limit
        self.known = np.full(len(y_ref), np.nan)

    def ask(self, rows: np.ndarray) -> None:
        """Rows past the limit go unanswered."""
        rows = rows[np.isnan(self.known[rows])][: self.left]
        self.known[rows] = self._y_ref[rows]
        self.left -= len(rows)

    def ask_any(self, seed: int) -> None:
        """Spend what is left on random rows. One seed gives every defence the same order."""
        self.ask(np.random.default_rng(seed).permutation(len(self.known)))


class Ruling(NamedTuple):
    """All but ``weight`` is optional. In ``suggested`` and ``known``, NaN stands for no label."""

    weight: np.ndarray
    doubt: np.ndarray | None = None
    """Ranks the rows by how wrong their labels look."""
    suggested: np.ndarray | None = None
    """Labels with which dropped rows come back."""
    known: np.ndarray | None = None
    """The labels of reference rows that the defence was told."""
