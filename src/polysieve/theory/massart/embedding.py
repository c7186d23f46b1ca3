"""The planted threshold function as a halfspace over all monomials of its degree.

The inner product cancels more digits than a double holds, so it is taken in decimal arithmetic.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal, localcontext
from itertools import combinations_with_replacement
from math import comb, factorial, prod

import numpy as np
from numpy.polynomial.polynomial import polyfromroots

MAX_COORDINATES = 200_000

_to_decimal = np.vectorize(Decimal, otypes=[object])


class EmbeddedHalfspace:
    """The weights w with ⟨w, monomials of x⟩ = ∏(⟨direction, x⟩ − root)."""

    def __init__(self, roots: np.ndarray, direction: np.ndarray) -> None:
        degree, dimension = len(roots), len(direction)
        if (size := comb(dimension + degree, degree)) > MAX_COORDINATES:
            raise ValueError(
                f"the embedding has {size} coordinates, above the limit of {MAX_COORDINATES}; "
                "use a lower dimension or fewer inner teeth"
            )
        self._digits = 30 + 2 * degree
        # A monomial is the sorted tuple of its variables, so its prefix comes earlier.
        self._monomials = [
            variables
            for order in range(degree + 1)
            for variables in combinations_with_replacement(range(dimension), order)
        ]
        with localcontext(prec=self._digits):
            coefficients = polyfromroots(_to_decimal(roots))
        factors = [(coefficients[len(m)], _multinomial(m)) for m in self._monomials]
        powers = self.embed(direction)
        with localcontext(prec=self._digits):
            self.weights = np.prod(np.array(factors, dtype=object), axis=1) * powers

    def embed(self, x: np.ndarray) -> np.ndarray:
        """The Veronese map: every monomial of one point, as decimals."""
        coordinates = list(_to_decimal(x))
        values: dict[tuple[int, ...], Decimal] = {(): Decimal(1)}
        with localcontext(prec=self._digits):
            for variables in self._monomials[1:]:
                values[variables] = values[variables[:-1]] * coordinates[variables[-1]]
        return np.array(list(values.values()))

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        with localcontext(prec=self._digits):
            return np.array([self.weights @ self.embed(x) for x in X], dtype=float)


def _multinomial(variables: Sequence[int]) -> int:
    return factorial(len(variables)) // prod(map(factorial, Counter(variables).values()))
