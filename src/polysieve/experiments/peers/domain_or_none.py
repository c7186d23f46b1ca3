"""The domain classifier or no filter, whichever the trusted labels favour."""

import numpy as np

from polysieve.experiments.peers import domain_classifier
from polysieve.experiments.peers.budget import Budget, Labeller
from polysieve.experiments.peers.learners import fit_learner
from polysieve.experiments.pipeline.costs import remembered
from polysieve.simulation.rows import Table


def weights(
    X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int, labeller: Labeller
) -> np.ndarray:
    """The labels go first to rows on which the two models disagree. A tie takes the filter."""
    choices, predictions = _choices(X, y, X_ref, budget, seed)
    disputed = np.flatnonzero(predictions[0] != predictions[1])
    labeller.ask(np.random.default_rng(seed).permutation(disputed))
    return choices[np.argmax((predictions == labeller.known).sum(axis=1))]


@remembered(1)
def _choices(
    X: Table, y: np.ndarray, X_ref: Table, budget: Budget, seed: int
) -> tuple[list[np.ndarray], np.ndarray]:
    choices = [domain_classifier.weights(X, y, X_ref, budget, seed), np.ones(len(y))]
    models = (fit_learner("boosting", X, y, weight, X_ref) for weight in choices)
    return choices, np.array([predict(X_ref) for predict in models])
