"""Which labels to believe inside a cut, where clean rows and poison lie together.

A label is false with a chance that depends on how its row is crowded, and otherwise follows a
model of the concept. Fitting the two in turn settles on one of two readings: the common label of
a crowded region is the poison's, or it is true and hides a few lies (the decoy). The rows that are
not crowded decide between them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from polysieve.filtering.crowding import Crowding
from polysieve.filtering.forest import class_shares
from polysieve.filtering.logistic import log_odds
from polysieve.filtering.pool import Pool, at_most

_FITTED_ROWS = 8_000
_TREES, _LEAF = 6, 3
_STEPS = 2
_PRIOR_STRENGTH = 2
# Coefficients of the concept's two margins, then of the columns of `_signs_of_poison`.
_OPEN_PRIOR = np.array([0.5, 0.5, -2, 1, 0, 0, 0, 0])
_FLOOD_PRIOR = np.array([0.5, 0.5, -2, 1, 1, 0.5, 0, 0])
_CALM = 6
_DECISIVE = 2.0


@dataclass(frozen=True)
class _Reading:
    """Per row, the log odds of its label under the concept, and once crowding is weighed in."""

    coef: np.ndarray
    margin: np.ndarray
    belief: np.ndarray


def believe(
    pool: Pool, crowding: Crowding, calm_level: float, rng: np.random.Generator
) -> np.ndarray:
    """The log odds that each input row's label is true.

    The crowding's scores are relative to the clean density. Rows below `calm_level` are the seed.
    """
    signs = _signs_of_poison(pool, crowding)
    sample = at_most(np.arange(len(pool.Z)), _FITTED_ROWS, rng)
    part, chance = pool.take(sample), rng.random(len(sample))
    level = np.maximum(crowding.score, crowding.regional)[sample]
    calm = np.exp(-_CALM * np.maximum(level - calm_level, 0))
    outnumbered = expit(4 * (level - np.log(2.5))) * expit(-4 * _majority(crowding)[sample])

    def settle(trust: np.ndarray, prior: np.ndarray) -> _Reading:
        for _ in range(_STEPS):
            margins = _margins(part, np.flatnonzero(chance < trust), rng)
            reading = _weigh(margins, signs[sample], _fit(margins, signs[sample], prior))
            trust = _trust(reading)
        return reading

    if calm_level > np.log(2):
        # Even the calmest rows have near copies. Believe those that no copy agrees with.
        single = crowding.same_class_twin[sample] < 1
        reading, prior = settle(single * 1.0, _FLOOD_PRIOR), _FLOOD_PRIOR
    else:
        reading, prior = settle(calm, _OPEN_PRIOR), _OPEN_PRIOR
        flooded = settle(np.maximum(calm, outnumbered), _FLOOD_PRIOR)
        # Overruling a region's majority is the costlier mistake, so it needs clear evidence.
        gain = calm * ((flooded.margin > 0) * 1.0 - (reading.margin > 0))
        if gain.sum() > _DECISIVE * np.linalg.norm(gain):
            reading, prior = flooded, _FLOOD_PRIOR
    margins = _margins(pool, sample[chance < _trust(reading)], rng)
    return _weigh(margins, signs, _fit(margins[sample], signs[sample], prior)).belief


def _trust(reading: _Reading) -> np.ndarray:
    return expit(2 * reading.belief - 2)


def _majority(crowding: Crowding) -> np.ndarray:
    return log_odds(crowding.label_share, 0.05)


def _signs_of_poison(pool: Pool, crowding: Crowding) -> np.ndarray:
    """What the chance of a false label may depend on. None of it knows the concept."""
    excess = np.clip(crowding.score, 0, 2)
    weights = np.bincount(pool.classes, excess)
    return np.column_stack(
        [
            np.ones(len(excess)),
            np.clip(crowding.score, -1, 3),
            np.clip(crowding.regional, 0, 2) * _majority(crowding),
            np.clip(crowding.same_class_twin, 0, 4),
            np.clip(crowding.twin, 0, 4),
            np.where(pool.classes == weights.argmax(), excess, -excess),
        ]
    )


def _margins(pool: Pool, trusted: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each model's out-of-sample log odds of a row's label against the likeliest other one."""
    trees, polynomial = class_shares(pool, trusted, _TREES, _LEAF, rng)
    rows, others = np.arange(len(trees)), trees + polynomial
    others[rows, pool.classes] = others[:, -1] = -1
    rival = others.argmax(axis=1)
    return np.column_stack(
        [
            np.log((shares[rows, pool.classes] + floor) / (shares[rows, rival] + floor))
            for shares, floor in ((trees, 0.03), (polynomial, 1e-3))
        ]
    )


def _weigh(margins: np.ndarray, signs: np.ndarray, coef: np.ndarray) -> _Reading:
    margin = margins @ coef[:2]
    return _Reading(coef, margin, margin - signs @ coef[2:])


def _fit(margins: np.ndarray, signs: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The most probable coefficients, when a label is the concept's unless it was falsified."""

    def loss(coef: np.ndarray) -> tuple[float, np.ndarray]:
        right, false = expit(margins @ coef[:2]), expit(signs @ coef[2:])
        likelihood = right + false - 2 * right * false + 1e-9
        slope = np.concatenate(
            [
                ((1 - 2 * false) * right * (1 - right) / likelihood) @ margins,
                ((1 - 2 * right) * false * (1 - false) / likelihood) @ signs,
            ]
        )
        shift = coef - prior
        penalty = _PRIOR_STRENGTH * shift
        return penalty @ shift - np.log(likelihood).sum(), 2 * penalty - slope

    bounds = [(0, 3)] * 2 + [(None, None)] * signs.shape[1]
    options = {"maxiter": 30, "ftol": 1e-6}
    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
