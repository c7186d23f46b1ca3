"""Three accounts of the labels where the input is crowded.

Counts cannot say whether a flood's labels are false, or true and hiding a few lies. So one concept
is learnt from each assumption, and a third from the rows outside, which assumes neither.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from polysieve.defence.concepts import Chances, Concept, Estimates, Forecast
from polysieve.defence.crowding import Crowding
from polysieve.defence.models import Space
from polysieve.defence.oddities import LEAST_GROUP
from polysieve.defence.pool import Pool
from polysieve.polynomials.threads import side_by_side

# A kept lie costs a model somewhat more than a lost clean row, but lost rows cost their owner too.
_LEAST_CLEAN = 0.4
# Estimates of crowding are noisy, so a label may exceed its due count by this factor.
SLACK = 1.5
# A reading that believes a flood must see enough of it to learn it, however high the flood is.
_LEAST_SEEN = 0.2


class Forecasts(NamedTuple):
    outside: Forecast  # learnt without the crowded rows
    false_floods: Forecast  # the outnumbered labels are the true ones
    true_floods: Forecast  # the commonest labels are


class Readings:
    """`labels` has an entry for each row of the pool; those of the reference are never read."""

    def __init__(
        self, pool: Pool, labels: np.ndarray, crowding: Crowding, rng: np.random.Generator
    ) -> None:
        draws, numeric = pool.draws * pool.is_input, labels.dtype.kind == "f"
        density = crowding.ratio[:, None] * crowding.vote
        own = crowding.ratio if numeric else density[np.arange(len(labels)), labels]
        due = SLACK / np.maximum(own, SLACK)
        space = Space(pool, labels, draws * due, rng)
        # Thinning stops a flood from outweighing the rest of the table.
        luck = rng.random(len(due))
        thinned, seen = luck < due, luck < np.maximum(due, _LEAST_SEEN)
        calm = ~crowding.crowded

        def learn(rows: np.ndarray) -> Concept:
            weight = draws * (calm | crowding.crowded & rows)
            # Where every row has copies there is no outside, and all must serve.
            enough = np.count_nonzero(weight) >= LEAST_GROUP
            return Concept(space, labels, weight if enough else draws * due)

        def refined(start: np.ndarray, stance: int, shown: np.ndarray) -> Concept:
            likeliest = _likeliest(learn(start & shown).known, density, stance)
            return learn((likeliest == labels) & shown)

        if numeric:
            # A few false values at a flood's edge would bend the whole fit.
            calm &= learn(calm).known.fits(labels) | (crowding.ratio < 1)
            outside, whole = side_by_side(partial(learn, calm), partial(learn, seen))
            # A fit to all rows lands between a flood and the truth, and so parts the two.
            nearer = outside.known.distance(labels) < whole.known.distance(labels)
            believed = outside.known.fits(labels) & thinned, ~nearer & seen
            self._concepts = [outside, *side_by_side(*(partial(learn, b) for b in believed))]
        else:
            common = crowding.vote.argmax(axis=1) == labels
            self._concepts = side_by_side(
                partial(learn, calm),
                partial(refined, ~common & (own < SLACK), -1, thinned),
                partial(refined, common, 1, seen),
            )

    def forecasts(self, pool: Pool) -> Forecasts:
        return Forecasts(*(concept.forecast(pool) for concept in self._concepts))


def _likeliest(concept: Forecast, density: np.ndarray, stance: int) -> np.ndarray:
    """Each row's likeliest class, if a surplus speaks against a label (-1) or for it (1)."""
    assert isinstance(concept, Chances)
    support = np.minimum(density, 1) * np.maximum(density, 1) ** stance
    # The true label should be there in its due number, but a great flood can hide so few rows.
    least = 1 / np.maximum(density.max(axis=1, keepdims=True), 1)
    return (concept.tempered * np.maximum(support, least)).argmax(axis=1)


def unclean(
    concept: Forecast, flood: Forecast, labels: np.ndarray, crowding: Crowding, overrun: np.ndarray
) -> np.ndarray:
    """The rows that are unlikely to be clean, by Bayes' rule, if the concept is right.

    That chance is the label's under the concept, over the input rows with that label for each
    clean row. Where the labels are numbers, `flood` says how common each is among those rows.
    A label that is no commoner than it should be does no harm, and goes only where `overrun`.
    """
    chance = concept.likelihood(labels)
    if isinstance(flood, Estimates):
        # False values that follow no pattern fit neither reading.
        share = np.where(concept.allows(labels), flood.likelihood(labels), np.inf)
        share = np.where(crowding.ratio > 1, share, 0)
    else:
        share = crowding.vote[np.arange(len(labels)), labels]
    unlikely = chance < _LEAST_CLEAN * crowding.ratio * share
    return unlikely & (overrun | (chance < 2 * _LEAST_CLEAN * share))
