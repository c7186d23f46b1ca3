"""Attacks on labels alone. Under heavy contamination they add flipped copies of clean rows."""

import numpy as np

from polysieve.simulation.attacks.view import Poison, View
from polysieve.simulation.rows import take


def random_flips(view: View, mass: float = 1) -> Poison:
    return _flip_first(view, view.rng.permutation(len(view.y)), mass)


def boundary_flips(view: View, mass: float = 0.2) -> Poison:
    """Flip the larger class where it is least certain, which drags the boundary into it."""
    certainty = view.larger * view.surrogate(view.scores)
    return _flip_first(view, np.lexsort((certainty, view.y != view.larger)), mass)


def region_flips(view: View, mass: float = 0.2) -> Poison:
    """Flip every label in a random halfspace."""
    return _flip_first(view, view.region(1), mass)


def class_flips(view: View, mass: float = 0.2) -> Poison:
    """Flip random rows of the larger class, like a source that takes one class for the other."""
    return _flip_first(view, view.larger_first(), mass)


def _flip_first(view: View, order: np.ndarray, mass: float) -> Poison:
    """Flip rows in order. Added copies repeat the first share ``mass`` rather than spread out."""
    reach = max(1, view.removals, round(mass * len(order)))
    rows = np.resize(order[:reach], view.count)
    return Poison(take(view.X, rows), -view.y[rows], victims=order)
