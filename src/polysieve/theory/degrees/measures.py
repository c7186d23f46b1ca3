"""One-dimensional distributions, given by their partial moments in arbitrary precision."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from mpmath import mp, mpf

Coefficients = list[mpf]  # of a polynomial, lowest power first


@dataclass(frozen=True)
class Measure:
    """A measure on [start, ∞); `tail(k, t)` is the integral of x^k over x > t."""

    tail: Callable[[int, mpf], mpf]
    start: float = -float("inf")

    def tails(self, degree: int, point: float) -> list[mpf]:
        """The integrals of 1, x, ..., x^degree over x > point."""
        return [self.tail(power, mpf(point)) for power in range(degree + 1)]

    def orthonormal_polynomials(self, degree: int) -> list[Coefficients]:
        """By the three-term recurrence. Call it under `precision(degree)`."""
        moments = self.tails(2 * degree + 1, self.start)
        previous: Coefficients = []
        monic, previous_norm, polynomials = [mpf(1)], mpf(1), []
        for order in range(degree + 1):
            norm = mp.fdot(monic, moments[order:])
            polynomials.append([coefficient / mp.sqrt(norm) for coefficient in monic])
            center = mp.fdot(monic, moments[order + 1 :]) / norm + (monic[-2] if order else 0)
            ratio = norm / previous_norm
            terms = zip([0, *monic], [*monic, 0], [*previous, 0, 0], strict=True)
            previous, previous_norm = monic, norm
            monic = [raised - center * same - ratio * lower for raised, same, lower in terms]
        return polynomials


def precision(degree: int) -> AbstractContextManager[None]:
    """Working precision for polynomials built from moments, which lose about a digit a degree."""
    return mp.workdps(20 + 2 * degree)


def _symmetric(upper_tail: Callable[[int, mpf], mpf]) -> Measure:
    """Extend partial moments known for t >= 0 to the whole line."""

    def tail(power: int, point: mpf) -> mpf:
        beyond = upper_tail(power, abs(point)) if mp.isfinite(point) else mpf(0)
        if point >= 0 or power % 2:
            return beyond
        return 2 * upper_tail(power, mpf(0)) - beyond

    return Measure(tail)


def _gaussian_tail(power: int, point: mpf) -> mpf:
    half = mpf(power) / 2
    return 2**half * mp.gammainc(half + 0.5, point**2 / 2) / (2 * mp.sqrt(mp.pi))


def _laplace_tail(power: int, point: mpf) -> mpf:
    rate = mp.sqrt(2)
    return mp.gammainc(power + 1, rate * point) / (2 * rate**power)


def _logistic_tail(power: int, point: mpf) -> mpf:
    scale = mp.sqrt(3) / mp.pi
    z = point / scale
    # Repeated integration by parts of the survival function gives polylogarithms.
    orders = range(power + 1) if z else [power]
    return -(scale**power) * mp.fsum(
        mp.ff(power, order) * z ** (power - order) * mp.polylog(order, -mp.exp(-z)).real
        for order in orders
    )


def _uniform_tail(power: int, point: mpf) -> mpf:
    end = mp.sqrt(3)
    return (end ** (power + 1) - min(point, end) ** (power + 1)) / (2 * end * (power + 1))


UNIT_VARIANCE = {
    "gaussian": _symmetric(_gaussian_tail),
    "laplace": _symmetric(_laplace_tail),
    "logistic": _symmetric(_logistic_tail),
    "uniform": _symmetric(_uniform_tail),
}


def half_squared_norm(dimension: int) -> Measure:
    """The law of |x|²/2 for a standard Gaussian x."""
    shape = mpf(dimension) / 2
    return Measure(lambda power, point: mp.gammainc(shape + power, point) / mp.gamma(shape), 0.0)
