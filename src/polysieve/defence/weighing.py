"""Decide, piece by piece, whether the labels of the crowded rows do harm."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from polysieve.defence.chance import STANDARD_ERRORS
from polysieve.defence.concepts import Forecast
from polysieve.defence.crowding import Crowding, Survey
from polysieve.defence.pool import Pool
from polysieve.defence.readings import SLACK, Forecasts

# Enough pieces to part poison from a harmless shift around it, each with enough labels to judge.
_MOST_PIECES, _PIECE_ROWS = 8, 40
# Models err more away from what they have seen; in harmless shifts, seldom by this much.
_LIES = 0.25
# These turn each kind of evidence into log odds, so that the two weigh about the same.
_OUTSIDE_WEIGHT, _FRINGE_WEIGHT = 4, 1 / 15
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
    """A partition of space around the crowded rows, by the columns that set them apart."""

    def __init__(self, survey: Survey) -> None:
        from sklearn.cluster import KMeans

        self._space, pool, crowding = survey.space, survey.space.pool, survey.known
        places = self._places(pool, crowding)[crowding.crowded & pool.is_input]
        count = min(_MOST_PIECES, 1 + len(np.unique(places, axis=0)) // _PIECE_ROWS)
        self._means = KMeans(count, n_init=2, max_iter=20, random_state=0).fit(places)
        self.count = count

    def of(self, pool: Pool, crowding: Crowding) -> np.ndarray:
        return self._means.predict(self._places(pool, crowding))

    def _places(self, pool: Pool, crowding: Crowding) -> np.ndarray:
        level = np.log(crowding.ratio.clip(1, 30), dtype=np.float32)
        return np.column_stack([self._space.place(pool.Z), level / 2, pool.copies > 1])


@dataclass(frozen=True)
class Scored:
    """Rows, and all that the defence makes of them."""

    pool: Pool
    labels: np.ndarray
    crowding: Crowding
    forecasts: Forecasts
    piece: np.ndarray

    @property
    def contested(self) -> np.ndarray:
        """Where the two readings predict different labels."""
        return ~self.forecasts.false_floods.fits(self.forecasts.true_floods.best)

    def sides(self) -> np.ndarray:
        """Per label: 1 if it is nearer the reading of false floods, -1 if the other, or else 0."""
        _, false, true = self.forecasts
        return self.contested * np.sign(true.distance(self.labels) - false.distance(self.labels))


@dataclass(frozen=True)
class Judgement:
    """Each array has an entry for each piece."""

    suspect: np.ndarray  # the labels contradict the reading in which floods are false
    lying: np.ndarray  # they contradict the other reading too
    overrun: np.ndarray  # most of the labels contradict the first
    odds: np.ndarray  # log odds that the floods are false
    stake: np.ndarray  # the share of the reference on which the two readings differ
    mirrored: np.ndarray  # the counts fit a false flood and a decoy alike
    labels_for: np.ndarray  # trusted labels that side with false floods
    labels_against: np.ndarray
    usual_error: float  # one number: how often calm labels contradict the other calm rows

    @property
    def false_floods(self) -> np.ndarray:
        return self.suspect & (self.odds > 0)

    @property
    def harmful(self) -> np.ndarray:
        return self.false_floods | self.lying

    @property
    def settled(self) -> np.ndarray:
        """Keeping a mirrored flood takes trusted labels, as a wrong choice would leave poison."""
        kept_unasked = ~self.false_floods & (self.labels_against.sum() == 0)
        return ~self.mirrored | (np.abs(self.odds) >= _SETTLED) & ~kept_unasked


def judge(
    sample: Scored, trusted: Scored | None, clean_odds: float, count: int, without: Collection[str]
) -> Judgement:
    """`clean_odds` is the sample's clean rows for each of its reference rows."""
    pool, crowded = sample.pool, sample.crowding.crowded
    outside, false, true = (_contradiction(sample, each, count) for each in sample.forecasts)
    lying = np.minimum(outside, true) > 1
    # Once one piece is suspect, half as much evidence will do for its neighbours.
    suspect = lying | (false > (0.5 if false.max() > 1 else 1))

    def by_piece(values: np.ndarray) -> np.ndarray:
        return suspect * np.bincount(sample.piece, values * pool.draws, count)

    def by_table(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return by_piece(rows & pool.is_input), by_piece(rows & ~pool.is_input)

    misfits = sample.forecasts.false_floods.allows(sample.labels) < 0.5
    overrun = 2 * by_table(crowded & misfits)[0] > by_table(crowded)[0]
    stake = by_table(sample.contested & crowded)[1] / pool.draws[~pool.is_input].sum()
    outnumbered = by_table(crowded & (sample.sides() > 0))[0].sum()
    due = clean_odds * by_table(sample.contested & crowded)[1].sum()
    # A false flood leaves the clean rows where they were, in just the number that is due.
    fit = 1 - (np.log((outnumbered + 10) / (due + 10)) / np.log(SLACK)) ** 2
    width = min(stake.sum() / _WIDE, 1)
    leaning = _outside_evidence(sample, suspect[sample.piece])
    # Poison only adds rows. If much of the reference is short of rows, the population has shifted:
    # "due" has no one value, and the calm rows are too few to speak for a wide region.
    if np.quantile(sample.crowding.ratio[~pool.is_input], 0.1) < 1 / SLACK:
        fit, leaning = min(fit, 0), min(leaning, leaning * (1 - width))
    evidence = {
        "outside": _OUTSIDE_WEIGHT * leaning,
        "fringe": _FRINGE_WEIGHT * _fringe_evidence(sample, suspect[sample.piece], clean_odds),
        "counts": max(fit, -2) * width,
    }
    # Where even the calmest rows are crowded, the tables lie apart and the readings mean little.
    calm = pool.is_input & (~crowded | crowded[pool.is_input].all())
    prior = _PRIOR - np.log(max(np.median((sample.crowding.ratio / pool.copies)[calm]), 1))
    total = prior + sum(value for name, value in evidence.items() if name not in without)
    odds = np.full(count, np.clip(total, -_MOST_SURE, _MOST_SURE))

    votes = np.zeros((2, count))
    if trusted:
        answers = trusted.sides() * suspect[trusted.piece]
        votes = np.array([np.bincount(trusted.piece, answers == side, count) for side in (1, -1)])
        own = (votes[0] - votes[1]) * logit(_RELIABILITY)
        # One attack usually spans several pieces, so each learns from the others, up to a point.
        odds = own + np.clip(odds + own.sum() - own, -2 * _MOST_SURE, 2 * _MOST_SURE)
    mirrored = suspect & (stake.sum() > _WIDE / 2) & (fit > 0)
    usual_error = 1 - sample.forecasts.outside.fits(sample.labels)[calm].mean()
    return Judgement(
        suspect, lying, overrun, odds, stake, mirrored, votes[0], votes[1], usual_error
    )


def _contradiction(sample: Scored, concept: Forecast, count: int) -> np.ndarray:
    """For each piece, how far its labels fall short of the concept's record on calm rows.

    From 1 on, the shortfall is both large and beyond chance.
    """
    pool, crowded = sample.pool, sample.crowding.crowded
    fits, chance = concept.fits(sample.labels), concept.sureness
    draws = pool.draws * pool.is_input
    calm = draws * ~crowded
    if sample.labels.dtype.kind != "f" and calm.any():
        # A concept that was shown hardly any row of a class cannot contradict that class.
        draws = draws * (np.bincount(sample.labels, calm)[sample.labels] >= 3)
    record = min((calm @ fits + 5) / (calm @ chance + 5), 1)
    rows, observed, expected = (
        np.bincount(sample.piece, draws * crowded * values, count)
        for values in (1, fits, record * chance)
    )
    error = np.sqrt(rows + 1) / 2
    return (expected - observed) / np.maximum(_LIES * expected, STANDARD_ERRORS * error)


def _outside_evidence(sample: Scored, rows: np.ndarray) -> float:
    """From -1 to 1, how much the concept of the calm rows prefers the reading of false floods."""
    outside, false, true = sample.forecasts
    leaning = outside.allows(false.best) - outside.allows(true.best)
    # A flood counts for the room that it takes, and not for its height.
    weight = rows * sample.contested * sample.pool.draws
    weight = weight / np.where(sample.pool.is_input, np.maximum(sample.crowding.ratio / 3, 1), 1)
    return float(leaning @ weight / (weight.sum() + 1e-9))


def _fringe_evidence(sample: Scored, rows: np.ndarray, clean_odds: float) -> float:
    """The log likelihood ratio of false floods to true ones, from how labels change with crowding.

    A row is clean with the chance 1 / ratio, so the true label gains ground as a flood thins out.
    The poison's own mix of labels is left free.
    """
    from sklearn.linear_model import LogisticRegression

    pool, rows = sample.pool, rows & sample.contested
    if np.bincount(pool.is_input[rows], minlength=2).min() < 3:
        return 0.0
    # Being contested is itself a sign of poison, so the chances are fitted anew among these rows.
    level = np.log(sample.crowding.ratio[rows]).clip(-1, 3)[:, None]
    is_input, draws = pool.is_input[rows], pool.draws[rows]
    odds = LogisticRegression().fit(level, is_input, draws).decision_function(level)
    sides = sample.sides()[rows] * is_input
    clean = np.minimum(clean_odds * np.exp(-odds), 1)[sides != 0]
    mixes = np.linspace(0.01, 0.99, 25)[:, None]

    def likelihood(share: float) -> float:
        chance = share * clean + (1 - clean) * mixes
        return (
            np.log(np.where(sides[sides != 0] > 0, chance, 1 - chance)) @ draws[sides != 0]
        ).max()

    # Rows of one region err together, so a long table is no surer than one of a few thousand rows.
    return (likelihood(0.75) - likelihood(0.25)) * min(1, 4000 / pool.inputs)
