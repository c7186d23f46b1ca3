"""The input and the reference as one sample, split so that every row is scored out of sample."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from polysieve.polynomials.rows import row_slices

# Labels beyond this many share codes, which bounds the cost of every model.
MOST_CLASSES = 32
# Snapping values to a grid keeps rounding noise, as from a change of units, out of the trees.
_GRID = 2.0**-13


@dataclass(frozen=True)
class Pool:
    """Input rows, then reference rows, which form one more class: the last.

    Equal rows share a `cell`. A cell lies in one `fold` and never informs its own score, so
    duplicates leak nothing, whether within a table or across the two.
    """

    Z: np.ndarray
    classes: np.ndarray
    reference_class: int
    cell: np.ndarray
    fold: np.ndarray

    @classmethod
    def of(
        cls, Z: np.ndarray, codes: np.ndarray, Z_ref: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """`codes` number the input's labels from 0."""
        import pandas as pd

        varying = (np.ptp(Z_ref, axis=0) > 0) | (Z_ref[0] != Z).any(axis=0)
        varying[0] |= not varying.any()
        rows = np.empty((len(Z) + len(Z_ref), varying.sum()), dtype=np.float32)
        for table, target in ((Z, rows[: len(Z)]), (Z_ref, rows[len(Z) :])):
            for part in row_slices(len(table), len(varying)):
                target[part] = np.rint(table[part, varying] / _GRID) * _GRID
        rows += 0  # -0.0 would hash apart from 0.0
        digest = pd.util.hash_pandas_object(pd.DataFrame(rows, copy=False), index=False)
        cell = pd.factorize(digest)[0]
        last = min(codes.max() + 1, MOST_CLASSES)
        classes = np.concatenate([codes % MOST_CLASSES, np.full(len(Z_ref), last)])
        return cls(rows, classes, last, cell, rng.integers(2, size=len(cell))[cell])

    @cached_property
    def is_input(self) -> np.ndarray:
        return self.classes != self.reference_class

    @cached_property
    def inputs(self) -> int:
        return int(self.is_input.sum())

    @property
    def references(self) -> int:
        return len(self.classes) - self.inputs

    def take(self, rows: np.ndarray) -> Self:
        """`rows` is a mask, or positions in increasing order."""
        parts = {name: getattr(self, name)[rows] for name in ("Z", "classes", "cell", "fold")}
        return replace(self, **parts)

    def merged(self, cell: np.ndarray) -> Self:
        """The pool with larger cells, whose rows all become copies of one member."""
        member = np.zeros(cell.max() + 1, dtype=int)
        member[cell] = np.arange(len(cell))
        return replace(self, Z=self.Z[member[cell]], cell=cell, fold=self.fold[member[cell]])

    def in_cell(self, counted: np.ndarray) -> np.ndarray:
        """For each row, how many of the `counted` rows share its cell."""
        return np.bincount(self.cell[counted], minlength=self.cell.max() + 1)[self.cell]

    def balanced_sample(self, most: int, rng: np.random.Generator) -> np.ndarray:
        """Up to `most` rows of each table, with enough of each for a leaf to hold both."""
        inputs = at_most(np.arange(self.inputs), min(most, 10 * self.references), rng)
        references = at_most(np.arange(self.references), min(most, 4 * self.inputs), rng)
        return np.concatenate([inputs, self.inputs + references])


def at_most(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A random subset, in the same order."""
    return rows if len(rows) <= count else np.sort(rng.choice(rows, count, replace=False))
