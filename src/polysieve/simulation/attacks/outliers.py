"""Attacks far from the data, where one row pulls hard on a polynomial fit.

Distances are in standard deviations. On the cube, and in text columns, nothing is far: the same
attacks then pile up on a few extreme rows.
"""

import numpy as np

from polysieve.simulation.attacks.view import Poison, View


def leverage(view: View, distance: float = 8, spread: float = 1) -> Poison:
    """False labels far out on both sides of the direction that best separates the classes."""
    normal = (view.y - view.y.mean()) @ view.scores
    normal = normal / np.linalg.norm(normal) if normal.any() else view.direction()
    side = view.rng.choice([-1.0, 1.0], (view.count, 1))
    noise = view.rng.standard_normal((view.count, len(normal)))
    return view.labelled(distance * side * normal + spread * noise, correct=False)


def shell(view: View, radius: float = 2.5, correct: bool = False) -> Poison:
    """Clean rows pushed out to a sphere of ``radius`` times the usual length."""
    Z = view.jitter(view.rng.integers(len(view.y), size=view.count), 0.5)
    length = radius * np.sqrt(Z.shape[1])
    return view.labelled(Z * length / np.linalg.norm(Z, axis=1, keepdims=True), correct)


def far_correct(view: View, distance: float = 30, sites: int = 200) -> Poison:
    """Correct labels at far sites, where a polynomial must flatten itself to stay near ±1."""
    centres = distance * np.array([view.direction() for _ in range(sites)])
    Z = centres[view.rng.integers(sites, size=view.count)]
    return view.labelled(Z + view.rng.standard_normal(Z.shape), correct=True)
