"""Encode a table of many columns: all of them for a model, a projection for the filter."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd, row_norms

from polysieve.encoding.curves import OVERSHOOT, Curves
from polysieve.encoding.table import Matrix, dense

DIRECTIONS = 64
_MAX_PRINCIPAL = 48
_MAX_FITTED_ROWS = 10_000
# How far, in standard deviations, the rows that chose the directions may stand from the rest.
_MAX_OVERFIT = 0.2


@dataclass(frozen=True)
class WideEncoding:
    """Principal and random directions, and the distance from the principal ones' span."""

    softness: np.ndarray  # per column, the size up to which values stay about linear
    direct: np.ndarray  # columns that the filter also sees as they are
    mean: np.ndarray
    directions: np.ndarray
    principal: np.ndarray  # how many of the directions are principal
    curves: Curves

    @classmethod
    def fit(cls, scaled: Matrix, varied: np.ndarray, direct: np.ndarray) -> Self:
        # Counts that are mostly zero work best on a logarithmic scale.
        softness = np.where(varied < 0.5, 1.0, 8.0)
        features = _soften(scaled, softness)
        random = np.random.default_rng(0)
        mean = np.asarray(features.mean(axis=0)).ravel()
        principal = _principal_directions(features, mean, random)
        filler = random.standard_normal((len(mean), DIRECTIONS - principal.shape[1]))
        directions = np.linalg.qr(np.hstack([principal, filler]))[0]
        count = np.array(principal.shape[1])
        summary = _summarise(features, direct, mean, directions, int(count))
        return cls(softness, direct, mean, directions, count, Curves.fit(summary))

    def features(self, scaled: Matrix) -> Matrix:
        return _soften(scaled, self.softness)

    def project(self, features: Matrix) -> np.ndarray:
        return self.curves.apply(
            _summarise(features, self.direct, self.mean, self.directions, int(self.principal))
        )


def _soften(scaled: Matrix, softness: np.ndarray) -> Matrix:
    soft = scaled.copy()
    values = soft.data if sparse.issparse(soft) else soft
    size = softness[soft.indices] if sparse.issparse(soft) else softness
    values /= size
    np.arcsinh(values, out=values)
    np.clip(values, -OVERSHOOT, OVERSHOOT, out=values)
    values *= size
    return soft


def _summarise(
    features: Matrix, direct: np.ndarray, mean: np.ndarray, directions: np.ndarray, principal: int
) -> np.ndarray:
    scores = features @ directions - mean @ directions
    distances = _squared_distances(features, mean)
    rest = distances - row_norms(scores[:, :principal], squared=True)
    # Data of low rank leave rounding noise, which standardising would turn into a signal.
    scores[np.abs(scores) < 1e-10] = 0
    rest[rest < 1e-10 * (1 + distances)] = 0
    return np.column_stack([dense(features[:, direct]), scores, np.sqrt(rest)])


def _squared_distances(features: Matrix, mean: np.ndarray) -> np.ndarray:
    return row_norms(features, squared=True) - 2 * (features @ mean) + mean @ mean


def _principal_directions(
    features: Matrix, mean: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The leading directions of half the rows, as far as they describe the other half as well.

    Directions fitted to noise spread the reference more than fresh clean rows, and the filter
    would take that difference for poison.
    """
    order = random.permutation(features.shape[0])[: 2 * _MAX_FITTED_ROWS]
    rows, half = features[order], len(order) // 2
    if half < _MAX_PRINCIPAL:
        return np.empty((len(mean), 0))
    fitted = rows[:half] if sparse.issparse(rows) else rows[:half] - mean
    directions = randomized_svd(fitted, _MAX_PRINCIPAL, n_iter=2, random_state=0)[2].T
    energy = (rows @ directions - mean @ directions) ** 2
    spread = np.cumsum(energy / np.maximum(energy.mean(axis=0), 1e-12), axis=1)
    rest = _squared_distances(rows, mean)[:, None] - np.cumsum(energy, axis=1)
    honest = np.ones(_MAX_PRINCIPAL, dtype=bool)
    for statistic in (spread, np.sqrt(np.maximum(rest, 0))):
        shift = statistic[:half].mean(axis=0) - statistic[half:].mean(axis=0)
        honest &= np.abs(shift) <= _MAX_OVERFIT * statistic[half:].std(axis=0) + 1e-6
    return directions[:, : np.flatnonzero(honest).max(initial=-1) + 1]
