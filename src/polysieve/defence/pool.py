"""The input and the reference as one sample, split so that every row is scored out of sample."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from polysieve.defence.cells import Repeats, find_repeats, stretches
from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.threads import map_blocks

# Labels beyond this many share codes, which bounds the cost of every model.
MOST_CLASSES = 32
# Each model learns from two thirds of the rows. More folds cost time and gained nothing.
FOLDS = 3
# Snapping values to a grid keeps rounding noise, as from a change of units, out of the trees.
_GRID = 2.0**-13
# Models learn from this many rows of each table, or a hundredth if that is more, and score all.
_FITTED_ROWS = 10_000


@dataclass(frozen=True)
class Pool:
    """Input rows, then reference rows, which form one more class: the last.

    Rows that are one piece of evidence share a `cell`. A cell lies in one `fold` and never informs
    its own score, so repeats leak nothing, whether within a table or across the two.
    """

    reference_class: int
    Z: np.ndarray
    classes: np.ndarray
    fold: np.ndarray
    cell: np.ndarray  # this and the rest as in `Repeats`
    family: np.ndarray
    draws: np.ndarray
    copies: np.ndarray

    @classmethod
    def of(
        cls,
        rows: np.ndarray,
        codes: np.ndarray,
        rng: np.random.Generator,
        owners: np.ndarray | None = None,
        join_repeats: bool = True,
        equal: np.ndarray | None = None,
    ) -> Self:
        """`rows` are `stacked`, `codes` number the input's labels, and `owners` all rows' IDs.

        `equal` spares finding the `equal_rows` again.
        """
        inputs = len(codes)
        repeats = (
            find_repeats(rows, inputs, owners, equal) if join_repeats else Repeats.none(len(rows))
        )
        last = int(min(codes.max() + 1, MOST_CLASSES))
        classes = np.full(len(rows), last, dtype=np.int8)
        classes[:inputs] = codes % MOST_CLASSES
        # Drawn for each row, so that a change to one row leaves the folds of the others alone.
        fold = np.empty(repeats.cell.max() + 1, dtype=np.int8)
        drawn = rng.integers(FOLDS, size=len(rows), dtype=np.int8)
        fold[repeats.cell] = drawn[stretches(rows, inputs)] if join_repeats else drawn
        return cls(last, rows, classes, fold[repeats.cell], *repeats)

    @cached_property
    def is_input(self) -> np.ndarray:
        return self.classes != self.reference_class

    @cached_property
    def inputs(self) -> int:
        return int(self.is_input.sum())

    @property
    def references(self) -> int:
        return len(self.classes) - self.inputs

    @cached_property
    def drawn(self) -> np.ndarray:
        """A mask with about one row for each independent draw."""
        return np.cumsum(self.draws, dtype=float) % 1 < self.draws

    def take(self, rows: np.ndarray | slice) -> Self:
        """`rows` is a mask, a slice, or positions in increasing order."""
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)[1:]})


def stacked(Z: np.ndarray, Z_ref: np.ndarray) -> np.ndarray:
    """The input above the reference: the columns that vary, on the grid."""
    blocks = [table[part] for table in (Z, Z_ref) for part in row_slices(*table.shape)]
    varying = np.any(list(map_blocks(lambda block: (block != Z[0]).any(axis=0), blocks)), axis=0)
    varying[0] |= not varying.any()
    rows = np.empty((len(Z) + len(Z_ref), varying.sum()), dtype=np.float32)
    targets = np.split(rows, np.cumsum([len(block) for block in blocks[:-1]], dtype=int))

    def snap(number: int) -> None:
        block = blocks[number][:, varying] / _GRID
        np.multiply(np.rint(block, out=block), _GRID, out=targets[number])
        targets[number] += 0  # -0.0 would hash apart from 0.0

    list(map_blocks(snap, range(len(blocks))))
    return rows


def at_most(rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A random subset, in the same order."""
    return rows if len(rows) <= count else np.sort(rng.choice(rows, count, replace=False))


def fitted_rows(rows: np.ndarray, rng: np.random.Generator, most: float = np.inf) -> np.ndarray:
    return at_most(rows, int(min(max(_FITTED_ROWS, len(rows) // 100), most)), rng)
