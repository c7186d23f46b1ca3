"""Encode a table of many columns: all of them for a model, a projection for the filter."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from polysieve.encoding.curves import OVERSHOOT, Curves
from polysieve.encoding.screening import telling_columns
from polysieve.encoding.table import Matrix, dense

DIRECTIONS = 64
_MAX_PRINCIPAL = 48
_MAX_FOCUSED = 14
_MAX_FITTED_ROWS = 10_000
# How far, in standard deviations, the rows that chose the directions may stand from the rest.
_MAX_OVERFIT = 0.2


@dataclass(frozen=True)
class WideEncoding:
    """Principal and random directions, the distance from the former, and the largest value."""

    softness: np.ndarray  # per column, the size up to which values stay about linear
    direct: np.ndarray  # columns that the filter also sees as they are
    directions: np.ndarray
    principal: np.ndarray  # how many of the directions are principal
    curves: Curves

    @classmethod
    def fit(cls, scaled: Matrix, varied: np.ndarray, direct: np.ndarray, order: np.ndarray) -> Self:
        """Random choices are made with the columns in `order`, wherever they stand."""
        # Counts that are mostly zero work best on a logarithmic scale.
        softness = np.where(varied < 0.5, 1.0, 8.0)
        features = _soften(scaled, softness)
        random = np.random.default_rng(0)
        principal = _principal_directions(features, order, random)
        filler = random.standard_normal((features.shape[1], DIRECTIONS - principal.shape[1]))
        directions, triangle = np.linalg.qr(np.hstack([principal, filler]))
        # The factorisation's own signs can hang on rounding.
        directions = (directions * np.copysign(1, np.diag(triangle)))[np.argsort(order)]
        count = np.array(principal.shape[1])
        summary = _summarise(features, direct, directions, int(count))
        return cls(softness, direct, directions, count, Curves.fit(summary))

    def focused(self, reference: Matrix, features: Matrix, order: np.ndarray) -> Self:
        """With direct sight of the columns in which `features` stand out from the reference's."""
        if sparse.issparse(reference) or sparse.issparse(features):
            both = sparse.vstack([sparse.csr_array(reference), sparse.csr_array(features)], "csr")
        else:
            both = np.vstack([reference, features])
        group = np.repeat([0, 1], [reference.shape[0], features.shape[0]])
        telling = order[telling_columns(both[:, order], group, _MAX_FOCUSED)]
        direct = order[np.isin(order, np.union1d(self.direct, telling))]
        summary = _summarise(reference, direct, self.directions, int(self.principal))
        return replace(self, direct=direct, curves=Curves.fit(summary))

    def features(self, scaled: Matrix) -> Matrix:
        return _soften(scaled, self.softness)

    def project(self, features: Matrix) -> np.ndarray:
        return self.curves.apply(
            _summarise(features, self.direct, self.directions, int(self.principal))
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
    features: Matrix, direct: np.ndarray, directions: np.ndarray, principal: int
) -> np.ndarray:
    from sklearn.utils.extmath import row_norms

    scores = features @ directions
    lengths = row_norms(features, squared=True)
    rest = lengths - row_norms(scores[:, :principal], squared=True)
    # Data of low rank leave rounding noise, which standardising would turn into a signal.
    scores[np.abs(scores) < 1e-10] = 0
    rest[rest < 1e-10 * (1 + lengths)] = 0
    largest = dense(abs(features).max(axis=1))
    return np.column_stack([dense(features[:, direct]), scores, np.sqrt(rest), largest])


def _principal_directions(
    features: Matrix, columns: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The leading directions of half the rows, as far as they describe the other half as well.

    Directions fitted to noise spread the reference more than fresh clean rows, and the filter
    would take that difference for poison.
    """
    from sklearn.utils.extmath import randomized_svd, row_norms

    order = random.permutation(features.shape[0])[: 2 * _MAX_FITTED_ROWS]
    rows, half = features[order][:, columns], len(order) // 2
    if half < _MAX_PRINCIPAL:
        return np.empty((features.shape[1], 0))
    directions = randomized_svd(rows[:half], _MAX_PRINCIPAL, n_iter=2, random_state=0)[2].T
    energy = (rows @ directions) ** 2
    spread = np.cumsum(energy / np.maximum(energy.mean(axis=0), 1e-12), axis=1)
    rest = row_norms(rows, squared=True)[:, None] - np.cumsum(energy, axis=1)
    honest = np.ones(_MAX_PRINCIPAL, dtype=bool)
    for statistic in (spread, np.sqrt(np.maximum(rest, 0))):
        shift = statistic[:half].mean(axis=0) - statistic[half:].mean(axis=0)
        honest &= np.abs(shift) <= _MAX_OVERFIT * statistic[half:].std(axis=0) + 1e-6
    return directions[:, : np.flatnonzero(honest).max(initial=-1) + 1]
