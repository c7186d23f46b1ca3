"""Encode a table of few columns: one output for each column that adds information."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from polysieve.encoding.curves import Curves
from polysieve.encoding.table import Matrix, dense

# Columns are related if a combination of them keeps under this share of their variance.
_UNEXPLAINED = 1e-10
# A row breaks a relation if it misses it by this many of the column's units.
_BROKEN = 1e-2
# A linear feature follows its column this many widths of the reference's range beyond it.
_EXTRAPOLATION = 10


@dataclass(frozen=True)
class NarrowEncoding:
    """Keeps independent columns, and watches the linear relations that give the others."""

    kept: np.ndarray
    redundant: np.ndarray
    relation: np.ndarray  # the redundant columns, from a constant and the kept ones
    curves: Curves

    @classmethod
    def fit(cls, scaled: Matrix, candidates: np.ndarray) -> Self:
        scaled = dense(scaled)
        rows = np.column_stack([np.ones(len(scaled)), scaled[:, candidates]])
        # Scaling a row keeps its exact relations, and stops one outlier from faking any.
        rows /= np.abs(rows).max(axis=1, keepdims=True)
        gram = rows.T @ rows
        # A constant candidate is one that the caller wants seen, not watched.
        gram += np.diag(np.diag(gram) == 0)
        # With few rows, columns are dependent by accident.
        enough = len(rows) >= 2 * len(gram)
        free = _independent(gram) if enough else np.ones(len(gram), dtype=bool)
        relation = np.zeros((free.sum(), 0))
        if not free.all():
            relation = np.linalg.solve(gram[np.ix_(free, free)], gram[np.ix_(free, ~free)])
        kept = candidates[free[1:]]
        return cls(kept, candidates[~free[1:]], relation, Curves.fit(scaled[:, kept]))

    def features(self, scaled: Matrix) -> np.ndarray:
        return self.curves.apply(dense(scaled)[:, self.kept])

    def linear_features(self, scaled: Matrix) -> np.ndarray:
        """Each column on its own scale, and then the curves of those whose curve is bent."""
        columns, knots = dense(scaled)[:, self.kept], self.curves.knots
        low, high = knots[:, 0], knots[:, -1]
        reach = _EXTRAPOLATION * (high - low)
        bent = knots[:, 1] != high
        curved = Curves(knots[bent], self.curves.heights[bent]).apply(columns[:, bent])
        return np.hstack([np.clip(columns, low - reach, high + reach), curved])

    def broken(self, scaled: Matrix, raw: Matrix) -> np.ndarray:
        """Per row and redundant column, whether the reference's relation fails."""
        scaled, gap = dense(scaled), np.isnan(dense(raw))
        terms, slopes = scaled[:, self.kept], self.relation[1:]
        miss = np.abs(self.relation[0] + terms @ slopes - scaled[:, self.redundant])
        broken = miss > _BROKEN + 1e-5 * (np.abs(terms) @ np.abs(slopes))
        if gap.any():
            broken &= ~(gap[:, self.redundant] | gap[:, self.kept] @ (np.abs(slopes) > 1e-6))
        return broken


def _independent(gram: np.ndarray) -> np.ndarray:
    """Which columns to keep so that none is a combination of others. The first is the constant.

    Of each relation, the column that weighs most in it goes: the total, rather than a part.
    """
    covariance = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:] / gram[0, 0])
    spread = np.sqrt(np.maximum(np.diag(covariance), _UNEXPLAINED * np.diag(gram)[1:]))
    variances, directions = np.linalg.eigh(covariance / np.outer(spread, spread))
    relations = directions[:, variances < _UNEXPLAINED]
    free = np.ones(len(gram), dtype=bool)
    for _ in range(relations.shape[1]):
        weight = (relations**2).sum(axis=1)
        last = np.flatnonzero(weight > (1 - 1e-7) * weight.max())[-1]
        free[last + 1] = False
        relations = relations - np.outer(
            relations @ relations[last], relations[last] / weight[last]
        )
    return free
