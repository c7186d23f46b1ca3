"""Running a defence by name.

A defence is a module of this package whose ``weights(X, y, X_ref, budget, seed)`` gives every row
a weight in [0, 1]. It is imported on demand, so that editing one reruns no other.
"""

from importlib import import_module

import numpy as np

from polysieve.experiments.peers.support.budget import Budget
from polysieve.simulation.registry import look_up
from polysieve.simulation.rows import Table

DEFENCES = {
    name: f"{__package__}.{name}"
    for name in (
        "none",
        "cleanlab",
        "cleanlab_polynomial",
        "sever",
        "isolation_forest",
        "domain_classifier",
        "printed",
        "ours",
    )
}


def defend(
    name: str, X: Table, y: np.ndarray, X_ref: Table, Q: float = 1, eta: float = 0, seed: int = 0
) -> np.ndarray:
    """Run a defence on labels of ±1. ``Q`` and ``eta`` are the adversary's true budget."""
    module = import_module(look_up(DEFENCES, name, "defence"))
    return module.weights(X, y, X_ref, Budget(Q, eta), seed)
