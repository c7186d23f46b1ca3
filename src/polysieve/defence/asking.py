"""Which reference rows are worth labelling, and which trusted labels may decide."""

import numpy as np
from scipy.special import expit

from polysieve.defence.evidence import Scored
from polysieve.defence.weighing import Judgement

# About ten minutes of labelling.
QUESTIONS = 30
# Log odds from which no further label is worth asking for: about a thousand to one.
_CERTAIN = 7.0
# From this many trusted labels, every fifth decides nothing and measures the result instead.
_ENOUGH_TO_MEASURE = 150
# About this many labels of random rows show where labels were changed in place.
_ENOUGH_TO_SEARCH = 300


def set_aside(trusted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The trusted rows that decide, and those that measure."""
    spare = (np.arange(len(trusted)) % 5 == 4) & (len(trusted) >= _ENOUGH_TO_MEASURE)
    return trusted[~spare], trusted[spare]


def any_rows(references: np.ndarray, answered: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For when labels look wrong and nothing says where."""
    if len(answered) >= _ENOUGH_TO_SEARCH:
        return references[:0]
    rows = rng.choice(references, min(len(references), _ENOUGH_TO_SEARCH + QUESTIONS), False)
    return rows[~np.isin(rows, answered)]


def questions(sample: Scored, judgement: Judgement) -> np.ndarray:
    """Positions in the sample of the reference rows whose labels would settle most, best first."""
    _, false, true = sample.forecasts
    open_ = judgement.suspect & (np.abs(judgement.odds) < _CERTAIN)
    rows = np.flatnonzero(~sample.pool.is_input & sample.contested & open_[sample.piece])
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
