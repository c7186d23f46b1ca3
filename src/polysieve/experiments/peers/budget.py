"""What a defence may be told: the adversary's budget, and a few labels of reference rows."""

from dataclasses import dataclass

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
