"""The arguments that Theorems 4.2, 4.4 and 4.8 hand to Algorithm 1."""

from math import ceil, inf, sqrt
from typing import NamedTuple

from polysieve.polynomials.samples import check_fraction


class FilterArguments(NamedTuple):
    m: int
    degree: int
    R: float
    epsilon: float


def bounded_arguments(rows: int, degree: int, epsilon: float, C: float = 1) -> FilterArguments:
    """Theorem 4.2: the filter controls p² - 1, so it runs at twice the regression's degree."""
    check_fraction("epsilon", epsilon)
    accuracy = 24 * epsilon**2 / sqrt(C)
    if accuracy >= 1:
        raise ValueError(
            f"Theorem 4.2 needs 24·epsilon²/√C < 1: use epsilon below {sqrt(sqrt(C) / 24):.3f}"
        )
    return FilterArguments(rows, 2 * degree, 2, accuracy)


def heavy_arguments(
    rows: int, degree: int, epsilon: float, Q: float, R: float | None = None
) -> FilterArguments:
    """Theorem 4.4, with the clean count for m. R defaults to the 6Q/ε that its proof needs."""
    check_fraction("epsilon", epsilon)
    if not 1 <= Q < inf:
        raise ValueError(f"the contamination ratio Q must be finite and at least 1, not {Q}")
    return FilterArguments(ceil(rows / Q), degree, 6 * Q / epsilon if R is None else R, epsilon / 3)


def tester_arguments(rows: int, degree: int, epsilon: float, tau: float) -> FilterArguments:
    """Theorem 4.8. τ = 0 gives the non-tolerant tester."""
    check_fraction("epsilon", epsilon)
    if not 0 <= tau < 1:
        raise ValueError(f"tau must be at least 0 and below 1, not {tau}")
    return FilterArguments(rows, degree, 4 * tau / epsilon + 2, epsilon / 8)


def tester_accepts(removed: int, rows: int, epsilon: float, tau: float) -> bool:
    return bool(removed <= (tau + epsilon / 2) * rows)
