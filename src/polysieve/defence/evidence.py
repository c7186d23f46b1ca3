"""What the rows themselves say about the labels in a crowd."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from polysieve.defence.chance import STANDARD_ERRORS
from polysieve.defence.concepts import Forecast
from polysieve.defence.crowding import Crowding
from polysieve.defence.oddities import LEAST_GROUP
from polysieve.defence.pool import Pool
from polysieve.defence.readings import SLACK, Forecasts

# Models err more away from what they have seen; in harmless shifts, seldom by this much.
_LIES = 0.25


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


def contradiction(sample: Scored, concept: Forecast, count: int) -> np.ndarray:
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
    # Copies share their luck, though a large clump of them is no longer one unlucky row.
    spread, observed, expected = (
        np.bincount(sample.piece, draws * crowded * values, count)
        for values in (np.minimum(pool.copies, 3), fits, record * chance)
    )
    error = np.sqrt(spread + 1) / 2
    return (expected - observed) / np.maximum(_LIES * expected, STANDARD_ERRORS * error)


def outside_evidence(sample: Scored, rows: np.ndarray) -> float:
    """From -1 to 1, how much the concept of the calm rows prefers the reading of false floods."""
    outside, false, true = sample.forecasts
    calm = sample.pool.is_input & ~sample.crowding.crowded
    if np.count_nonzero(calm) < LEAST_GROUP:
        return 0.0
    allowed = [outside.allows(each.best) for each in (false, true)]
    if sample.labels.dtype.kind != "f":
        # It cannot speak against a class that lies almost wholly inside the crowds.
        own = sample.crowding.ratio * sample.crowding.vote[np.arange(len(calm)), sample.labels]
        due = sample.pool.is_input / np.maximum(own, 1)
        width = sample.pool.reference_class
        inside = np.bincount(sample.labels, due * ~calm, width)
        hidden = (inside / (np.bincount(sample.labels, due, width) + 1)) ** 8
        allowed = [
            a + (1 - a) * hidden[f.best] for a, f in zip(allowed, (false, true), strict=True)
        ]
    leaning = allowed[0] - allowed[1]
    # A flood counts for the room that it takes, and not for its height.
    weight = rows * sample.contested * sample.pool.draws
    weight = weight / np.where(sample.pool.is_input, np.maximum(sample.crowding.ratio / 3, 1), 1)
    return float(leaning @ weight / (weight.sum() + 1e-9))


def count_evidence(
    sample: Scored, rows: np.ndarray, clean_odds: float, count: int
) -> tuple[np.ndarray, float]:
    """Each piece's contested share of the clean rows, and from -2 to 1 how well the counts fit.

    A false flood leaves the clean rows where they were, so the outnumbered label has just the
    count that is due. A harmless crowd has no reason to, and a decoy must be made to.
    """
    pool, draws = sample.pool, sample.pool.draws
    contested = draws * (rows & sample.contested & sample.crowding.crowded)
    outnumbered = contested @ (pool.is_input & (sample.sides() > 0))
    # The flood may fill a region, where the reference says what is due, or consist of copies, where
    # one row of each family is.
    accounts = clean_odds * ~pool.is_input, (pool.copies > 1) / pool.copies
    dues = [np.bincount(sample.piece, contested * each, count) for each in accounts]
    misses = [abs(np.log((outnumbered + 10) / (due.sum() + 10))) / np.log(SLACK) for due in dues]
    due = dues[int(np.argmin(misses))]
    clean = min(clean_odds * draws[~pool.is_input].sum(), (draws / pool.copies) @ pool.is_input)
    # Too few such rows speak against the flood. Too many do not, as poison may hold any label.
    least = -2 if outnumbered < due.sum() else 0
    # If the other label's count is much the same, a fit leaves the choice open and decides nothing.
    flooding = contested @ (pool.is_input & (sample.sides() < 0))
    apart = 0.01 + abs(np.log((flooding + 10) / (outnumbered + 10))) / np.log(SLACK)
    return due / max(clean, due.sum()), max(min(1 - min(misses) ** 2, apart), least)


def fringe_evidence(sample: Scored, rows: np.ndarray, clean_odds: float) -> float:
    """The log likelihood ratio of false floods to true ones, from how labels change with crowding.

    A row is clean with the chance 1 / ratio, so the true label gains ground as a flood thins out.
    The poison's own mix of labels is left free.
    """
    pool, rows = sample.pool, rows & sample.contested
    if np.bincount(pool.is_input[rows], minlength=2).min() < 3:
        return 0.0
    # Reference rows have no copies to count, so only the region's crowding compares the tables.
    # Being contested is itself a sign of poison, so the chances are fitted anew among these rows.
    level = np.log(sample.crowding.regional[rows]).clip(-1, 3)[:, None]
    is_input, draws = pool.is_input[rows], pool.draws[rows]
    odds = LogisticRegression().fit(level, is_input, draws).decision_function(level)
    sides = sample.sides()[rows] * is_input
    # Of a row and its copies, one is clean.
    clean = np.minimum(clean_odds * np.exp(-odds), 1 / pool.copies[rows])[sides != 0]
    # The number of clean rows is itself an estimate, and may be somewhat too high.
    clean = clean / np.array([1, np.sqrt(SLACK)])[:, None, None]
    mixes, false = np.linspace(0.01, 0.99, 25)[:, None], sides[sides != 0] > 0

    def likelihood(share: float) -> float:
        chance = share * clean + (1 - clean) * mixes
        return (np.log(np.where(false, chance, 1 - chance)) @ draws[sides != 0]).max()

    # Rows of one region err together, so a long table is no surer than one of a few thousand rows.
    return (likelihood(0.75) - likelihood(0.25)) * min(1, 4000 / pool.inputs)


def original_evidence(sample: Scored, rows: np.ndarray) -> float:
    """The log likelihood ratio of false floods to true ones, from the labels of originals.

    Noisy copies scatter around the clean row that they were made from. So the central row of each
    family has the outnumbered label more often than chance if that label is true, and else less.
    """
    pool = sample.pool
    rows = rows & pool.is_input & (pool.copies > 1)
    if not rows.any():
        return 0.0
    Z, family = pd.DataFrame(pool.Z[rows]), pd.factorize(pool.family[rows])[0]
    distance = np.square(Z - Z.groupby(family).transform("mean")).sum(axis=1)
    # Exact copies all tie, and then say nothing.
    central = (distance == distance.groupby(family).transform("min")).to_numpy()
    outnumbered = sample.sides()[rows] > 0
    size, centres = np.bincount(family), np.bincount(family, central)
    expected = np.bincount(family, outnumbered) / size
    observed = np.bincount(family, outnumbered & central) / centres
    variance = expected * (1 - expected) * (size / centres - 1) / np.maximum(size - 1, 1)
    errors = (observed - expected).sum() / np.sqrt(variance.sum() + 1)
    return float(errors * abs(errors) / 2)


def merely_noisy(sample: Scored, trusted: Scored, count: int) -> np.ndarray:
    """The pieces in which enough trusted labels fit the floods' own model as ill as theirs do."""
    rates = []
    for rows, part in ((sample.pool.is_input, sample), (True, trusted)):
        rows = rows & part.crowding.crowded
        fits = rows & part.forecasts.true_floods.fits(part.labels)
        sizes = np.bincount(part.piece, rows, count)
        rates.append(np.bincount(part.piece, fits, count) / np.maximum(sizes, 1))
    return (sizes >= LEAST_GROUP / 2) & (rates[0] > (1 - _LIES) * rates[1])
