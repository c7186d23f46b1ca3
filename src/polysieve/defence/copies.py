"""Exact copies: a row repeated more often in the input than in the reference."""

import numpy as np
from scipy.special import rel_entr

from polysieve.defence.pool import Pool

# In standard errors. With tables of equal size, ten copies that the reference lacks reach it.
LEAST_SURPRISE = 3.2
_LARGEST_CLUMP = 20


class Copies:
    """For each row, the counts in its cell, and its `rank` among the copies of its class."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.inputs, self.references = pool.in_cell(pool.is_input), pool.in_cell(~pool.is_input)
        self.other_inputs = self.inputs - pool.is_input
        self.other_references = self.references - ~pool.is_input
        pair = pool.cell * (pool.reference_class + 1) + pool.classes
        order = np.argsort(pair, kind="stable")
        starts = np.flatnonzero(np.diff(pair[order], prepend=-1))
        sizes = np.diff(starts, append=len(pair))
        self.same_class, self.rank = np.empty((2, len(pair)), dtype=int)
        self.same_class[order] = sizes.repeat(sizes)
        self.rank[order] = np.arange(len(pair)) - starts.repeat(sizes)

    def flood_scores(self, clean_per_reference: float) -> np.ndarray:
        """How surprising the other rows of the cell are; 0 short of `LEAST_SURPRISE`."""
        inputs, references = self.other_inputs / self._repeats(), self.other_references
        share = clean_per_reference / (1 + clean_per_reference)
        scores = _surprise(inputs, references, share)
        # Where the reference repeats its own rows as well, repeats are no sign of poison.
        mirrored = _surprise(references, inputs, 1 - share) * (self.inputs == 0)
        scores = np.maximum(scores, mirrored)
        return np.where(scores > LEAST_SURPRISE, scores, 0)

    def due(self, clean_per_reference: float) -> np.ndarray:
        """The clean rows to expect in each row's cell, given that it is not empty."""
        return np.maximum(self.references * clean_per_reference, 1)

    def witness(self, label_share: np.ndarray) -> np.ndarray:
        """Evidence from a few copies: the log odds that the cell's other rows give the input.

        Resampling also repeats rows, harmlessly. So this is zero unless copies conflict, or their
        labels fit the neighbourhood (`label_share`) otherwise than those of single rows do.
        """
        pool = self.pool
        distinct = pool.is_input & (self.rank == 0)
        conflicts = np.count_nonzero(distinct & (self.same_class < self.inputs))
        repeated = self.same_class > 1
        groups = label_share[distinct & repeated], label_share[distinct & ~repeated]
        telling = 4 * conflicts > np.count_nonzero(distinct & (self.inputs > 1))
        if not telling and min(map(len, groups)) > 1:
            error = np.sqrt(sum(label_share[distinct].var() / len(group) for group in groups))
            telling = abs(groups[0].mean() - groups[1].mean()) > 4 * error + 0.01
        share = pool.inputs / len(pool.Z)
        odds = (1 + self.other_inputs / share) / (1 + self.other_references / (1 - share))
        return telling * np.clip(2 * np.log(odds), -6, 6)

    def clumping(self) -> float:
        """The factor by which repeats within one table inflate the variance of a count."""
        sizes = np.minimum(self.inputs + self.references, _LARGEST_CLUMP)
        tables = sizes[self.references == 0], sizes[self.inputs == 0]
        return max((float(part.mean()) for part in tables if len(part)), default=1)

    def _repeats(self) -> float:
        """How many times over the input holds its ordinary rows, beyond what its size explains."""
        pool, first = self.pool, self.rank == 0
        usual = [
            np.quantile(self.same_class[first & t], 0.25) for t in (pool.is_input, ~pool.is_input)
        ]
        return max(1, usual[0] / usual[1] / max(1, pool.inputs / pool.references))


def _surprise(hits: np.ndarray, misses: np.ndarray, chance: float) -> np.ndarray:
    """The root of the binomial deviance, where there are more hits than expected."""
    surprise = np.zeros(len(hits))
    rows = np.flatnonzero(hits * (1 - chance) > misses * chance)
    hits, misses = hits[rows], misses[rows]
    total = hits + misses
    deviance = rel_entr(hits, total * chance) + rel_entr(misses, total * (1 - chance))
    surprise[rows] = np.sqrt(2 * np.maximum(deviance, 0))
    return surprise
