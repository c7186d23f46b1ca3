"""What an adversary knows, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polysieve.simulation.latent import Latent
from polysieve.simulation.rows import Table

LabelFunction = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Poison:
    """Rows to add, and the clean rows to remove first (None: those that contradict the poison)."""

    X: Table
    y: np.ndarray
    victims: np.ndarray | None = None


@dataclass
class View:
    """The clean sample and the budget: ``count`` rows go in, and ``removals`` clean rows go out."""

    X: Table
    y: np.ndarray
    count: int
    removals: int
    rng: np.random.Generator
    concept: LabelFunction | None = None

    @cached_property
    def latent(self) -> Latent:
        return Latent(self.X)

    @cached_property
    def scores(self) -> np.ndarray:
        """The clean rows in latent coordinates; equal rows are equal here too."""
        return self.latent.encode(self.X)

    @cached_property
    def Z(self) -> np.ndarray:
        """The clean rows in latent coordinates, with ties spread out."""
        return self.latent.scatter(self.X, self.rng)

    @cached_property
    def surrogate(self) -> Callable[[np.ndarray], np.ndarray]:
        """The adversary's own model of the clean labels: log-odds of +1 from latent scores."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        model = HistGradientBoostingClassifier(
            learning_rate=0.25, max_iter=40, max_leaf_nodes=15, early_stopping=False, random_state=0
        )
        return model.fit(self.scores, self.y).decision_function

    @property
    def larger(self) -> float:
        """The label of the larger class."""
        return 1.0 if self.y.mean() >= 0 else -1.0

    def larger_first(self) -> np.ndarray:
        """The rows of the larger class and then the others, each in random order."""
        return np.lexsort((self.rng.random(len(self.y)), self.y != self.larger))

    def true_labels(self, X: Table) -> np.ndarray:
        """The concept's labels, or the surrogate's on real data."""
        if self.concept is not None:
            return self.concept(np.asarray(X))
        return np.where(self.surrogate(self.latent.encode(X)) >= 0, 1.0, -1.0)

    def labelled(self, Z: np.ndarray, correct: bool) -> Poison:
        """Decode latent points, and give them all true labels or all false ones."""
        X = self.latent.decode(Z)
        return Poison(X, self.true_labels(X) * (1 if correct else -1))

    def direction(self) -> np.ndarray:
        normal = self.rng.standard_normal(self.scores.shape[1])
        return normal / np.linalg.norm(normal)

    def region(self, mass: float) -> np.ndarray:
        """The rows in a random halfspace that holds a share ``mass`` of them, outermost first."""
        order = np.argsort(-self.scores @ self.direction(), kind="stable")
        return order[: max(1, round(mass * len(order)))]

    def jitter(self, rows: np.ndarray, spread: float) -> np.ndarray:
        """Noisy latent copies of clean rows. The noise keeps each column's distribution."""
        Z = self.Z[rows]
        return (Z + spread * self.rng.standard_normal(Z.shape)) / np.hypot(1, spread)
