"""Polysieve's default defence."""

from math import ceil
from typing import Any

import numpy as np

from polysieve.experiments.peers.budget import Budget, Labeller
from polysieve.learners.polynomial_filter import PolynomialFilter
from polysieve.simulation.rows import Table


def weights(
    X: Table,
    y: np.ndarray,
    X_ref: Table,
    budget: Budget,
    seed: int,
    labeller: Labeller | None = None,
    rounds: int = 3,
    **settings: Any,
) -> np.ndarray:
    """The budget goes unread. Any labels are spent, in ``rounds``, on the rows that it asks for."""
    sieve = PolynomialFilter(random_state=seed, **settings)
    result = sieve.fit(X_ref).filter(X, y)
    for rounds_left in range(rounds, 0, -1):
        if not (labeller and labeller.left and len(result.review)):
            break
        labeller.ask(result.review[: ceil(labeller.left / rounds_left)])
        result = sieve.fit(X_ref, labeller.known).filter(X, y)
    return result.weight
