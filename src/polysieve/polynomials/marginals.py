"""The named product distributions. Every coordinate is symmetric, with mean 0 and variance 1."""

from collections.abc import Callable, Mapping

import numpy as np

Marginal = Callable[[np.random.Generator, tuple[int, int]], np.ndarray]

MARGINALS: dict[str, Marginal] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "cube": lambda rng, shape: rng.choice([-1.0, 1.0], shape),
    "laplace": lambda rng, shape: rng.laplace(0, np.sqrt(0.5), shape),
    "logistic": lambda rng, shape: rng.logistic(0, np.sqrt(3) / np.pi, shape),
    "uniform": lambda rng, shape: rng.uniform(-np.sqrt(3), np.sqrt(3), shape),
}


def sample_marginal(
    name: str,
    rows: int,
    dimension: int,
    rng: np.random.Generator,
    marginals: Mapping[str, Marginal] = MARGINALS,
) -> np.ndarray:
    """Draw independent rows of the named marginal."""
    if name not in marginals:
        raise ValueError(f"Unknown marginal {name!r}. Choose one of: {', '.join(marginals)}.")
    if rows < 1 or dimension < 1:
        raise ValueError(f"rows and dimension must be at least 1, not {rows} and {dimension}.")
    return marginals[name](rng, (rows, dimension))
