"""Near copies: rows that lie far closer to another input row than to any reference row."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from polysieve.defence.pool import Pool

_BLOCK = 192
# Squared distances, in the encoder's units, are held within these limits.
_NEAREST, _FARTHEST = 1e-4, 1e3
# Scores are log ratios of squared distances, so this is a twin about 2.7 times nearer.
_TWIN = 2.0


@dataclass(frozen=True)
class Twins:
    """Per row, how much nearer than the reference are the input (`score`) and its own class."""

    score: np.ndarray
    same_class: np.ndarray


def find_twins(pool: Pool, passes: int, rng: np.random.Generator) -> Twins:
    """Search blocks of nearby rows. They are formed blind to origin, so no table is favoured."""
    nearest = np.full((3, len(pool.Z)), _FARTHEST, dtype=np.float32)
    for _ in range(passes):
        for rows, distance in _block_distances(pool, rng):
            classes = pool.classes[rows]
            # Rows are in pool order, so the block's reference rows come last.
            split = np.count_nonzero(classes != pool.reference_class)
            found = np.full((3, len(rows)), _FARTHEST, dtype=np.float32)
            found[1] = distance[split:].min(axis=0, initial=_FARTHEST)
            for label in np.unique(classes[:split]):
                members = classes == label
                to_class = distance[members].min(axis=0)
                found[0] = np.minimum(found[0], to_class)
                found[2, members] = to_class[members]
            nearest[:, rows] = np.minimum(nearest[:, rows], found)
    to_input, to_reference, to_own_class = np.log(np.maximum(nearest, _NEAREST))
    return Twins(np.clip(to_reference - to_input, -6, 6), to_reference - to_own_class)


def twins_are_natural(pool: Pool, score: np.ndarray) -> bool:
    """Whether the reference too holds copies of its own rows, as repeated readings do."""
    # Shares are of the rows that lean towards the reference, which poison does not dilute.
    in_input, in_reference = (
        int((score[table] < -_TWIN).sum()) / max(int((score[table] <= 0).sum()), 1)
        for table in (pool.is_input, ~pool.is_input)
    )
    enough = np.count_nonzero(score[~pool.is_input] < -_TWIN) >= 6
    return bool(enough and in_reference > 0.04 + 3 * in_input)


def merge_twins(pool: Pool, passes: int, rng: np.random.Generator) -> Pool:
    """Give near copies one cell, so that they no longer vouch for each other across folds."""
    from scipy.sparse.csgraph import connected_components

    links = []
    for _ in range(passes):
        for rows, distance in _block_distances(pool, rng):
            same_table = pool.is_input[rows, None] == pool.is_input[rows]
            to_other = np.where(same_table, np.inf, distance).min(axis=0)
            # Without the other table in the block, there is nothing to call near.
            reach = np.where(to_other < _FARTHEST, to_other * np.exp(-_TWIN), 0)
            links.append(pool.cell[rows][np.argwhere(distance < np.minimum(reach, reach[:, None]))])
    ends, cells = np.concatenate(links).T, pool.cell.max() + 1
    graph = sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(cells, cells))
    group = connected_components(graph, directed=False)[1][pool.cell]
    # A clump far larger than the reference's is no repeated reading, and must stay visible.
    size = np.bincount(group)[group]
    usual = np.quantile(size[~pool.is_input], 0.9) * max(1, np.sqrt(pool.inputs / pool.references))
    return pool.merged(np.where(size <= 4 * usual, group, cells + pool.cell))


def _block_distances(
    pool: Pool, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each block's rows, and their squared distances; those within a cell count as far."""
    has_copy = pool.in_cell(np.arange(len(pool.Z))) > 1
    for rows in _blocks(pool.Z, rng):
        points = pool.Z[rows] - pool.Z[rows[0]]
        squares = np.einsum("ij,ij->i", points, points)
        distance = points @ (-2 * points.T)
        distance += squares
        distance += squares[:, None]
        if has_copy[rows].any():
            distance[pool.cell[rows, None] == pool.cell[rows]] = _FARTHEST
        np.fill_diagonal(distance, _FARTHEST)
        yield rows, distance


def _blocks(Z: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve at the median, along the line between two random rows, until the parts are small."""
    pending = [rng.permutation(len(Z))]
    while pending:
        rows = pending.pop()
        if len(rows) <= _BLOCK:
            yield np.sort(rows)
            continue
        points = Z.take(rows, axis=0)
        first, second = points[rng.integers(len(rows), size=2)]
        half = len(rows) // 2
        order = rows[np.argpartition(points @ (first - second), half)]
        pending += [order[:half], order[half:]]
