"""Approximating the step sign(x − threshold) by polynomials in one variable."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from mpmath import mp, mpf
from numpy.polynomial.polynomial import polyroots

from polysieve.theory.degrees.measures import Measure, precision
from polysieve.theory.degrees.programs import best_orthogonal_signs

_L1_TOLERANCE = 1e-8
_L1_ROUNDS = 100


@dataclass(frozen=True)
class Step:
    """The concept sign(x − threshold), where x is a polynomial of degree `order` in the input."""

    measure: Measure
    threshold: float
    order: int = 1

    def coefficients(self, degree: int) -> np.ndarray:
        """The step's expansion in the measure's orthonormal polynomials, up to `degree` in x."""
        with precision(degree):
            above = self.measure.tails(degree, self.threshold)
            moments = self.measure.tails(degree, self.measure.start)
            signed = [2 * part - whole for part, whole in zip(above, moments, strict=True)]
            polynomials = self.measure.orthonormal_polynomials(degree)
            return np.array([mp.fdot(p, signed) for p in polynomials], dtype=float)

    def l2_squared_error(self, degree: int) -> float:
        return float(1 - np.sum(self.coefficients(degree // self.order) ** 2))

    def sandwich_gap(self, degree: int) -> float:
        """Twice the most mass that a measure with the same moments can put on the threshold.

        This is the Chebyshev-Markov-Stieltjes theorem. The inequalities hold on the whole domain
        of x, which is the real line even for the uniform distribution.
        """
        degree //= self.order
        with precision(degree // 2):
            mass = _christoffel(self.measure, degree // 2, self.threshold)
            if self.measure.start == 0 and degree >= 1:
                # On a half-line, x times a square is non-negative too.
                tilted = Measure(lambda power, point: self.measure.tail(power + 1, point), 0.0)
                tilted_mass = _christoffel(tilted, (degree - 1) // 2, self.threshold)
                mass = min(mass, tilted_mass / self.threshold)
            return float(2 * mass)

    def l1_error(self, degree: int) -> float:
        """Solve the dual over signs that are constant on cells, and refine the cells.

        Splitting the cells where the fitted polynomial crosses ±1 makes its own error exact, so
        each round brackets the answer from both sides.
        """
        degree //= self.order
        with precision(degree):
            polynomials = self.measure.orthonormal_polynomials(degree)
            monomials = np.array([p + [0] * (degree + 1 - len(p)) for p in polynomials], float)

            @cache
            def beyond(edge: float) -> list[float]:
                tails = self.measure.tails(degree, edge)
                return [float(mp.fdot(p, tails)) for p in polynomials]

            def integrate(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
                cells = -np.diff([beyond(edge) for edge in edges], axis=0)
                return cells, np.where(edges[:-1] >= self.threshold, 1, -1) * cells[:, 0]

            edges = np.array([self.measure.start, self.threshold, np.inf])
            edges = self._split(edges, polyroots(monomials[-1]))
            for _ in range(_L1_ROUNDS):
                lower, coefficients = best_orthogonal_signs(*integrate(edges))
                # A leading coefficient that is only rounding error would spoil every root.
                coefficients[np.abs(coefficients) < _L1_TOLERANCE / 100] = 0
                fitted = coefficients @ monomials
                for level in (-1, 1):
                    edges = self._split(edges, polyroots([fitted[0] - level, *fitted[1:]]))
                cells, signed_mass = integrate(edges)
                if np.abs(signed_mass - cells @ coefficients).sum() - lower <= _L1_TOLERANCE:
                    return lower
        raise ValueError(f"the L1 error did not converge at degree {degree}; use a lower degree")

    def _split(self, edges: np.ndarray, roots: np.ndarray) -> np.ndarray:
        real = roots.real[roots.imag == 0]
        return np.union1d(edges, real[real > self.measure.start])


def _christoffel(measure: Measure, degree: int, point: float) -> mpf:
    powers = [mpf(point) ** power for power in range(degree + 1)]
    return 1 / mp.fsum(mp.fdot(p, powers) ** 2 for p in measure.orthonormal_polynomials(degree))
