"""Decide, piece by piece, whether the labels of the crowded rows do harm."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from polysieve.defence.chance import STANDARD_ERRORS
from polysieve.defence.concepts import Forecast
from polysieve.defence.crowding import Crowding, Survey
from polysieve.defence.pool import Pool
from polysieve.defence.readings import Forecasts

# Enough pieces to part poison from a harmless shift around it, each with enough labels to judge.
_MOST_PIECES, _PIECE_ROWS = 8, 40
# Models err more away from what they have seen; in harmless shifts, seldom by this much.
_LIES = 0.25
# Each kind of evidence in log odds: see "Weigh" in the manual.
_OUTSIDE_WEIGHT, _FRINGE_WEIGHT = 4, 1 / 15
# The rows alone never make a reading surer than this, so that two or three labels can undo it.
_MOST_SURE = 3.0
# A trusted label is taken to side with the better reading this often.
_RELIABILITY = 0.8
# Log odds from which a decision is settled, and from which no label is worth asking for.
SETTLED, CERTAIN = 1.5, 7.0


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
        """For each label: 1 if it fits false floods only, -1 if true floods only, or else 0."""
        _, false, true = self.forecasts
        return self.contested * (1.0 * false.fits(self.labels) - true.fits(self.labels))


@dataclass(frozen=True)
class Judgement:
    """Each array has an entry for each piece."""

    suspect: np.ndarray  # the labels contradict the reading in which floods are false
    lying: np.ndarray  # they contradict the other reading too
    odds: np.ndarray  # log odds that the floods are false
    stake: np.ndarray  # the share of the reference on which the two readings differ
    mirrored: np.ndarray  # the counts fit a false flood and a decoy alike
    labels_for: np.ndarray  # trusted labels that side with false floods
    labels_against: np.ndarray

    @property
    def false_floods(self) -> np.ndarray:
        return self.suspect & (self.odds > 0)

    @property
    def harmful(self) -> np.ndarray:
        return self.false_floods | self.lying

    @property
    def settled(self) -> np.ndarray:
        answered = self.labels_for + self.labels_against > 0
        kept_unasked = ~self.false_floods & ~answered
        return ~self.mirrored | (np.abs(self.odds) >= SETTLED) & ~kept_unasked


def judge(
    sample: Scored, trusted: Scored | None, clean_odds: float, count: int, without: Collection[str]
) -> Judgement:
    """`clean_odds` is the sample's clean rows for each of its reference rows."""
    pool, crowded = sample.pool, sample.crowding.crowded
    outside, false, true = sample.forecasts
    lying = _contradicted(sample, true, count) & _contradicted(sample, outside, count)
    suspect = lying | _contradicted(sample, false, count)

    def by_piece(values: np.ndarray) -> np.ndarray:
        return suspect * np.bincount(sample.piece, values * pool.draws, count)

    contested, sides = sample.contested & crowded, sample.sides() * pool.is_input
    references = by_piece(contested & ~pool.is_input)
    stake = references / pool.draws[~pool.is_input].sum()
    # A false flood leaves the clean rows where they were, in just the number that is due.
    outnumbered = by_piece(crowded & (sides > 0)).sum()
    surplus = (outnumbered + 10) / (clean_odds * references.sum() + 10)
    misfit = max(np.log(surplus / 1.5), 0)

    leaning = outside.likelihood(false.best) - outside.likelihood(true.best)
    leaning /= np.maximum(outside.likelihood(false.best) + outside.likelihood(true.best), 1)
    weight = (
        contested * np.minimum(1, 3 / sample.crowding.ratio) * pool.is_input
        + contested * ~pool.is_input
    )
    outside_view = by_piece(leaning * weight).sum() / (by_piece(weight).sum() + 1e-9)
    fringe = _fringe_evidence(sample, suspect[sample.piece], clean_odds)
    odds = _OUTSIDE_WEIGHT * outside_view * ("outside" not in without)
    odds += _FRINGE_WEIGHT * fringe * ("fringe" not in without)
    odds -= 0.5 + 30 * stake.sum() * misfit
    odds = np.full(count, np.clip(odds, -_MOST_SURE, _MOST_SURE))

    votes = np.zeros((2, count))
    if trusted:
        answers = trusted.sides() * suspect[trusted.piece]
        votes = np.array([np.bincount(trusted.piece, answers == s, count) for s in (1, -1)])
        own = (votes[0] - votes[1]) * np.log(_RELIABILITY / (1 - _RELIABILITY))
        # One attack usually spans several pieces, so each learns from the others, up to a point.
        odds = own + np.clip(odds + own.sum() - own, -2 * _MOST_SURE, 2 * _MOST_SURE)
    mirrored = suspect & (stake.sum() > 0.02) & (abs(np.log(surplus)) < np.log(1.7))
    return Judgement(suspect, lying, odds, stake, mirrored, *votes)


def _contradicted(sample: Scored, concept: Forecast, count: int) -> np.ndarray:
    """The pieces in which far fewer labels fit the concept than its record on calm rows promises."""
    pool, crowded = sample.pool, sample.crowding.crowded
    fits, chance = concept.agreement(sample.labels)
    # A concept that was shown hardly any row of a class cannot contradict that class.
    draws = pool.draws * pool.is_input
    calm = draws * ~crowded
    if sample.labels.dtype.kind != "f" and calm.any():
        draws = draws * (np.bincount(sample.labels, calm)[sample.labels] >= 3)
    record = min((calm @ fits + 5) / (calm @ chance + 5), 1)
    rows, observed, expected = (
        np.bincount(sample.piece, draws * crowded * values, count)
        for values in (1, fits, record * chance)
    )
    error = np.sqrt(rows) / 2
    return expected - observed > np.maximum(_LIES * expected, STANDARD_ERRORS * error)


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


def questions(sample: Scored, judgement: Judgement, unknown: np.ndarray) -> np.ndarray:
    """Positions in the sample of the `unknown` rows whose labels would settle most, best first."""
    _, false, true = sample.forecasts
    open_ = judgement.suspect & (np.abs(judgement.odds) < CERTAIN)
    rows = np.flatnonzero(unknown & sample.contested & open_[sample.piece])
    # Best are the rows on which both readings are sure, and which lie well inside the flood.
    sure = [
        one.likelihood(one.best) / one.likelihood(other.best)
        for one, other in ((false, true), (true, false))
    ]
    merit = np.log(np.minimum(*sure)) + np.log(np.clip(sample.crowding.ratio, 1, 3))
    rows = rows[np.argsort(-merit[rows], kind="stable")]
    rows = rows[np.sort(np.unique(sample.pool.cell[rows], return_index=True)[1])]
    # The pieces take turns, in proportion to what a wrong decision on each may cost.
    piece = sample.piece[rows]
    risk = (judgement.stake + 1e-4) * expit(-np.abs(judgement.odds) / 2)
    turn = np.cumsum(piece[:, None] == np.arange(len(risk)), axis=0)[np.arange(len(rows)), piece]
    return rows[np.argsort((turn - 0.5) / risk[piece], kind="stable")]
