"""Running a defence by name.

A defence is a module of this package whose ``weights(X, y, X_ref, budget, seed, **settings)``
gives every row a weight in [0, 1], alone or in a ``Ruling``. It is imported on demand, so that
editing one reruns no other.
"""

from collections.abc import Callable
from importlib import import_module
from inspect import signature
from typing import Any

import numpy as np

from polysieve.experiments.peers.budget import Budget, Labeller
from polysieve.experiments.peers.ruling import Ruling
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
        "domain_or_none",
        "trusted_only",
        "trusted_screen",
        "backdoor_defences",
        "printed",
        "ours",
    )
}


def load_defence(name: str) -> Callable[..., np.ndarray | Ruling]:
    return import_module(look_up(DEFENCES, name, "defence")).weights


def defend(*args: Any, **kwargs: Any) -> np.ndarray:
    """The weights that `decide` gives."""
    return decide(*args, **kwargs).weight


def decide(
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
) -> Ruling:
    """Run a defence. ``Q`` and ``eta`` are the adversary's budget.

    It may ask its ``labeller`` for ``trusted_labels`` of ``y_ref``. Those that it leaves unspent
    go to random rows, for its learner.
    """
    if trusted_labels and y_ref is None:
        raise ValueError("trusted_labels needs y_ref, the labels of the reference rows.")
    run = load_defence(name)
    labeller = Labeller(np.zeros(X_ref.shape[0]) if y_ref is None else y_ref, trusted_labels)
    if "labeller" in signature(run).parameters:
        settings["labeller"] = labeller
    found = run(X, y, X_ref, Budget(Q, eta), seed, **settings)
    ruling = found if isinstance(found, Ruling) else Ruling(found)
    labeller.ask_any(seed)
    return ruling._replace(known=labeller.known) if trusted_labels else ruling
