"""Drawing a roughly balanced concept from a named class."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from polysieve.simulation import boolean, geometric
from polysieve.simulation.geometric import Score
from polysieve.simulation.registry import check_parameters, look_up

CONCEPTS: dict[str, Callable[..., Score]] = {
    "halfspace": geometric.halfspace,
    "intersection": geometric.intersection,
    "halfspace_tree": geometric.halfspace_tree,
    "halfspace_function": geometric.halfspace_function,
    "slab": geometric.slab,
    "ptf": geometric.ptf,
    "ball": geometric.ball,
    "ellipsoid": geometric.ellipsoid,
    "polytope": geometric.polytope,
    "majority": boolean.majority,
    "tribes": boolean.tribes,
    "monotone_dnf": boolean.monotone_dnf,
    "circuit": boolean.circuit,
    "decision_tree": boolean.decision_tree,
}

LEAST_MINORITY_SHARE = 0.35
ATTEMPTS = 500


@dataclass(frozen=True)
class Concept:
    """A labelling function: +1 where ``score`` is non-negative, and -1 elsewhere."""

    score: Score

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.where(self.score(np.asarray(X, dtype=float)) >= 0, 1.0, -1.0)


def draw_concept(
    name: str, X_pilot: np.ndarray, rng: np.random.Generator, **params: float
) -> Concept:
    """Draw members of a class until one gives each label to at least 35% of ``X_pilot``."""
    draw = look_up(CONCEPTS, name, "concept class")
    check_parameters(draw, params, name)
    for key, value in params.items():
        if key != "offset" and value < 1:
            raise ValueError(f"The concept's {key} must be at least 1, not {value}.")
    for _ in range(ATTEMPTS):
        concept = Concept(draw(X_pilot, rng, **params))
        if (1 - abs(concept(X_pilot).mean())) / 2 >= LEAST_MINORITY_SHARE:
            return concept
    raise ValueError(
        f"No roughly balanced {name!r} with {params} was found in dimension {X_pilot.shape[1]}. "
        "Raise the dimension or change the parameters."
    )
