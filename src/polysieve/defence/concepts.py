"""What a model expects each row's label to be, and how well a label fits that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import t as student

from polysieve.defence.models import Model, Space
from polysieve.defence.pool import Pool

# No model is sure enough to rule a label out, and no label is surely right.
_SLIP = 0.05
# Residuals follow Student's law with these degrees of freedom: real ones have heavy tails.
_TAILS = 4
# A value fits within this many of the usual residuals, as most true ones do.
_NEAR = 1.5
# In units of the target's own spread. Away from their rows, the best models err by this much.
_LEAST_SPREAD = 0.2


@dataclass(frozen=True)
class Chances:
    """The chance of each class, for each row."""

    shares: np.ndarray

    @cached_property
    def best(self) -> np.ndarray:
        return self.shares.argmax(axis=1)

    @cached_property
    def tempered(self) -> np.ndarray:
        return (1 - _SLIP) * self.shares + _SLIP / self.shares.shape[1]

    @property
    def sureness(self) -> np.ndarray:
        """The chance that a true label fits."""
        return self.shares.max(axis=1)

    def likelihood(self, labels: np.ndarray) -> np.ndarray:
        return self.tempered[np.arange(len(labels)), labels]

    def fits(self, labels: np.ndarray) -> np.ndarray:
        return self.best == labels

    def allows(self, labels: np.ndarray) -> np.ndarray:
        """From 0, for a label that is ruled out, to 1."""
        return self.likelihood(labels)

    def distance(self, labels: np.ndarray) -> np.ndarray:
        return 1.0 * (self.best != labels)


@dataclass(frozen=True)
class Estimates:
    """A quantity's expected value, and the usual size of its residual, for each row."""

    best: np.ndarray
    spread: np.ndarray

    @property
    def sureness(self) -> np.ndarray:
        return np.ones(len(self.best))

    def likelihood(self, labels: np.ndarray) -> np.ndarray:
        return student.pdf(self.distance(labels) / self.spread, _TAILS) / self.spread + 1e-12

    def fits(self, labels: np.ndarray) -> np.ndarray:
        return self.distance(labels) < _NEAR * self.spread

    def allows(self, labels: np.ndarray) -> np.ndarray:
        return 1.0 * (self.distance(labels) < 2 * _NEAR * self.spread)

    def distance(self, labels: np.ndarray) -> np.ndarray:
        return np.abs(labels - self.best)


Forecast = Chances | Estimates


class Concept:
    """The labels as the rows of positive weight teach them. `labels` are classes, or floats."""

    def __init__(self, space: Space, labels: np.ndarray, weight: np.ndarray) -> None:
        self._spread: np.ndarray | None = None
        if labels.dtype.kind != "f":
            self._model = Model(space, labels, weight, space.pool.reference_class, frugal=True)
        else:
            # A few wild values would bend a least-squares fit, so they count as merely large.
            low, high = np.quantile(labels[weight > 0], [0.05, 0.95])
            tame = labels.clip(2 * low - high, 2 * high - low)
            self._model = Model(space, tame, weight, 1, frugal=True)
            best = self._model.parts(space.pool).mean(axis=0)[:, 0]
            self._spread = _residual_sizes(best, np.abs(labels - best), weight)
        self.known = self.forecast(space.pool)

    def forecast(self, pool: Pool) -> Forecast:
        parts = self._model.parts(pool)
        if self._spread is None:
            return Chances(parts.mean(axis=0))
        smooth, trees = parts[:, :, 0].astype(float)
        best = (smooth + trees) / 2
        # Where the two parts disagree, as far from the data, the estimate is that much less sure.
        return Estimates(best, np.hypot(np.interp(best, *self._spread), smooth - trees))


def _residual_sizes(best: np.ndarray, residual: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Estimates, and the residual's scale near each: prices and counts vary more where high."""
    order = np.flatnonzero(weight)[np.argsort(best[weight > 0], kind="stable")]
    sizes = []
    for rows in np.array_split(order, min(5, len(order))):
        usual = np.quantile(residual[rows], 2 / 3, weights=weight[rows], method="inverted_cdf")
        sizes.append((np.median(best[rows]), max(usual, _LEAST_SPREAD)))
    return np.transpose(sizes)
