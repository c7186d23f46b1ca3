"""Measures of evidence about a group of rows. Those in nats are logs of likelihood ratios."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import nnls
from scipy.special import rel_entr

from polysieve.defence.two_shares import deviance
from polysieve.encoding.table import Matrix, dense, sample_rows

SURE = np.log(1_000)  # nats that settle one question; a search adds the log of its trials
PURE = 0.8  # a trigger four times as common as its honest uses has this share of one label
# A group's shortfall estimates the share of its labels that are false.
FALSE, ALL_FALSE = 0.5, 0.75


def excess(held: Any, rows: float, in_reference: Any, reference_rows: float) -> Any:
    """Nats that the input holds something more often than the reference does."""
    shares = np.minimum(held / rows, 1), np.minimum(in_reference / reference_rows, 1)
    return (
        np.where(shares[0] > shares[1], deviance(shares[0], rows, shares[1], reference_rows), 0) / 2
    )


def contradiction(mean_surprise: Any, draws: Any) -> Any:
    """Nats that rows resemble their label less than its other rows do."""
    return draws * np.maximum(mean_surprise, 0) ** 2 / 2


def surplus(share: Any, expected: Any, draws: Any) -> Any:
    """Nats that a label is more common than expected."""
    gap = rel_entr(share, expected) + rel_entr(1 - share, 1 - expected)
    return np.where(share > expected, draws * gap, 0)


def label_matrix(labels: np.ndarray, count: int) -> sparse.csr_array:
    """Rows by `count` labels, so that a product with it sums by label."""
    return sparse.eye_array(count, format="csr")[labels]


def likeness(X: Matrix, group: np.ndarray, labels: np.ndarray, others: np.ndarray) -> float:
    """How alike the rows are beyond chance, and beyond being a mix of the others' classes.

    It is the mean correlation of two rows: about 0 if they were picked at random from some
    classes, as a backdoor's are, and more for a topic, a customer or a region.
    """
    by_label = label_matrix(labels[others], labels.max() + 1)
    sizes = by_label.sum(axis=0)
    means = dense(by_label.T @ X[others])[sizes > 0] / sizes[sizes > 0, None]
    rows = X[group]
    centre = np.asarray(rows.mean(axis=0), dtype=float)
    # The added row makes the weights sum to one; the origin lets a trigger dilute its row.
    corners = np.vstack([means, np.zeros_like(centre)]).T
    heavy = 100 * (1 + np.abs(corners).max(initial=0))
    distance = nnls(
        np.vstack([corners, np.full(corners.shape[1], heavy)]), np.append(centre, heavy)
    )[1]
    # Chance distances are χ² in shape, and so vary the more, the fewer the columns.
    variances = np.maximum((rows * rows).mean(axis=0) - centre**2, 0)
    spread = variances.sum()
    deviation = np.sqrt(2 * variances @ variances) / (spread + 1e-12)
    scarcity = 1 / rows.shape[0] + 1 / np.median(sizes[sizes > 0])
    chance = max(2, 1 + 4 * deviation) * spread * scarcity
    return float((distance**2 - chance) / (distance**2 + spread)) if spread > 1e-6 else 1.0


def variety(X: Matrix, group: np.ndarray, others: np.ndarray) -> float:
    """How far the group's rows vary in the ways that the others do: 1 for the same covariance.

    A phrase added to any rows shifts them and leaves their variety; a topic has its own.
    """
    rows = [np.flatnonzero(part) for part in (group, others)]
    rows = [part[sample_rows(len(part), 400)] for part in rows]
    both = X[np.concatenate(rows)]
    products = dense(both @ both.T).astype(float)
    own, other = slice(len(rows[0])), slice(len(rows[0]), None)

    def mean_square(first: slice, second: slice) -> float:
        block = products[first, second].copy()
        if first == second:  # a row's product with itself says nothing about the others
            np.fill_diagonal(block, np.nan)
        block -= np.nanmean(block, axis=0)
        block -= np.nanmean(block, axis=1, keepdims=True)
        return float(np.nanmean(block**2))

    return mean_square(own, other) / np.sqrt(
        mean_square(own, own) * mean_square(other, other) + 1e-30
    )
