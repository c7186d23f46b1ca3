"""A model of labels inside a cut, where clean rows and poison lie together.

A label follows the concept unless it was falsified, and the chance of that depends on how its row
is crowded. The two parts are fitted in turn: the concept to the rows trusted so far, and the chance
to the rows that disagree with the concept.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from polysieve.defence.crowding import Crowding
from polysieve.defence.forest import class_shares
from polysieve.defence.pool import Pool

_TREES, _LEAF = 6, 3
# Coefficients of the two margins, then of `_signs_of_poison`, for either stance on floods.
_PRIORS = {False: (0.5, 0.5, -2, 1, 0, 0, 0), True: (0.5, 0.5, -2, 1, 1, 0.5, 0)}
_PRIOR_STRENGTH = 2


class Reading(NamedTuple):
    """One account of which labels are true, as log odds for each row."""

    margins: np.ndarray  # under the concept alone, by the trees and by the polynomial
    belief: np.ndarray  # once crowding is weighed in
    false_floods: bool  # whether it set out to doubt the common label of a crowded region

    @property
    def trust(self) -> np.ndarray:
        """The chance that a row teaches the next turn. Crowding alone cannot clear a row."""
        return expit(2 * np.minimum(self.belief - 1, self.margins.mean(axis=1)))


def read_labels(
    pool: Pool,
    crowding: Crowding,
    trusted: np.ndarray,
    false_floods: bool,
    rng: np.random.Generator,
    sample: np.ndarray | slice = slice(None),
) -> Reading:
    """One turn: fit the concept to the rows `trusted`, and the chance of a lie to `sample`."""
    margins, signs = _margins(pool, trusted, rng), _signs_of_poison(crowding)
    coef = _fit(margins[sample], signs[sample], np.array(_PRIORS[false_floods]))
    return Reading(margins, margins @ coef[:2] - signs @ coef[2:], false_floods)


def _signs_of_poison(crowding: Crowding) -> np.ndarray:
    """What the chance of a lie may depend on.

    The label itself is left out: doubting one class would teach the concept to doubt it more.
    """
    return np.column_stack(
        [
            np.ones(len(crowding.score)),
            np.clip(crowding.score, -1, 3),
            np.clip(crowding.regional, 0, 2) * crowding.majority,
            np.clip(crowding.same_class_twin, 0, 4),
            np.clip(crowding.twin, 0, 4),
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
