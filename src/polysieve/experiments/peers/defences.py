"""Running a defence by name.

A defence is a module of this package whose ``weights(X, y, X_ref, budget, seed, **settings)``
gives every row a weight in [0, 1]. It is imported on demand, so that editing one reruns no other.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from polysieve.experiments.peers.budget import Budget, Labeller
from polysieve.simulation.registry import look_up
from polysieve.simulation.rows import Table

DEFENCES = {
    name: f"{__package__}.{name}"
    for name in (
        "none",
        "norm_clip",
        "cleanlab",
        "cleanlab_polynomial",
        "sever",
        "isolation_forest",
        "domain_classifier",
        "printed",
        "ours",
    )
}


def load_defence(name: str) -> Callable[..., np.ndarray]:
    return import_module(look_up(DEFENCES, name, "defence")).weights


def defend(
    name: str,
    X: Table,
    y: np.ndarray,
    X_ref: Table,
    Q: float = 1,
    eta: float = 0,
    seed: int = 0,
    y_ref: np.ndarray | None = None,
    trusted_labels: int = 0,
    **settings: Any,
) -> np.ndarray:
    """Run a defence. ``Q`` and ``eta`` are the adversary's budget.

    With ``trusted_labels``, it also gets a ``labeller`` that tells that many of ``y_ref``.
    """
    if trusted_labels:
        if y_ref is None:
            raise ValueError("trusted_labels needs y_ref, the labels of the reference rows.")
        settings["labeller"] = Labeller(y_ref, trusted_labels)
    return load_defence(name)(X, y, X_ref, Budget(Q, eta), seed, **settings)
