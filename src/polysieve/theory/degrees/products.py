"""L2 errors of Gaussian concepts that are products of one step in each coordinate.

The Hermite weight of a product at each degree is the convolution of its factors' weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polypow

from polysieve.theory.degrees.line import Step
from polysieve.theory.degrees.measures import UNIT_VARIANCE


@dataclass(frozen=True)
class Intersection:
    """+1 where each of `count` coordinates is at most `threshold`."""

    count: int
    threshold: float

    def l2_squared_error(self, degree: int) -> float:
        indicator = -Step(UNIT_VARIANCE["gaussian"], self.threshold).coefficients(degree) / 2
        indicator[0] += 0.5
        return 4 * float(indicator[0] ** self.count - _weight_up_to(indicator, self.count))


@dataclass(frozen=True)
class SignOfProduct:
    """sign(x₁⋯x_count), a polynomial threshold function of degree `count`."""

    count: int

    def l2_squared_error(self, degree: int) -> float:
        sign = Step(UNIT_VARIANCE["gaussian"], 0.0).coefficients(degree)
        return 1 - _weight_up_to(sign, self.count)


def _weight_up_to(coefficients: np.ndarray, count: int) -> float:
    return float(polypow(coefficients**2, count)[: len(coefficients)].sum())
