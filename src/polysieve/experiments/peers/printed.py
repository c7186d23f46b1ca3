"""The paper's filter with the paper's constants."""

import numpy as np

from polysieve.experiments.peers.budget import Budget
from polysieve.experiments.peers.features import linear_features
from polysieve.filtering.iterative import iterative_filter
from polysieve.learners.theorems import bounded_arguments, heavy_arguments
from polysieve.polynomials.basis import feature_count
from polysieve.simulation.rows import Table

EPSILON = 0.1


def weights(X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int) -> np.ndarray:
    """Algorithm 1 with the arguments of Theorem 4.4 if rows were added, else of Theorem 4.2."""
    encode = linear_features(X_ref)
    reference = encode(X_ref)
    if budget.Q > 1:
        arguments = heavy_arguments(len(y), 2, EPSILON, budget.Q)
    else:
        arguments = bounded_arguments(len(y), 2, EPSILON)
    # With too few reference rows per feature, the filter would take sampling noise for poison.
    degree = arguments.degree
    while degree > 1 and 10 * feature_count(reference.shape[1], degree) > len(reference):
        degree -= 1
    run = iterative_filter(encode(X), reference, **arguments._replace(degree=degree)._asdict())
    return run.keep.astype(float)
