"""The adversaries, by name. Each maps a ``View`` and its own parameters to ``Poison``."""

from collections.abc import Callable

import numpy as np

from polysieve.simulation.attacks import flips, gradient, inliers, outliers
from polysieve.simulation.attacks.view import Poison, View
from polysieve.simulation.rows import take


def none(view: View) -> Poison:
    nothing = np.arange(0)
    return Poison(take(view.X, nothing), view.y[nothing])


ADVERSARIES: dict[str, Callable[..., Poison]] = {
    "none": none,
    "random_flips": flips.random_flips,
    "boundary_flips": flips.boundary_flips,
    "region_flips": flips.region_flips,
    "class_flips": flips.class_flips,
    "leverage": outliers.leverage,
    "far_correct": outliers.far_correct,
    "shell": outliers.shell,
    "cluster": inliers.cluster,
    "many_clusters": inliers.many_clusters,
    "flood": inliers.flood,
    "jittered_copies": inliers.jittered_copies,
    "decoy": inliers.decoy,
    "trigger": inliers.trigger,
    "hidden_direction": inliers.hidden_direction,
    "gradient": gradient.gradient,
}

# Under bounded contamination these leave the features exactly as they were.
LABEL_ONLY = frozenset({"random_flips", "boundary_flips", "region_flips", "class_flips"})
