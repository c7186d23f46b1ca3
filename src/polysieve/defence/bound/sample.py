"""The rows that the error bound is measured on: their folds, their weights and their scores."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from polysieve.defence.pool import Pool, at_most
from polysieve.polynomials.threads import block_threads, map_blocks

FOLDS = 5
_TREES, _LEAF, _TRIED_COLUMNS = 48, 5, 0.3
_MOST_PAIRED_COLUMNS = 16
_RIDGE = 30.0


@dataclass(frozen=True)
class Sample:
    """Input rows, then reference rows. The rows of one `clump` are one draw, and share a fold.

    `mass` is how many clean rows a row may stand for: less than 1 if it is repeated more than the
    reference's rows are, and 0 for a row that is here only for its trusted label. `label_mass` is
    the same if the clump's clean rows all have this row's label.
    """

    position: np.ndarray  # in the row's own table
    is_input: np.ndarray
    Z: np.ndarray
    clump: np.ndarray
    fold: np.ndarray
    mass: np.ndarray
    label_mass: np.ndarray
    input_rows: int  # in the whole table

    @classmethod
    def of(
        cls, pool: Pool, codes: np.ndarray, trusted: np.ndarray, most: int, rng: np.random.Generator
    ) -> Self:
        """Up to `most` rows of each table. `codes` are labels; `trusted`, reference positions."""
        inputs, references = len(codes), len(pool.Z) - len(codes)
        drawn = inputs + at_most(np.arange(references), most, rng)
        labelled = inputs + at_most(trusted, most, rng)
        rows = np.append(at_most(np.arange(inputs), most, rng), np.union1d(drawn, labelled))
        is_input = rows < inputs
        clump = _clumps(pool, inputs)
        mass, label_mass = np.isin(rows, drawn).astype(float), np.zeros(len(rows))
        mass[is_input], label_mass[is_input] = _masses(clump, codes, rows[is_input])
        clump = pd.factorize(clump[rows])[0]
        fold = (rng.permutation(clump.max() + 1) % FOLDS)[clump]
        position = np.where(is_input, rows, rows - inputs)
        return cls(position, is_input, pool.Z[rows], clump, fold, mass, label_mass, inputs)


def _clumps(pool: Pool, inputs: int) -> np.ndarray:
    """Families of repeats, except that a row which both tables repeat is drawn anew each time.

    That is so in a table of a few discrete columns, where a model will meet each row again.
    """
    cell, cells = pool.family, pool.family.max() + 1
    in_input, in_reference = _table_counts(cell, inputs)
    common = np.flatnonzero(((in_input > 0) & (in_reference > 1))[cell])
    member = np.zeros(cells, dtype=int)
    member[cell[common]] = common
    unequal = np.zeros(len(common), dtype=bool)
    for column in pool.Z.T:
        unequal |= column[common] != column[member[cell[common]]]
    common = common[~np.isin(cell[common], cell[common[unequal]])]
    clump = cell.copy()
    clump[common] = cells + np.arange(len(common))
    return clump


def _table_counts(clump: np.ndarray, inputs: int) -> list[np.ndarray]:
    return [np.bincount(part, minlength=clump.max() + 1) for part in np.split(clump, [inputs])]


def _masses(
    clump: np.ndarray, codes: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Cut the input's largest clumps down until it repeats itself no more than clean rows would.

    Returns the mass and the label mass of `rows`.
    """
    own, trusted = np.split(clump, [len(codes)])
    in_input, in_reference = _table_counts(clump, len(codes))
    # Two independent samples share rows about as often as one repeats them. Beyond that the
    # input has copied the reference, and such rows vouch for nothing.
    shared, repeated = np.mean(in_input[trusted] > 0), np.mean(in_reference[trusted] > 1)
    by_chance = min(1.0, max(1, len(own) / len(trusted)) * repeated / shared) if shared else 1.0
    natural = np.maximum(in_reference[trusted], 1 + by_chance * in_input[trusted])
    sizes = in_input[in_input > 0]
    larger = np.cumsum(np.bincount(sizes)[:0:-1])[::-1]
    rows_under_cap = np.cumsum(larger)
    cap = np.interp(len(sizes) / np.mean(1 / natural), rows_under_cap, 1 + np.arange(len(larger)))
    chosen = own[rows]
    mates = np.flatnonzero(np.isin(own, chosen))
    alike = pd.factorize(own[mates].astype(int) * (codes.max() + 1) + codes[mates])[0]
    mass = np.minimum(1, cap / in_input[chosen]) * np.where(in_reference[chosen] > 0, by_chance, 1)
    return mass, np.minimum(1, cap / np.bincount(alike)[alike[mates.searchsorted(rows)]])


class Densities(NamedTuple):
    """Around each row, the mass of each kind of row, judged without the row's own clump."""

    wrong: np.ndarray
    input: np.ndarray
    reference: np.ndarray
    distance: np.ndarray  # to the nearest training row of another fold


@block_threads()
def local_densities(
    sample: Sample,
    wrong_mass: np.ndarray,
    predicted: np.ndarray,
    trained: np.ndarray,
    rng: np.random.Generator,
) -> Densities:
    """Averages over trees, each grown on half of the clumps and read on the other half.

    The trees must not see the distances: a neighbour's would give away a row's own table.
    """
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    targets = np.column_stack(
        [wrong_mass, sample.mass * sample.is_input, sample.mass * ~sample.is_input]
    )
    guides = np.column_stack([_polynomial_guides(sample, targets), predicted])
    # Repeated, so that wide tables do not drown them.
    Z = np.hstack([sample.Z, *[guides] * max(1, sample.Z.shape[1] // 12)], dtype=np.float32)
    plans = []
    for _ in range(_TREES // 2):
        half = (rng.permutation(sample.clump.max() + 1) % 2 == 0)[sample.clump]
        plans += [(grown, int(rng.integers(2**31))) for grown in (half, ~half)]

    def read(plan: tuple[np.ndarray, int]) -> np.ndarray:
        grown, seed = plan
        tree = ExtraTreeRegressor(
            min_samples_leaf=_LEAF, max_features=_TRIED_COLUMNS, random_state=seed
        )
        with config_context(skip_parameter_validation=True):
            tree.fit(np.asfortranarray(Z[grown]), targets[grown], check_input=False)
        return tree.predict(Z[~grown], check_input=False)

    total = np.zeros_like(targets)
    for (grown, _), values in zip(plans, map_blocks(read, plans), strict=True):
        total[~grown] += values
    return Densities(total[:, 0], total[:, 1], total[:, 2], _distances(sample, trained))


def _polynomial_guides(sample: Sample, targets: np.ndarray) -> np.ndarray:
    """Ridge fits of the targets, out of fold, which let the trees split obliquely."""
    Z = sample.Z.astype(float)
    Z = np.clip((Z - Z.mean(axis=0)) / np.maximum(Z.std(axis=0), 1e-6), -4, 4)
    columns = np.arange(Z.shape[1])
    few = len(columns) <= _MOST_PAIRED_COLUMNS
    first, second = np.triu_indices(len(columns)) if few else (columns, columns)
    features = np.hstack([Z, Z[:, first] * Z[:, second] / 3])
    features -= features.mean(axis=0)
    targets = targets[:, :2] - targets[:, 2:] * targets[:, :2].sum(axis=0) / targets[:, 2].sum()
    gram = features.T @ features + _RIDGE * np.eye(features.shape[1])
    moments, guides = features.T @ targets, np.empty_like(targets)
    for fold in range(FOLDS):
        held = sample.fold == fold
        own = features[held]
        guides[held] = own @ np.linalg.solve(gram - own.T @ own, moments - own.T @ targets[held])
    return guides


def _distances(sample: Sample, trained: np.ndarray) -> np.ndarray:
    from sklearn.metrics import pairwise_distances_argmin_min

    distance = np.zeros(len(sample.Z))
    for fold in np.unique(sample.fold):
        held = sample.fold == fold
        if (others := trained & ~held).any():
            distance[held] = pairwise_distances_argmin_min(sample.Z[held], sample.Z[others])[1]
    return distance
