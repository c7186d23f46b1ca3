"""The concepts of the degrees table, by the names that the table gives them."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

from polysieve.simulation.concepts import draw_concept
from polysieve.simulation.registry import look_up
from polysieve.theory.degrees.cube import CubeFunction, block_symmetric, unreduced
from polysieve.theory.degrees.line import Step
from polysieve.theory.degrees.measures import UNIT_VARIANCE, half_squared_norm
from polysieve.theory.degrees.products import Intersection, SignOfProduct

Approximand = CubeFunction | Step | Intersection | SignOfProduct


def _halfspace(marginal: str, dimension: int, threshold: float) -> Step:
    """sign(x₁ − threshold). Averaging out the other coordinates shows they cannot help."""
    return Step(UNIT_VARIANCE[marginal], threshold)


def _ball(dimension: int) -> Step:
    """The ball's complement, which is as hard. Averaging over rotations leaves |x|²/2."""
    return Step(half_squared_norm(dimension), dimension / 2, order=2)


def _orthant(dimension: int, k: int) -> Intersection:
    return Intersection(_coordinates(k, dimension), 0.0)


def _balanced_intersection(dimension: int, k: int) -> Intersection:
    return Intersection(_coordinates(k, dimension), float(ndtri(0.5 ** (1 / k))))


def _sign_of_product(dimension: int, k: int) -> SignOfProduct:
    return SignOfProduct(_coordinates(k, dimension))


def _majority(dimension: int) -> CubeFunction:
    return block_symmetric(lambda weights: 2 * weights[0] >= dimension, dimension)


def _and(dimension: int) -> CubeFunction:
    return block_symmetric(lambda weights: weights[0] == dimension, dimension)


def _parity(dimension: int) -> CubeFunction:
    return block_symmetric(lambda weights: weights[0] % 2 == 0, dimension)


def _tribes(dimension: int, width: int, count: int) -> CubeFunction:
    _coordinates(width * count, dimension)
    return block_symmetric(lambda weights: width in weights, width, count)


def _drawn(name: str, dimension: int, seed: int, **parameters: int) -> CubeFunction:
    rng = np.random.default_rng(seed)
    return unreduced(lambda cube: draw_concept(name, cube, rng, **parameters)(cube), dimension)


def _decision_tree(dimension: int, depth: int, seed: int) -> CubeFunction:
    """A random full tree that queries single bits. Sibling leaves differ, which balances it."""
    rng = np.random.default_rng(seed)

    def grow(cube: np.ndarray, unqueried: np.ndarray, levels: int) -> np.ndarray:
        bit, *rest = rng.permutation(unqueried)
        if levels == 1:
            return rng.choice([-1, 1]) * cube[:, bit]
        left, right = (grow(cube, np.array(rest), levels - 1) for _ in range(2))
        return np.where(cube[:, bit] > 0, left, right)

    levels = _coordinates(depth, dimension)
    return unreduced(lambda cube: grow(cube, np.arange(dimension), levels), dimension)


def _coordinates(count: int, dimension: int) -> int:
    if not 1 <= count <= dimension:
        raise ValueError(f"the concept reads {count} coordinates; use from 1 to {dimension}")
    return count


_HALFSPACE = "halfspace(threshold=<threshold>)"

# In a name, <key> stands for a number, which is passed to the definition as that keyword.
CONCEPTS: dict[str, dict[str, Callable[..., Approximand]]] = {
    marginal: {_HALFSPACE: partial(_halfspace, marginal)} for marginal in UNIT_VARIANCE
}
CONCEPTS["gaussian"] |= {
    "ball(radius^2=dimension)": _ball,
    "intersection(k=<k>;orthant)": _orthant,
    "intersection(k=<k>;balanced)": _balanced_intersection,
    "ptf(sign of product of <k> coordinates)": _sign_of_product,
}
CONCEPTS["cube"] = {
    "majority": _majority,
    "and": _and,
    "parity": _parity,
    "tribes(width=<width>;count=<count>)": _tribes,
    "circuit(depth=<depth>;size=<size>;seed=<seed>)": partial(_drawn, "circuit"),
    "decision_tree(depth=<depth>;seed=<seed>)": _decision_tree,
    "halfspace_tree(depth=<depth>;seed=<seed>)": partial(_drawn, "halfspace_tree"),
}


def build_concept(name: str, marginal: str, dimension: int) -> Approximand:
    """The named concept, with a method for each quantity that can be computed for it."""
    if dimension < 1:
        raise ValueError(f"dimension must be at least 1, not {dimension}")
    definitions = look_up(CONCEPTS, marginal, "marginal")
    for template, define in definitions.items():
        pattern = re.escape(template).replace("<threshold>", r"(?P<threshold>-?\d+\.?\d*)")
        if match := re.fullmatch(re.sub(r"(?<!P)<(\w+)>", r"(?P<\1>\\d+)", pattern), name):
            numbers: dict[str, Any] = {
                key: float(text) if key == "threshold" else int(text)
                for key, text in match.groupdict().items()
            }
            return define(dimension, **numbers)
    raise ValueError(
        f"Unknown concept {name!r} for the marginal {marginal}. "
        f"Choose one of: {', '.join(definitions)}."
    )
