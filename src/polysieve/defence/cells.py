"""Which rows are one piece of evidence: equal, nearly equal, or of one owner."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc

from polysieve.defence.chance import FALSE_ALARM, exceeds
from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.threads import map_blocks

# Rows are near copies if unrelated rows lie as close together no more often than this.
_COINCIDENCE = 0.02
# Searching for near copies takes quadratic time, so longer tables are matched exactly.
_MOST_SEARCHED = 16_000
# Enough rows to see a pattern that holds for a tenth of them.
_PROBES = 200
# However large a cell is, it pulls on a model no harder than this many rows.
_MOST_DRAWS = 8


class Repeats(NamedTuple):
    """For each row of the input, then the reference."""

    cell: np.ndarray  # shared by equal rows, and by rows that repeat as the reference's own do
    family: np.ndarray  # shared by near copies too
    draws: np.ndarray  # the share of one independent draw that the row is
    copies: np.ndarray  # how many times larger its family is than the reference explains

    @classmethod
    def none(cls, rows: int) -> "Repeats":
        return cls(np.arange(rows), np.arange(rows), *np.ones((2, rows), dtype=np.float32))


def find_repeats(
    Z: np.ndarray, inputs: int, owners: np.ndarray | None, equal: np.ndarray | None = None
) -> Repeats:
    """`owners` numbers the rows' IDs, with -1 for none."""
    cell = equal_rows(Z) if equal is None else equal
    # Numbers are given in order of appearance, so each new one marks a distinct row.
    distinct = np.flatnonzero(np.diff(np.maximum.accumulate(cell), prepend=-1))
    near = _near_copies(Z, inputs, distinct)
    for key in (owners, _repeated_key(Z, inputs)):
        if key is not None:
            # An owner's rows in the other table are evidence of their own.
            rows = np.flatnonzero(key >= 0)
            codes = pd.factorize(2 * key[rows] + (rows >= inputs))[0]
            cell = _join(
                cell, np.array([rows, rows[np.unique(codes, return_index=True)[1]][codes]])
            )
    family = _join(cell, near)
    coincidences = _COINCIDENCE * (len(Z) - inputs)
    if exceeds(len(np.unique(near[near >= inputs])), coincidences, 2):
        # A clump far larger than the reference's is no repeated reading.
        size = np.bincount(family)[family]
        natural = size <= 4 * np.median(size[inputs:])
        cell = _join(cell, near[:, natural[near[0]]])
    own, other = cell_counts(cell, inputs)
    # An owner's rows are one draw, up to the number that owners have in the reference. Equal rows
    # may be a common value, and stay a draw each.
    owned = np.minimum(np.bincount(cell[distinct])[cell], _usual_size(own, other, inputs))
    draws = np.minimum(1 / owned, _MOST_DRAWS / (own + other))
    return Repeats(cell, family, draws.astype(np.float32), _copies(family, inputs))


def stretches(Z: np.ndarray, inputs: int) -> np.ndarray:
    """For each row, the first row of its stretch of a time series; itself in any other table.

    Successive readings resemble each other, so a model that saw one would recognise the next.
    """
    first, reference, length = np.arange(len(Z)), Z[inputs : inputs + _MOST_SEARCHED], 1

    def roughness(rows: np.ndarray, lag: int) -> np.ndarray:
        """In the usual column: 1 if rows this far apart are unrelated, and 0 if they are alike."""
        steps = np.square(rows[..., lag:, :] - rows[..., :-lag, :]).mean(axis=-2)
        return np.median((steps + 1e-9) / (2 * rows.var(axis=-2) + 1e-9), axis=-1)

    # Each fold must get several stretches.
    while 30 * length < len(reference) and roughness(reference, length) < 0.9:
        length *= 2
    for start, rows in ((0, Z[:inputs]), (inputs, Z[inputs:])) if length > 2 else ():
        count = len(rows) // length
        # Poison that was appended in one piece is no such series.
        smooth = roughness(rows[: count * length].reshape(count, length, Z.shape[1]), 1) < 0.75
        blocks = first[start : start + count * length].reshape(count, length)
        blocks[smooth] = blocks[smooth, :1]
    return first


def cell_counts(cell: np.ndarray, inputs: int) -> list[np.ndarray]:
    """For each row, the input rows and the reference rows in its cell."""
    return [np.bincount(part, minlength=cell.max() + 1)[cell] for part in np.split(cell, [inputs])]


def _usual_size(own: np.ndarray, other: np.ndarray, inputs: int) -> float:
    """The size that repeats within the reference reach, but for a few."""
    sizes = np.where(own[inputs:] > 0, 1, other[inputs:])
    return float(np.quantile(sizes, 1 - 2 * _COINCIDENCE, method="higher"))


def _copies(family: np.ndarray, inputs: int) -> np.ndarray:
    own, other = cell_counts(family, inputs)
    usual, references = _usual_size(own, other, inputs), len(family) - inputs
    scale = inputs / references
    copies = np.where(other > 0, 1, np.maximum(own / usual, 1)).astype(np.float32)
    # Chance alone gives a row as many copies in the input, as the reference's rows show.
    by_chance = np.count_nonzero(own[inputs:] >= usual) + _COINCIDENCE * references * max(scale, 1)
    if not exceeds(float(np.sum(copies > 1)), by_chance, scale):
        copies[:] = 1
    large = np.flatnonzero((own > 2 * np.maximum(scale * other, usual))[:inputs])
    tail = betainc(own[large] / usual, other[large] / usual + 1, scale / (1 + scale))
    large = large[tail < FALSE_ALARM / (family.max() + 1)]
    copies[large] = own[large] / np.maximum(scale * other[large], usual)
    return copies


def _join(cell: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The cells, merged wherever a pair of rows links two."""
    if not pairs.size:
        return cell
    graph = sparse.coo_array((np.ones(pairs.shape[1]), tuple(cell[pairs])), (cell.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][cell]


def equal_rows(Z: np.ndarray) -> np.ndarray:
    """A number for each row, in order of appearance, which equal rows share."""
    width = Z.shape[1]
    weights = np.random.default_rng(0).integers(2**64, size=width, dtype=np.uint64) | 1

    def digest(block: np.ndarray) -> np.ndarray:
        return pd.util.hash_array(block.ravel()).reshape(block.shape) @ weights

    blocks = (Z[part] for part in row_slices(len(Z), 4 * width))
    digests = np.concatenate(list(map_blocks(digest, blocks)))
    # Sorting is several times quicker than a hash table, which then holds the repeats alone.
    ordered, first = np.sort(digests), np.arange(len(digests))
    repeated = pd.Index(pd.unique(ordered[1:][ordered[1:] == ordered[:-1]]))
    place = repeated.get_indexer(digests)
    rows, earliest = np.flatnonzero(place >= 0), np.full(len(repeated), len(first))
    np.minimum.at(earliest, place[rows], rows)
    first[rows] = earliest[place[rows]]
    return (np.cumsum(first == np.arange(len(first))) - 1)[first]


def _near_copies(Z: np.ndarray, inputs: int, distinct: np.ndarray) -> np.ndarray:
    """Pairs of rows of one table that lie closer than rows of different tables do."""
    from sklearn.neighbors import NearestNeighbors

    tables, links = (distinct[distinct < inputs], distinct[distinct >= inputs]), [np.empty((2, 0))]
    if len(Z) <= _MOST_SEARCHED and min(map(len, tables)) > _MOST_DRAWS:
        searches = [NearestNeighbors(n_neighbors=4).fit(Z[rows]) for rows in tables]
        across = searches[0].kneighbors(Z[inputs:][:: 1 + len(Z) // 2000], 1)[0]
        reach = 0.99 * np.quantile(across, _COINCIDENCE)
        # Where the tables lie apart, their distance says nothing about what is near.
        spacing = np.median(searches[1].kneighbors(Z[tables[1][:_PROBES]], _MOST_DRAWS)[0][:, -1])
        for rows, search in (
            zip(tables, searches, strict=True) if 1e-3 < reach < 2 * spacing else ()
        ):
            distance, nearest = search.kneighbors()
            near = np.nonzero(distance < reach)
            links.append(rows[np.array([near[0], nearest[near]])])
    return np.hstack(links).astype(int)


def _repeated_key(Z: np.ndarray, inputs: int) -> np.ndarray | None:
    """Numbers the values of the columns that the reference repeats together, as for a customer.

    The reference alone can show such columns, so poison cannot invent them.
    """
    rows = min(inputs, len(Z) - inputs, _MOST_SEARCHED // 4)
    own, other = Z[inputs : inputs + rows], Z[:rows]
    probes = np.arange(0, rows, 1 + rows // _PROBES)
    equal = np.zeros((2, len(probes), rows), dtype=np.uint8)
    for column in range(Z.shape[1]):
        equal += own[probes, column, None] == np.stack([own[:, column], other[:, column]])[:, None]
    equal[0, np.arange(len(probes)), probes] = 0
    within, across = equal.max(axis=2)
    mated = within > across
    if not exceeds(mated.sum(), (within < across).sum(), 1):
        return None
    agree = own[probes[mated]] == own[equal[0, mated].argmax(axis=1)]
    columns = agree.mean(axis=0) > 0.75
    if not columns.any():
        return None
    key = equal_rows(Z[:, columns])
    # Values that unrelated rows share too identify nobody.
    common = np.isin(key[inputs:], key[:inputs])
    return None if common.mean() > 0.5 else np.where(np.isin(key, key[inputs:][common]), -1, key)
