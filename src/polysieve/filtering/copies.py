"""Exact copies: a row repeated far more often in the input than in the reference."""

import numpy as np
from scipy.special import rel_entr

from polysieve.filtering.crowding import Crowding
from polysieve.filtering.pool import Pool

# In standard errors. With tables of equal size, ten copies that the reference lacks reach it.
LEAST_SCORE = 3.2


class Copies:
    """The counts of each row's cell."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.inputs, self.references = pool.in_cell(pool.is_input), pool.in_cell(~pool.is_input)
        pair = pool.cell * (pool.reference_class + 1) + pool.classes
        order = np.argsort(pair, kind="stable")
        starts = np.flatnonzero(np.diff(pair[order], prepend=-1))
        sizes = np.diff(starts, append=len(pair))
        self.same_class, self.rank = np.empty((2, len(pair)), dtype=int)
        self.same_class[order] = sizes.repeat(sizes)
        self.rank[order] = np.arange(len(pair)) - starts.repeat(sizes)

    def scores(self, clean_per_reference: float) -> np.ndarray:
        """How surprising the other rows of the cell are; 0 unless they reach `LEAST_SCORE`.

        A smaller cell just reaches it if its labels conflict and the reference has no other copy.
        A reference row has no label, so it is taken to conflict with any input copy.
        """
        is_input = self.pool.is_input
        inputs, references = self.inputs - is_input, self.references - ~is_input
        share = clean_per_reference / (1 + clean_per_reference)
        scores = _surprise(inputs, references, share)
        # Where the reference repeats its own rows as well, repeats are no sign of poison.
        mirrored = _surprise(references, inputs, 1 - share)
        scores = np.where(is_input, scores, np.maximum(scores, mirrored * (inputs == 0)))
        conflict = np.where(is_input, self.same_class < self.inputs, inputs > 0) & (references == 0)
        return np.where(scores > LEAST_SCORE, scores, LEAST_SCORE * conflict)

    def due(self, clean_per_reference: float) -> np.ndarray:
        """The clean rows to expect in each row's cell, given that it is not empty."""
        return np.maximum(self.references * clean_per_reference, 1)

    def crowding(self, clean_per_reference: float) -> Crowding:
        inputs = np.maximum(self.inputs, 1)
        score = np.log(inputs / self.due(clean_per_reference) * clean_per_reference)
        repeated = 4.0 * (self.same_class > 1) * (self.references == 0)
        return Crowding(score, score.copy(), self.same_class / inputs, 0 * score, repeated)

    def clumping(self, rows: np.ndarray) -> float:
        """The factor by which repeats within one table inflate the variance of a count."""
        alone = rows & ((self.inputs == 0) | (self.references == 0))
        sizes = np.minimum((self.inputs + self.references)[alone], 20)
        is_input = self.pool.is_input[alone]
        return max(
            (part.mean() for part in (sizes[is_input], sizes[~is_input]) if len(part)), default=1.0
        )


def _surprise(hits: np.ndarray, misses: np.ndarray, chance: float) -> np.ndarray:
    """The root of the binomial deviance, where there are more hits than expected."""
    surprise = np.zeros(len(hits))
    rows = np.flatnonzero(hits * (1 - chance) > misses * chance)
    hits, misses = hits[rows], misses[rows]
    total = hits + misses
    deviance = rel_entr(hits, total * chance) + rel_entr(misses, total * (1 - chance))
    surprise[rows] = np.sqrt(2 * np.maximum(deviance, 0))
    return surprise
