"""What a model expects each row's label to be, and how well a label fits that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polysieve.defence.models import Model, Space
from polysieve.defence.pool import Pool

# No model is sure enough to rule a label out, and no label is surely right.
_SLIP = 0.05
# Residuals follow Student's law with these degrees of freedom: real ones have heavy tails.
_TAILS = 4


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

    def likelihood(self, labels: np.ndarray) -> np.ndarray:
        return self.tempered[np.arange(len(labels)), labels]

    def agreement(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each label fits, and the chance that a true one would."""
        return self.fits(labels), self.shares.max(axis=1)

    def fits(self, labels: np.ndarray) -> np.ndarray:
        return self.best == labels


@dataclass(frozen=True)
class Estimates:
    """A quantity's expected value, and the usual size of its residual, for each row."""

    best: np.ndarray
    spread: np.ndarray

    def likelihood(self, labels: np.ndarray) -> np.ndarray:
        return 0.375 * self._kernel(labels) ** ((_TAILS + 1) / 2) / self.spread + 1e-12

    def agreement(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.fits(labels), np.ones(len(labels))

    def fits(self, labels: np.ndarray) -> np.ndarray:
        """Whether each value is within about three of the usual residuals."""
        return self._kernel(labels) > 1 / 3

    def _kernel(self, labels: np.ndarray) -> np.ndarray:
        return 1 / (1 + ((labels - self.best) / self.spread) ** 2 / _TAILS)


Forecast = Chances | Estimates


class Concept:
    """The labels as the rows of positive weight teach them. `labels` are classes, or floats."""

    def __init__(self, space: Space, labels: np.ndarray, weight: np.ndarray) -> None:
        self._spread: np.ndarray | None = None
        if labels.dtype.kind != "f":
            self._model = Model(space, labels, weight, space.pool.reference_class)
        else:
            # A few wild values would bend a least-squares fit, so they count as merely large.
            low, high = np.quantile(labels[weight > 0], [0.05, 0.95])
            tame = labels.clip(2 * low - high, 2 * high - low)
            self._model = Model(space, tame, weight, 1)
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
        return Estimates(best, np.hypot(np.interp(best, *self._spread), (smooth - trees) / 2))


def _residual_sizes(best: np.ndarray, residual: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Estimates, and the residual's scale near each: prices and counts vary more where high."""
    order = np.flatnonzero(weight)[np.argsort(best[weight > 0], kind="stable")]
    sizes = []
    for rows in np.array_split(order, min(5, len(order))):
        usual = np.quantile(residual[rows], 2 / 3, weights=weight[rows], method="inverted_cdf")
        sizes.append((np.median(best[rows]), usual + 0.01))
    return np.transpose(sizes)
