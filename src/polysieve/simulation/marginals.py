"""The marginals that experiments draw from: the named product distributions, and more.

``shifts`` relies on each being symmetric about the origin.
"""

from functools import partial

import numpy as np

from polysieve.polynomials import marginals as named

NEIGHBOUR_CORRELATION = 0.6


def correlated(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    """A linear image of Laplace coordinates: log-concave, but neither Gaussian nor a product."""
    columns = np.arange(shape[1])
    covariance = NEIGHBOUR_CORRELATION ** np.abs(columns[:, None] - columns)
    return named.MARGINALS["laplace"](rng, shape) @ np.linalg.cholesky(covariance).T


MARGINALS: dict[str, named.Marginal] = named.MARGINALS | {"correlated": correlated}

sample_marginal = partial(named.sample_marginal, marginals=MARGINALS)
