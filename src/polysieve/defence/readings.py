"""Three accounts of the labels where the input is crowded.

Counts cannot say whether a flood's labels are false, or true and hiding a few lies. So one concept
is learnt from each assumption, and a third from the calm rows alone, which assumes neither.
"""

from typing import NamedTuple

import numpy as np

from polysieve.defence.concepts import Chances, Concept, Estimates, Forecast
from polysieve.defence.crowding import Crowding
from polysieve.defence.models import Space
from polysieve.defence.pool import Pool

# A kept lie costs a model about twice what a lost clean row does.
_LEAST_CLEAN = 0.3
# Estimates of crowding are noisy, so a label keeps this many times its due count.
_SLACK = 1.5


class Forecasts(NamedTuple):
    outside: Forecast  # learnt without the crowded rows
    false_floods: Forecast  # the outnumbered labels are the true ones
    true_floods: Forecast  # the commonest labels are


class Readings:
    """`labels` has an entry for each row of the pool; those of the reference are never read."""

    def __init__(
        self, pool: Pool, labels: np.ndarray, crowding: Crowding, rng: np.random.Generator
    ) -> None:
        ratio, vote, crowded, _ = crowding
        draws, numeric = pool.draws * pool.is_input, labels.dtype.kind == "f"
        own = ratio if numeric else ratio * vote[np.arange(len(labels)), labels]
        due = _SLACK / np.maximum(own, _SLACK)
        self.space = space = Space(pool, labels, draws * due, rng)
        # Where every row has copies, there is no outside, and all must serve.
        calm = ~crowded if (draws * ~crowded).sum() >= 10 else pool.is_input
        self._concepts = [Concept(space, labels, draws * calm)]
        thinned = rng.random(len(due)) < due
        for stance in (-1, 1):
            if numeric:
                first = self._concepts[0] if stance < 0 else Concept(space, labels, draws * due)
                believed = first.known.fits(labels)
            else:
                believed = _believed(space, labels, crowding, stance)
            taught = ~crowded | believed & thinned
            self._concepts.append(
                Concept(space, labels, draws * (taught if (draws * taught).any() else 1))
            )

    def forecasts(self, pool: Pool) -> Forecasts:
        return Forecasts(*(concept.forecast(pool) for concept in self._concepts))


def _believed(space: Space, labels: np.ndarray, crowding: Crowding, stance: int) -> np.ndarray:
    """The rows whose label is the likeliest, if a flood is taken for false (-1) or true (1).

    Both stances start from the same rows, the reference's, so that neither has more to learn from.
    """
    pool, density = space.pool, crowding.ratio[:, None] * crowding.vote
    second, first = np.argsort(density, axis=1)[:, -2:].T
    # An outnumbered label can be the true one only if at least half its due rows are there.
    possible = density[np.arange(len(labels)), second] > 0.5
    assumed = np.where(possible & (stance < 0), second, first)
    taught = pool.is_input != crowding.crowded
    taught = taught if taught.any() else pool.is_input
    concept = Concept(space, np.where(crowding.crowded, assumed, labels), pool.draws * taught).known
    assert isinstance(concept, Chances)
    support = np.minimum(density, 1) * np.maximum(density, 1) ** stance
    return ((concept.shares + 0.03) * support).argmax(axis=1) == labels


def unclean(
    concept: Forecast, flood: Forecast, labels: np.ndarray, crowding: Crowding
) -> np.ndarray:
    """The rows that are unlikely to be clean, by Bayes' rule, if the concept is right.

    That chance is the label's under the concept, over the input rows with that label for each
    clean row. `flood` stands in for the vote where the labels are numbers.
    """
    if isinstance(flood, Estimates):
        # Values are in units of their spread, so false ones that follow nothing have about 1/4.
        share = (flood.likelihood(labels) + 1 / 4) / 2
        share = np.where(
            concept.fits(labels), np.minimum(share, concept.likelihood(labels) * 2), np.inf
        )
    else:
        share = crowding.vote[np.arange(len(labels)), labels]
    return concept.likelihood(labels) < _LEAST_CLEAN * crowding.ratio * share
