"""Label noise as part of the clean distribution: the agnostic setting.

The same rule labels training and test rows, and the concept errs at ``rate``, so opt ≤ rate
(up to the pilot sample's error in placing the noisy region).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from polysieve.simulation.concepts import Concept
from polysieve.simulation.geometric import Score, halfspace
from polysieve.simulation.registry import look_up


def _indifferent(X: np.ndarray) -> np.ndarray:
    return np.zeros(len(X))


def _margin(concept: Concept, X: np.ndarray) -> np.ndarray:
    return np.abs(concept.score(X))


def _nearness(X: np.ndarray) -> np.ndarray:
    return -np.linalg.norm(X, axis=1)


# Each entry ranks points, and the lowest are flipped.
NOISES: dict[str, Callable[[Concept, np.ndarray, np.random.Generator], Score]] = {
    "random": lambda concept, X, rng: _indifferent,
    "boundary": lambda concept, X, rng: partial(_margin, concept),
    "region": lambda concept, X, rng: halfspace(X, rng),
    "tail": lambda concept, X, rng: _nearness,
}


@dataclass(frozen=True)
class NoisyLabels:
    """A concept, flipped where ``rank`` is below ``cut`` and with some chance where it is equal."""

    concept: Concept
    rank: Score
    cut: float
    tie_chance: float

    def labels(self, X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        rank = self.rank(X).round(9)
        chance = np.where(rank == self.cut, self.tie_chance, rank < self.cut)
        return self.concept(X) * np.where(rng.random(len(X)) < chance, -1, 1)


def draw_noise(
    name: str, rate: float, concept: Concept, X_pilot: np.ndarray, rng: np.random.Generator
) -> NoisyLabels:
    """Draw a noise rule that flips a share ``rate`` of the labels of ``X_pilot``."""
    if not 0 <= rate < 0.5:
        raise ValueError(f"The noise rate must lie in [0, 0.5), not {rate}.")
    rank = look_up(NOISES, name, "label noise")(concept, X_pilot, rng)
    if rate == 0:
        return NoisyLabels(concept, rank, -np.inf, 0)
    pilot = rank(X_pilot).round(9)
    cut = float(np.quantile(pilot, rate, method="inverted_cdf"))
    tie_chance = (rate - np.mean(pilot < cut)) / np.mean(pilot == cut)
    return NoisyLabels(concept, rank, cut, float(tie_chance))
