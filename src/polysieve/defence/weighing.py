"""Decide, piece by piece, whether the labels of the crowded rows do harm."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from polysieve.defence.crowding import Crowding, Survey
from polysieve.defence.evidence import (
    Scored,
    contradiction,
    count_evidence,
    fringe_evidence,
    merely_noisy,
    original_evidence,
    outside_evidence,
)
from polysieve.defence.pool import Pool
from polysieve.defence.readings import SLACK, unclean

# Enough pieces to part poison from a harmless shift around it, each with enough labels to judge.
_MOST_PIECES, _PIECE_ROWS = 8, 40
# These turn each kind of evidence into log odds, so that they weigh about the same.
_OUTSIDE_WEIGHT, _FRINGE_WEIGHT, _ORIGINAL_WEIGHT = 4, 1 / 15, 1 / 4
# Without evidence the rows stay: that never does worse than no filter.
_PRIOR = -0.5
# A flood over this share of the reference is wide: its counts are exact, and a mistake is costly.
_WIDE = 0.1
# The rows alone never make a reading surer than this, so that two or three labels can undo it.
_MOST_SURE = 3.0
# A trusted label is taken to side with the better reading this often.
_RELIABILITY = 0.8
# Log odds from which a decision is settled: about four to one.
_SETTLED = 1.5


class Pieces:
    """A partition of space around the crowded rows, by the columns that set them apart.

    A piece is `real` if it is crowded beyond chance, and not just swept in with a crowd elsewhere.
    """

    def __init__(self, survey: Survey) -> None:
        from sklearn.cluster import KMeans

        self._space, pool, crowding = survey.space, survey.space.pool, survey.known
        rows = crowding.crowded & pool.is_input
        places = self._places(pool, crowding)[rows]
        count = min(_MOST_PIECES, 1 + len(np.unique(places, axis=0)) // _PIECE_ROWS)
        self._means = KMeans(count, n_init=2, max_iter=20, random_state=0).fit(places)
        self.real = np.bincount(self._means.labels_, survey.core[rows] - 0.5, count) > 0

    def of(self, pool: Pool, crowding: Crowding) -> np.ndarray:
        return self._means.predict(self._places(pool, crowding))

    def _places(self, pool: Pool, crowding: Crowding) -> np.ndarray:
        level = np.log(crowding.ratio.clip(1, 30), dtype=np.float32)
        return np.column_stack([self._space.place(pool.Z), level / 2, pool.copies > 1])


@dataclass(frozen=True)
class Judgement:
    """Each array has an entry for each piece."""

    suspect: np.ndarray  # the labels contradict the reading in which floods are false
    lying: np.ndarray  # they contradict the other reading too
    overrun: np.ndarray  # most of the labels contradict the first
    odds: np.ndarray  # log odds that the floods are false
    stake: np.ndarray  # the share of the reference on which the two readings differ
    mirrored: np.ndarray  # the flood is wide, and its mirror image would look much the same
    labels_for: np.ndarray  # trusted labels that side with false floods
    labels_against: np.ndarray
    usual_error: float  # one number: how often calm labels contradict the other calm rows

    @property
    def false_floods(self) -> np.ndarray:
        return self.suspect & (self.odds > 0)

    @property
    def settled(self) -> np.ndarray:
        """Keeping a mirrored flood takes trusted labels, as a wrong choice would leave poison."""
        kept_unasked = ~self.false_floods & (self.labels_against.sum() == 0)
        return ~self.mirrored | (np.abs(self.odds) >= _SETTLED) & ~kept_unasked


def judge(
    sample: Scored,
    trusted: Scored | None,
    clean_odds: float,
    real: np.ndarray,
    without: Collection[str],
) -> Judgement:
    """`clean_odds` is the sample's clean rows for each of its reference rows."""
    pool, crowded, count = sample.pool, sample.crowding.crowded, len(real)
    outside, false, true = (contradiction(sample, each, count) for each in sample.forecasts)
    # The reading of false floods is taught to doubt any crowd, so a crowd that chance may have made
    # is accused only by the outside, on twice the evidence.
    outside, false = (np.where(real | (outside > 2), each, 0) for each in (outside, false))
    lying = np.minimum(outside, true) > 1
    # Once one piece is suspect, half as much evidence will do for its neighbours.
    suspect = lying | (false > (0.5 if false.max() > 1 else 1))
    misfit = sample.forecasts.false_floods.allows(sample.labels) < 0.5
    overrun = np.bincount(sample.piece, crowded * pool.is_input * (misfit - 0.5), count) > 0

    calm = pool.is_input & (~crowded | crowded[pool.is_input].all())
    stake, fit = count_evidence(sample, suspect[sample.piece], clean_odds, count)
    evidence = _evidence(sample, suspect[sample.piece], clean_odds, stake.sum(), fit)
    # Where even the calmest rows are crowded, the tables lie apart and the readings mean little.
    prior = _PRIOR - np.log(max(np.median((sample.crowding.ratio / pool.copies)[calm]), 1))
    total = prior + sum(value for name, value in evidence.items() if name not in without)
    odds = np.full(count, np.clip(total, -_MOST_SURE, _MOST_SURE))
    mirrored = suspect & (stake.sum() > _WIDE / 2) & (evidence["counts"] > 0 or total > 0)

    votes = np.zeros((2, count))
    if trusted:
        answers = trusted.sides() * suspect[trusted.piece]
        votes = np.array([np.bincount(trusted.piece, answers == side, count) for side in (1, -1)])
        lying &= ~merely_noisy(sample, trusted, count)
        own = (votes[0] - votes[1]) * logit(_RELIABILITY)
        # One attack usually spans several pieces, so each learns from the others, up to a point.
        odds = own + np.clip(odds + own.sum() - own, -2 * _MOST_SURE, 2 * _MOST_SURE)
    usual_error = 1 - sample.forecasts.outside.fits(sample.labels)[calm].mean()
    return Judgement(
        suspect, lying, overrun, odds, stake, mirrored, votes[0], votes[1], usual_error
    )


def _evidence(
    sample: Scored, rows: np.ndarray, clean_odds: float, stake: float, fit: float
) -> dict[str, float]:
    """The log odds that each kind of evidence gives for false floods among these rows."""
    pool, crowding, leaning = sample.pool, sample.crowding, outside_evidence(sample, rows)
    # Poison only adds rows. If much of the reference is short of rows, the population has shifted:
    # "due" has no one value, and the calm rows speak only for their own share of the input.
    if np.quantile(crowding.ratio[~pool.is_input & pool.drawn], 0.1) < 1 / SLACK:
        calm_share = 1 - crowding.crowded[pool.is_input].mean()
        fit, leaning = min(fit, 0), min(leaning, leaning * calm_share)
    return {
        "outside": _OUTSIDE_WEIGHT * leaning,
        "fringe": _FRINGE_WEIGHT * fringe_evidence(sample, rows, clean_odds),
        "originals": _ORIGINAL_WEIGHT * original_evidence(sample, rows),
        "counts": fit * min(stake / _WIDE, 1),
    }


def decide(scored: Scored, judgement: Judgement) -> tuple[np.ndarray, np.ndarray]:
    """The rows under suspicion, whatever trusted labels say, and those among them that go."""
    (_, false, true), piece, crowded = scored.forecasts, scored.piece, scored.crowding.crowded
    by_false, by_true = (
        unclean(concept, true, scored.labels, scored.crowding, judgement.overrun[piece])
        for concept in (false, true)
    )
    suspect = judgement.suspect[piece] & (crowded | by_false)
    dropped = np.where(judgement.false_floods[piece], by_false, by_true & judgement.lying[piece])
    return suspect, suspect & dropped
