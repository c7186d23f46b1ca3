"""Approximating Boolean functions under the uniform distribution on the cube."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

import numpy as np

from polysieve.polynomials.basis import standard_basis
from polysieve.theory.degrees.programs import best_orthogonal_signs, least_upper_mean

MAX_UNREDUCED_DIMENSION = 14


@dataclass(frozen=True)
class CubeFunction:
    """A function's ±1 `values` on cells of the cube, with the `mass` of each cell.

    `features(degree)` evaluates an orthonormal basis on the cells, the constant first.
    """

    mass: np.ndarray
    values: np.ndarray
    features: Callable[[int], np.ndarray]

    def l2_squared_error(self, degree: int) -> float:
        return float(1 - np.sum(((self.mass * self.values) @ self.features(degree)) ** 2))

    def l1_error(self, degree: int) -> float:
        cells = self.mass[:, None] * self.features(degree)
        return best_orthogonal_signs(cells, self.mass * self.values)[0]

    def sandwich_gap(self, degree: int) -> float:
        features = self.features(degree)
        return least_upper_mean(features, self.values) + least_upper_mean(features, -self.values)


def unreduced(function: Callable[[np.ndarray], np.ndarray], dimension: int) -> CubeFunction:
    """Any function, with one cell for each point of the cube."""
    if dimension > MAX_UNREDUCED_DIMENSION:
        raise ValueError(
            f"a concept without symmetry needs all 2^{dimension} points of the cube; "
            f"use dimension {MAX_UNREDUCED_DIMENSION} or less"
        )
    points = np.array(list(product((-1.0, 1.0), repeat=dimension)))
    return CubeFunction(
        np.full(len(points), 1 / len(points)),
        function(points),
        lambda degree: standard_basis(dimension, degree, "walsh").features(points),
    )


def block_symmetric(
    is_positive: Callable[[tuple[int, ...]], bool], width: int, count: int = 1
) -> CubeFunction:
    """A function of how many +1s each of `count` interchangeable blocks of `width` bits holds.

    Averaging a polynomial over the symmetries keeps its degree and any sandwiching inequality,
    and cannot raise its error, so one cell for each multiset of block weights is enough.
    """
    orbits = list(combinations_with_replacement(range(width + 1), count))
    mass = np.array([_orbit_size(orbit, width) / 2 ** (width * count) for orbit in orbits])

    def features(degree: int) -> np.ndarray:
        sums = [_walsh_sums(orbit, width, degree) for orbit in orbits]
        columns = np.array([[row[levels] for levels in sorted(row)] for row in sums], dtype=float)
        return columns / np.sqrt(mass @ columns**2)

    values = np.array([1.0 if is_positive(orbit) else -1.0 for orbit in orbits])
    return CubeFunction(mass, values, features)


def _orbit_size(weights: tuple[int, ...], width: int) -> int:
    orders = factorial(len(weights)) // prod(map(factorial, Counter(weights).values()))
    return orders * prod(comb(width, weight) for weight in weights)


def _walsh_sums(weights: tuple[int, ...], width: int, degree: int) -> dict[tuple[int, ...], int]:
    """Sum the Walsh characters up to `degree`, grouped by how many bits they take per block."""
    sums: dict[tuple[int, ...], int] = {(): 1}
    for weight in weights:
        extended: Counter[tuple[int, ...]] = Counter()
        for levels, value in sums.items():
            for level in range(min(width, degree - sum(levels)) + 1):
                key = tuple(sorted((*levels, level)))
                extended[key] += value * _krawtchouk(level, weight, width)
        sums = extended
    return sums


def _krawtchouk(level: int, weight: int, width: int) -> int:
    return sum(
        (-1) ** negative * comb(width - weight, negative) * comb(weight, level - negative)
        for negative in range(level + 1)
    )
