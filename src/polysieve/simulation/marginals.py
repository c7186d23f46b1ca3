"""Distributions of the features. Every coordinate is symmetric, with mean 0 and variance 1."""

from collections.abc import Callable

import numpy as np

from polysieve.simulation.registry import look_up

Marginal = Callable[[np.random.Generator, tuple[int, int]], np.ndarray]

NEIGHBOUR_CORRELATION = 0.6


def correlated(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """A linear image of Laplace coordinates: log-concave, but neither Gaussian nor a product."""
    columns = np.arange(shape[1])
    covariance = NEIGHBOUR_CORRELATION ** np.abs(columns[:, None] - columns)
    return MARGINALS["laplace"](rng, shape) @ np.linalg.cholesky(covariance).T


MARGINALS: dict[str, Marginal] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "cube": lambda rng, shape: rng.choice([-1.0, 1.0], shape),
    "laplace": lambda rng, shape: rng.laplace(0, np.sqrt(0.5), shape),
    "logistic": lambda rng, shape: rng.logistic(0, np.sqrt(3) / np.pi, shape),
    "uniform": lambda rng, shape: rng.uniform(-np.sqrt(3), np.sqrt(3), shape),
    "correlated": correlated,
}


def sample_marginal(name: str, rows: int, dimension: int, rng: np.random.Generator) -> np.ndarray:
    """Draw independent rows of the named marginal."""
    if rows < 1 or dimension < 1:
        raise ValueError(f"rows and dimension must be at least 1, not {rows} and {dimension}.")
    return look_up(MARGINALS, name, "marginal")(rng, (rows, dimension))
