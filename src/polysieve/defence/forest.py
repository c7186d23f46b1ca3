"""Out-of-sample class shares around each row, by a polynomial and by trees that it guides."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from polysieve.defence.logistic import polynomial_shares
from polysieve.defence.pool import Pool

_TRIED_COLUMNS = 0.4


class Shares(NamedTuple):
    """One row for each row of the pool, and one column for each class."""

    trees: np.ndarray
    polynomial: np.ndarray


def class_shares(
    pool: Pool, fitted: np.ndarray, trees: int, leaf: int, rng: np.random.Generator
) -> Shares:
    """Learn from the rows `fitted`, and score every row with models grown on the other fold.

    The polynomial's output joins the trees' columns, so that they can split obliquely. Leaves
    count the fitted rows of both folds, less the scored row's own cell.
    """
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier

    width = pool.reference_class + 1
    shares = Shares(*np.full((2, len(pool.Z), width), 1 / width, dtype=np.float32))
    labels = pool.classes[fitted]
    by_cell = sparse.csr_array(
        (np.ones(len(fitted), dtype=np.float32), (pool.cell[fitted], labels)),
        shape=(pool.cell.max() + 1, width),
    )
    for fold in (0, 1):
        growing = pool.fold[fitted] == fold
        grown, scored = fitted[growing], np.flatnonzero(pool.fold != fold)
        if not (len(grown) and len(scored)):
            continue
        # The grown rows come first, then the scored ones, which include the other fitted rows.
        rows = np.concatenate([grown, scored])
        counted = np.arange(len(fitted))
        counted[growing] = np.arange(len(grown))
        counted[~growing] = len(grown) + np.searchsorted(scored, fitted[~growing])
        Z = pool.Z[rows]
        guide = polynomial_shares(Z[: len(grown)], labels[growing], Z, width)
        shares.polynomial[scored] = guide[len(grown) :]
        Z = np.hstack([Z, *_guides(guide, Z.shape[1])])

        own = by_cell[pool.cell[scored]].toarray()
        own_total, total = own.sum(axis=1), np.zeros_like(own)
        columns = np.asfortranarray(Z[: len(grown)])
        for seed in rng.integers(2**31, size=trees):
            tree = ExtraTreeClassifier(
                min_samples_leaf=leaf, max_features=_TRIED_COLUMNS, random_state=seed
            )
            with config_context(skip_parameter_validation=True):
                grown_tree = tree.fit(columns, labels[growing], check_input=False).tree_
            leaves = grown_tree.apply(Z)
            counts = np.bincount(
                leaves[counted] * width + labels, minlength=grown_tree.node_count * width
            ).reshape(-1, width)
            counts, leaves = counts.astype(np.float32), leaves[len(grown) :]
            others = counts.sum(axis=1)[leaves] - own_total
            total += (counts.take(leaves, axis=0) - own) / others[:, None]
        shares.trees[scored] = np.minimum(total / trees, 1)
    return shares


def _guides(shares: np.ndarray, columns: int) -> list[np.ndarray]:
    """The shares that vary, repeated so that wide tables do not drown them."""
    varying = shares[:, np.ptp(shares, axis=0) > 0]
    return [varying[:, :1] if varying.shape[1] == 2 else varying] * max(1, columns // 8)
