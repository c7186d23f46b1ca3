"""How many more input rows than the reference explains lie around each row."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from polysieve.defence.models import Model, Space
from polysieve.defence.pool import FOLDS, Pool
from polysieve.defence.thresholds import narrowed, tail_test
from polysieve.polynomials.threads import side_by_side

# No share estimated from a few thousand rows is nearer than this to 0 or 1.
_LEAST_SHARE = 0.005


class Crowding(NamedTuple):
    """For each row of a pool."""

    ratio: np.ndarray  # input rows like it for each clean one
    regional: np.ndarray  # the same, without counting its own copies
    vote: np.ndarray  # of those input rows, the share of each class
    crowded: np.ndarray
    copied: np.ndarray  # crowded by its own copies alone


class Survey:
    """Models that tell the input from the reference, and the region where it outweighs it."""

    def __init__(
        self,
        pool: Pool,
        selectivity: float,
        least_clean_share: float,
        rng: np.random.Generator,
        without: Collection[str] = (),
    ) -> None:
        weight, classes = pool.draws, pool.reference_class + 1
        folds = [pool.fold != fold for fold in range(FOLDS)]
        self._boosted, self._model = side_by_side(
            lambda: [] if "boosting" in without else [_boost(pool, f) for f in folds],
            lambda: Model(
                Space(pool, pool.classes, weight, rng), pool.classes, weight, classes, care=2
            ),
        )
        self.space = self._model.space
        self._outlying = [] if "leverage" in without else [_Leverage(pool, f) for f in folds]
        detectors = self._detectors(pool, self._model.parts(pool))
        self._blend = _blend(detectors, pool.is_input, weight)
        self.score = score = detectors @ self._blend
        self.threshold, self.clean_odds = tail_test(score, pool, selectivity, least_clean_share)
        self.known = self._crowding(pool, self._model.parts(pool), score)
        beyond_chance = score > narrowed(self.threshold, score, pool, selectivity * self.clean_odds)
        self.core = beyond_chance | (pool.copies > 1)
        # Copies crowd no region, so the floor does not show them.
        surplus = (weight * (1 - 1 / pool.copies)) @ self.known.copied
        clean = self.clean_odds * weight[~pool.is_input].sum()
        inputs = weight[pool.is_input].sum()
        self.clean_share = float(min(clean, inputs - surplus) / inputs)

    def crowding(self, pool: Pool) -> Crowding:
        if pool is self.space.pool:
            return self.known
        parts = self._model.parts(pool)
        return self._crowding(pool, parts, self._detectors(pool, parts) @ self._blend)

    def _crowding(self, pool: Pool, parts: np.ndarray, score: np.ndarray) -> Crowding:
        vote = parts[:, :, :-1].sum(axis=0) + _LEAST_SHARE / pool.reference_class
        regional = np.exp(score) / self.clean_odds
        ratio = regional.copy()
        # Copies of rows from all over the table crowd no region, so they are counted instead.
        copied = np.flatnonzero(pool.copies > np.maximum(ratio * (score > self.threshold), 1))
        cells, cell = np.unique(pool.family[copied], return_inverse=True)
        counts = np.zeros((len(cells), pool.reference_class), dtype=np.float32)
        np.add.at(counts, (cell, pool.classes[copied]), 1)
        vote[copied], ratio[copied] = counts[cell], pool.copies[copied]
        dense, repeated = score > self.threshold, pool.copies > 1
        vote /= vote.sum(axis=1, keepdims=True)
        return Crowding(ratio, regional, vote, dense | repeated, repeated & ~dense)

    def _detectors(self, pool: Pool, parts: np.ndarray) -> np.ndarray:
        detectors = np.zeros((len(pool.Z), 5), dtype=np.float32)
        detectors[:, 0] = 1
        detectors[:, 1:3] = -logit(parts[:, :, -1].clip(_LEAST_SHARE, 1 - _LEAST_SHARE)).T
        for column, models in ((3, self._boosted), (4, self._outlying)):
            for fold, model in enumerate(models):
                if model and (rows := pool.fold == fold).any():
                    detectors[rows, column] = model.decision_function(pool.Z[rows])
        return detectors


def _boost(pool: Pool, rows: np.ndarray) -> Any:
    """Greedy splits find the narrow tell-tales, such as odd values, that random ones miss."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    # One row for each draw serves as well as weights, which make the binning slow.
    rows = rows & pool.drawn
    if len(np.unique(pool.is_input[rows])) < 2:
        return None
    model = HistGradientBoostingClassifier(
        learning_rate=0.3, max_iter=20, max_leaf_nodes=16, max_bins=63, early_stopping=False
    )
    return model.fit(pool.Z[rows], pool.is_input[rows])


class _Leverage:
    """How far into the outer tenth of the reference a row lies, by the paper's line 3.

    Scattered outliers have no neighbours in common, so trees overlook them.
    """

    def __init__(self, pool: Pool, rows: np.ndarray) -> None:
        known = pool.Z[~pool.is_input & rows].astype(float)
        self._centre = known.sum(axis=0) / max(len(known), 1)
        known -= self._centre
        covariance = known.T @ known / max(len(known), 1) + 0.01 * np.eye(known.shape[1])
        self._white = np.linalg.inv(np.linalg.cholesky(covariance)).T
        self._usual = np.sort(self._distance(pool.Z[~pool.is_input & ~rows]))

    def decision_function(self, Z: np.ndarray) -> np.ndarray:
        tail = len(self._usual) - np.searchsorted(self._usual, self._distance(Z))
        return np.log(np.maximum(0.1 * len(self._usual) / (tail + 2), 1))

    def _distance(self, Z: np.ndarray) -> np.ndarray:
        return np.linalg.norm((Z - self._centre) @ self._white, axis=1)


def _blend(detectors: np.ndarray, is_input: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Logistic coefficients. None is negative: a detector that runs backwards found an artefact."""
    sign, design = np.where(is_input, 1.0, -1.0), detectors.astype(float)

    def loss(coef: np.ndarray) -> tuple[float, np.ndarray]:
        margin = sign * (design @ coef)
        value = weight @ np.logaddexp(0, -margin) + coef[1:] @ coef[1:] / 2
        return value, np.append(0, coef[1:]) - (weight * sign * expit(-margin)) @ design

    bounds = [(None, None)] + [(0, None)] * (design.shape[1] - 1)
    return minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
