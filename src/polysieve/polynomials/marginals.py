"""The named product distributions. Every coordinate is symmetric, with mean 0 and variance 1."""

from collections.abc import Callable, Mapping
from typing import cast

import numpy as np

Marginal = Callable[[np.random.Generator, tuple[int, int]], np.ndarray]

_STREAM = 0x5EED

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


def draw_reference(name: str, rows: int, dimension: int, seed: int | None = 0) -> np.ndarray:
    """The sample that stands for a named marginal, the same under every version of numpy.

    A certificate is rechecked on it, and only `RandomState` promises never to change its stream.
    """
    # A stream of its own: data simulated from the same small seed must not be redrawn.
    stream = np.random.RandomState(None if seed is None else [*divmod(int(seed), 2**32), _STREAM])
    return sample_marginal(name, rows, dimension, cast(np.random.Generator, stream))


def draw_by_default_generator(name: str, rows: int, dimension: int) -> np.ndarray:
    """The sample behind a certificate of release 0.1, if numpy's stream is still the same."""
    stream = np.random.default_rng(np.random.default_rng(0).integers(2**63, size=2))
    return sample_marginal(name, rows, dimension, stream)
