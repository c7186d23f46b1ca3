"""Concept classes of the cube: monotone functions and small-depth circuits.

Each function draws a random member and returns its score, as in ``geometric``. A coordinate is
true where it is positive.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from polysieve.simulation.geometric import Score


def majority(X: np.ndarray, rng: np.random.Generator) -> Score:
    """The majority of all coordinates, less a random one if their number is even."""
    dimension = X.shape[1]
    return partial(_votes, rng.permutation(dimension)[: dimension - 1 + dimension % 2])


def tribes(X: np.ndarray, rng: np.random.Generator, width: int | None = None) -> Score:
    """An OR of disjoint ANDs. By default, the widest tribes that can be nearly balanced."""
    dimension = X.shape[1]
    if width is None:
        widths = range(1, dimension + 1)
        width = max(w for w in widths if w == 1 or 1 - (1 - 0.5**w) ** (dimension // w) >= 0.4)
    _check_width(width, dimension)
    count = min(_balancing_terms(width), dimension // width)
    return _dnf(rng.permutation(dimension)[: count * width].reshape(count, width))


def monotone_dnf(X: np.ndarray, rng: np.random.Generator, width: int = 3) -> Score:
    """An OR of random, overlapping ANDs, with as many terms as balance the labels best."""
    _check_width(width, X.shape[1])
    terms = _subsets(4 * _balancing_terms(width), width, X.shape[1], rng)
    covered = np.logical_or.accumulate((X > 0)[:, terms].all(axis=2), axis=1).mean(axis=0)
    return _dnf(terms[: 1 + np.argmin(np.abs(covered - 0.5))])


def circuit(X: np.ndarray, rng: np.random.Generator, depth: int = 3, size: int = 12) -> Score:
    """Alternating layers of AND and OR over literals, with ``size`` gates in all."""
    if depth < 2 or size < 2 * depth - 1:
        raise ValueError(
            f"A circuit needs depth ≥ 2 and size ≥ 2·depth - 1, not depth {depth} and size {size}."
        )
    dimension = X.shape[1]
    widths = [len(layer) for layer in np.array_split(np.arange(size - 1), depth - 1)]
    # Which fan-ins balance the output depends on the shape, so draws vary them widely.
    fan_in = min(dimension, int(rng.integers(2, size.bit_length() + 1)))
    literals = _subsets(widths[0], fan_in, dimension, rng)
    layers = [literals + dimension * rng.integers(2, size=literals.shape)]
    for below, width in pairwise(widths):
        fan_in = int(rng.integers(2, below + 1))
        layers.append(_subsets(width, fan_in, below, rng))
    layers.append(np.arange(widths[-1])[None, :])
    return partial(_circuit_score, layers)


def decision_tree(X: np.ndarray, rng: np.random.Generator, depth: int = 3) -> Score:
    """A complete tree on single coordinates. On the cube it is a polynomial of that degree."""
    _check_width(depth, X.shape[1])
    return partial(_tree_score, rng.integers(X.shape[1], size=2**depth - 1), depth)


def _tree_score(columns: np.ndarray, depth: int, X: np.ndarray) -> np.ndarray:
    node = np.zeros(len(X), dtype=int)
    for _ in range(depth):
        true = X[np.arange(len(X)), columns[node]] > 0
        node = 2 * node + 1 + true
    return np.where(true, 1.0, -1.0)


def _check_width(width: int, dimension: int) -> None:
    if not 1 <= width <= dimension:
        raise ValueError(f"width must lie between 1 and the dimension, {dimension}, not {width}.")


def _balancing_terms(width: int) -> int:
    return max(1, round(np.log(0.5) / np.log1p(-(0.5**width))))


def _subsets(count: int, size: int, universe: int, rng: np.random.Generator) -> np.ndarray:
    return rng.random((count, universe)).argsort(axis=1)[:, :size]


def _dnf(terms: np.ndarray) -> Score:
    return partial(_circuit_score, [terms, np.arange(len(terms))[None, :]])


def _votes(voters: np.ndarray, X: np.ndarray) -> np.ndarray:
    return np.where(X[:, voters] > 0, 1.0, -1.0).sum(axis=1)


def _circuit_score(layers: list[np.ndarray], X: np.ndarray) -> np.ndarray:
    wires = np.hstack([X > 0, X <= 0])
    for level, inputs in enumerate(layers):
        gate = np.logical_or if level % 2 else np.logical_and
        wires = gate.reduce(wires[:, inputs], axis=2)
    return np.where(wires[:, 0], 1.0, -1.0)
