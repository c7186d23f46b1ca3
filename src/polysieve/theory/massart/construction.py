"""The distributions A and B, and the labelled distribution that hides them in one direction.

A is the standard Gaussian restricted to narrow teeth [nδ − ε, nδ + ε]. B is A with the inner
teeth, |n| <= d, moved left by 4ε. Positive examples follow A and negative ones B.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import ndtr

# The Gaussian's mass beyond this is below 1e-32, far under the resolution of a random double.
_REACH = 12


@dataclass(frozen=True)
class Construction:
    """The paper's δ, ε, d and η. A `broken_shift` replaces 4ε, for use as a control."""

    spacing: float = 0.5
    half_width: float = 0.001
    inner: int = 4
    eta: float = 0.3
    broken_shift: float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.half_width < self.spacing / 10:
            raise ValueError(
                "half_width must be positive and below spacing / 10, or the paper's window "
                f"takes in part of an outer tooth; got {self.half_width} and {self.spacing}"
            )
        if self.inner < 0 or not 0 < self.eta <= 0.5:
            raise ValueError(f"use inner >= 0 and 0 < eta <= 1/2, not {self.inner} and {self.eta}")

    @property
    def shift(self) -> float:
        return 4 * self.half_width if self.broken_shift is None else self.broken_shift

    def sample_line(self, negative: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One exact draw for each entry: from B where `negative`, and from A elsewhere."""
        last = ceil(_REACH / self.spacing)
        teeth = np.arange(-last, last + 1)
        distance = np.abs(teeth) * self.spacing
        mass = ndtr(self.half_width - distance) - ndtr(-self.half_width - distance)
        tooth = rng.choice(teeth, len(negative), p=mass / mass.sum())
        position = self._sample_within(tooth * self.spacing, rng)
        return position - self.shift * (negative & (np.abs(tooth) <= self.inner))

    def sample(
        self, rows: int, direction: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Labelled points that follow A or B along a unit vector and are Gaussian across it."""
        if not np.isclose(np.linalg.norm(direction), 1, rtol=0, atol=1e-12):
            raise ValueError("the hidden direction must have length 1; divide it by its norm")
        X, y = self.sample_null(rows, direction, rng)
        return X + np.outer(self.sample_line(y < 0, rng) - X @ direction, direction), y

    def sample_null(
        self, rows: int, direction: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """What the construction passes for: Gaussian points with labels independent of them."""
        X = rng.standard_normal((rows, len(direction)))
        return X, np.where(rng.random(rows) < self.eta, -1.0, 1.0)

    def is_inner(self, position: np.ndarray) -> np.ndarray:
        """Whether a point of the support lies in J₁ or J₂, where no label may be flipped."""
        return np.abs(position) < (self.inner + 0.5) * self.spacing

    @property
    def roots(self) -> np.ndarray:
        """The 4d + 2 roots of the planted polynomial, each ε outside an interval of J₂."""
        centers = np.arange(-self.inner, self.inner + 1) * self.spacing - self.shift
        return np.concatenate([centers - 2 * self.half_width, centers + 2 * self.half_width])

    def planted_labels(self, position: np.ndarray) -> np.ndarray:
        """The sign of the planted polynomial along the direction: −1 around J₂, +1 elsewhere."""
        return np.where(np.sum(position[:, None] < self.roots, axis=1) % 2, -1.0, 1.0)

    def _sample_within(self, centers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Rejection sampling; inverting Φ would lose the digits that a narrow tooth needs."""
        nearest = np.maximum(np.abs(centers) - self.half_width, 0)
        position, pending = np.empty(len(centers)), np.arange(len(centers))
        while len(pending):
            proposal = centers[pending] + self.half_width * rng.uniform(-1, 1, len(pending))
            position[pending] = proposal
            acceptance = np.exp((nearest[pending] ** 2 - proposal**2) / 2)
            pending = pending[rng.random(len(pending)) >= acceptance]
        return position
