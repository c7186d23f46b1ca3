"""Concept classes built from halfspaces and polynomials.

Each function draws a random member and returns its score: the concept is +1 where the score is
non-negative. ``X`` is a pilot sample of the marginal, used to balance the labels.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations, combinations_with_replacement

import numpy as np

Score = Callable[[np.ndarray], np.ndarray]


def directions(count: int, dimension: int, rng: np.random.Generator) -> np.ndarray:
    """Uniformly random unit vectors, as columns."""
    normals = rng.standard_normal((dimension, count))
    return normals / np.linalg.norm(normals, axis=0)


def balanced(score: Score, X: np.ndarray) -> Score:
    """Shift a score to the gap between its values that splits ``X`` most evenly."""
    # Rounding keeps the cut away from values that are equal but for floating-point error.
    values, counts = np.unique(score(X).round(9), return_counts=True)
    if len(values) == 1:
        return score
    gap = np.argmin(np.abs(np.cumsum(counts)[:-1] - len(X) / 2))
    return partial(_shifted, score, (values[gap] + values[gap + 1]) / 2)


def intersection(X: np.ndarray, rng: np.random.Generator, k: int = 2) -> Score:
    """The intersection of k halfspaces, with orthogonal normals as far as the dimension allows."""
    normals = directions(k, X.shape[1], rng)
    if k <= X.shape[1]:
        normals = np.linalg.qr(normals)[0]
    return balanced(partial(_least_slack, normals), X)


def halfspace(X: np.ndarray, rng: np.random.Generator) -> Score:
    return intersection(X, rng, k=1)


def slab(X: np.ndarray, rng: np.random.Generator) -> Score:
    """The points between two parallel planes, on either side of the origin."""
    return balanced(partial(_closeness, np.zeros(X.shape[1]), directions(1, X.shape[1], rng)), X)


def polytope(X: np.ndarray, rng: np.random.Generator, facets: int = 16) -> Score:
    """A convex polytope whose facets have independent random normals."""
    return balanced(partial(_least_slack, directions(facets, X.shape[1], rng)), X)


def halfspace_tree(X: np.ndarray, rng: np.random.Generator, depth: int = 2) -> Score:
    """A complete decision tree of size 2^depth whose every node halves the rows that reach it."""
    normals = directions(2**depth - 1, X.shape[1], rng)
    offsets = np.zeros(2**depth - 1)
    node = np.zeros(len(X), dtype=int)
    for parent in range(2**depth - 1):
        here = node == parent
        if here.any():
            projection = X[here] @ normals[:, parent]
            # The nudge keeps the cube's repeated points off the plane.
            offsets[parent] = np.median(projection) - 1e-9
            node[here] = 2 * parent + 1 + (projection >= offsets[parent])
    return partial(_tree_score, normals, offsets, depth)


def halfspace_function(X: np.ndarray, rng: np.random.Generator, k: int = 3) -> Score:
    """A random truth table of k central halfspaces that depends on every one of them."""
    normals = directions(k, X.shape[1], rng)
    while True:
        table = rng.permutation(np.repeat([-1.0, 1.0], 2 ** (k - 1))).reshape((2,) * k)
        if k <= 2 or all(np.diff(table, axis=axis).any() for axis in range(k)):
            return partial(_table_score, normals, table)


def ptf(X: np.ndarray, rng: np.random.Generator, degree: int = 2) -> Score:
    """The sign of a random polynomial in which every degree from 1 up has equal weight."""
    choose = combinations if np.all(np.abs(X) == 1) else combinations_with_replacement
    terms = []
    for level in range(1, degree + 1):
        monomials = [list(columns) for columns in choose(range(X.shape[1]), level)]
        for columns in monomials:
            size = np.sqrt(np.mean(X[:, columns].prod(axis=1) ** 2) * len(monomials))
            terms.append((columns, rng.standard_normal() / size))
    return balanced(partial(_polynomial, terms), X)


def ball(X: np.ndarray, rng: np.random.Generator, offset: float = 1) -> Score:
    """A ball whose centre lies ``offset`` from the origin."""
    centre = offset * directions(1, X.shape[1], rng)[:, 0]
    return balanced(partial(_closeness, centre, np.eye(X.shape[1])), X)


def ellipsoid(X: np.ndarray, rng: np.random.Generator, offset: float = 1) -> Score:
    """A rotated ellipsoid whose axes differ by a factor of up to four."""
    dimension = X.shape[1]
    axes = np.linalg.qr(directions(dimension, dimension, rng))[0]
    stretch = 2 ** rng.uniform(-1, 1, dimension)
    centre = offset * directions(1, dimension, rng)[:, 0]
    return balanced(partial(_closeness, centre, axes * stretch), X)


def _shifted(score: Score, threshold: float, X: np.ndarray) -> np.ndarray:
    return score(X) - threshold


def _least_slack(normals: np.ndarray, X: np.ndarray) -> np.ndarray:
    return (X @ normals).min(axis=1)


def _tree_score(normals: np.ndarray, offsets: np.ndarray, depth: int, X: np.ndarray) -> np.ndarray:
    slack = X @ normals - offsets
    node = np.zeros(len(X), dtype=int)
    for _ in range(depth):
        last = slack[np.arange(len(X)), node]
        node = 2 * node + 1 + (last >= 0)
    return last


def _table_score(normals: np.ndarray, table: np.ndarray, X: np.ndarray) -> np.ndarray:
    slack = X @ normals
    return table[tuple((slack >= 0).astype(int).T)] * (np.abs(slack).min(axis=1) + 1e-12)


def _polynomial(terms: list[tuple[list[int], float]], X: np.ndarray) -> np.ndarray:
    return sum((coef * X[:, columns].prod(axis=1) for columns, coef in terms), np.zeros(len(X)))


def _closeness(centre: np.ndarray, axes: np.ndarray, X: np.ndarray) -> np.ndarray:
    return -np.linalg.norm((X - centre) @ axes, axis=1)
