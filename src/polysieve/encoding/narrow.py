"""Encode a table of few columns: one output for each column that adds information."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from polysieve.encoding.curves import Curves
from polysieve.encoding.table import Matrix, dense

# A column is redundant if earlier ones explain all but this share of its variance.
_UNEXPLAINED = 1e-10
# A row breaks a relation if it misses it by this many of the column's units.
_BROKEN = 1e-2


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
        # With few rows, columns are dependent by accident.
        enough = len(rows) >= 2 * len(gram)
        free = _independent(gram) if enough else np.ones(len(gram), dtype=bool)
        # A constant candidate is one that the caller wants seen, not watched.
        constant = np.diag(gram) == 0
        gram += np.diag(constant)
        free |= constant
        relation = np.zeros((free.sum(), 0))
        if not free.all():
            relation = np.linalg.solve(gram[np.ix_(free, free)], gram[np.ix_(free, ~free)])
        kept = candidates[free[1:]]
        return cls(kept, candidates[~free[1:]], relation, Curves.fit(scaled[:, kept]))

    def features(self, scaled: Matrix) -> np.ndarray:
        return self.curves.apply(dense(scaled)[:, self.kept])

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
    """Which columns the earlier ones do not span: elimination in the given order."""
    remainder, free = gram.copy(), np.zeros(len(gram), dtype=bool)
    for j in range(len(gram)):
        free[j] = remainder[j, j] > _UNEXPLAINED * gram[j, j]
        if free[j]:
            remainder -= np.outer(remainder[j], remainder[j] / remainder[j, j])
    return free
