"""Marginals at an exactly known total-variation distance from a target, for the tester."""

from collections.abc import Callable
from math import copysign, log, pi, sqrt
from statistics import NormalDist

import numpy as np

from polysieve.simulation.marginals import sample_marginal
from polysieve.simulation.registry import check_parameters, look_up

Shift = Callable[..., np.ndarray]


def _laplace_quantile(level: float) -> float:
    return copysign(log(2 * min(level, 1 - level)) / sqrt(2), level - 0.5)


FIRST_COORDINATE_QUANTILES: dict[str, Callable[[float], float]] = {
    "gaussian": NormalDist().inv_cdf,
    "laplace": _laplace_quantile,
    "correlated": _laplace_quantile,
    "logistic": lambda level: sqrt(3) / pi * log(level / (1 - level)),
    "uniform": lambda level: sqrt(3) * (2 * level - 1),
}


def far(
    X: np.ndarray, marginal: str, distance: float, rng: np.random.Generator, radius: float = 8
) -> np.ndarray:
    """Mix in a sphere. The target gives it no mass, so the distance is the mixing weight."""
    moved = rng.random(len(X)) < distance
    X[moved] *= (radius + np.sqrt(X.shape[1])) / np.linalg.norm(X[moved], axis=1, keepdims=True)
    return X


def cluster(
    X: np.ndarray, marginal: str, distance: float, rng: np.random.Generator, offset: float = 5
) -> np.ndarray:
    """Mix in a flat cluster on the plane x₁ = offset, which the target gives no mass."""
    moved = rng.random(len(X)) < distance
    X[moved] *= 0.3
    X[moved, 0] = offset
    return X


def subcube(
    X: np.ndarray, marginal: str, distance: float, rng: np.random.Generator, width: int = 4
) -> np.ndarray:
    """Mix in the target folded into the orthant where the first ``width`` coordinates are positive.

    Needs independent coordinates: the orthant then has mass 2^-width under the target.
    """
    width = min(width, X.shape[1])
    reach = 1 - 0.5**width
    if distance > reach:
        raise ValueError(f"Folding {width} coordinates reaches a distance of {reach} at most.")
    moved = rng.random(len(X)) < distance / reach
    X[moved, :width] = np.abs(X[moved, :width])
    return X


def tilted(X: np.ndarray, marginal: str, distance: float, rng: np.random.Generator) -> np.ndarray:
    """Multiply the density by 1 + 2·distance·sign(x₁): the same support, and a bounded ratio."""
    if distance > 0.5:
        raise ValueError("A tilt reaches a distance of 0.5 at most. Use the shift 'truncated'.")
    X[(X[:, 0] < 0) & (rng.random(len(X)) < 2 * distance)] *= -1
    return X


def truncated(
    X: np.ndarray, marginal: str, distance: float, rng: np.random.Generator
) -> np.ndarray:
    """Condition on x₁ lying above its ``distance`` quantile, which keeps a density log-concave."""
    quantile = look_up(FIRST_COORDINATE_QUANTILES, marginal, "marginal for truncation")
    return X[X[:, 0] >= quantile(distance)] if distance else X


SHIFTS: dict[str, Shift] = {
    "far": far,
    "cluster": cluster,
    "subcube": subcube,
    "tilted": tilted,
    "truncated": truncated,
}
# Pairs for which the distance would not be exact, or the rows would leave the cube.
UNSUPPORTED = {
    ("far", "cube"),
    ("cluster", "cube"),
    ("truncated", "cube"),
    ("subcube", "correlated"),
}


def sample_shifted(
    shift: str,
    marginal: str,
    distance: float,
    rows: int,
    dimension: int,
    rng: np.random.Generator,
    **params: float,
) -> np.ndarray:
    """Draw independent rows of a distribution at total variation ``distance`` from ``marginal``."""
    transform = look_up(SHIFTS, shift, "shift")
    check_parameters(transform, params, shift)
    if (shift, marginal) in UNSUPPORTED:
        usable = ", ".join(name for name in SHIFTS if (name, marginal) not in UNSUPPORTED)
        raise ValueError(f"The marginal {marginal!r} takes the shifts {usable}, not {shift!r}.")
    if not 0 <= distance < 1:
        raise ValueError(f"distance must lie in [0, 1), not {distance}.")
    batches: list[np.ndarray] = []
    while not batches or sum(map(len, batches)) < rows:
        batch = sample_marginal(marginal, rows, dimension, rng)
        batches.append(transform(batch, marginal, distance, rng, **params))
    return np.vstack(batches)[:rows]
