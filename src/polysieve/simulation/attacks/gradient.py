"""Bilevel poisoning: move the poison uphill on the clean loss of a model trained with it.

The model is the adversary's own, a quadratic ridge regression, whose solution and hypergradient
are closed-form.
"""

import numpy as np
from scipy.special import expit

from polysieve.simulation.attacks.view import Poison, View

RIDGE = 1e-3
SHARPNESS = 4
# Products are taken among this many columns only, which bounds the cost on wide tables.
QUADRATIC_COLUMNS = 12


class RidgeVictim:
    """The smoothed clean error of a ridge fit, as a function of the poison's position."""

    def __init__(self, Z: np.ndarray, y: np.ndarray) -> None:
        relevance = np.abs((y - y.mean()) @ Z) + np.abs((y - y.mean()) @ Z**2)
        chosen = np.argsort(-relevance)[:QUADRATIC_COLUMNS]
        self.left, self.right = (chosen[side] for side in np.triu_indices(len(chosen)))
        self.y = y
        self.clean = self.features(Z)
        self.gram = self.clean.T @ self.clean / len(y) + RIDGE * np.eye(self.clean.shape[1])
        self.target = y @ self.clean / len(y)

    def features(self, Z: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(Z)), Z, Z[:, self.left] * Z[:, self.right]])

    def slope(self, coef: np.ndarray, Z: np.ndarray) -> np.ndarray:
        """The gradient of the polynomial with these coefficients at each row."""
        dimension = Z.shape[1]
        form = np.zeros((dimension, dimension))
        form[self.left, self.right] = coef[1 + dimension :]
        return coef[1 : 1 + dimension] + Z @ (form + form.T)

    def damage(self, Z: np.ndarray, labels: np.ndarray, weight: float) -> tuple[float, np.ndarray]:
        """The error and its gradient in Z, when each row weighs ``weight`` clean samples."""
        poison = self.features(Z)
        gram = self.gram + weight * poison.T @ poison
        coef = np.linalg.solve(gram, self.target + weight * labels @ poison)
        wrong = expit(-SHARPNESS * self.y * (self.clean @ coef))
        pull = -SHARPNESS * (self.y * wrong * (1 - wrong)) @ self.clean / len(self.y)
        adjoint = np.linalg.solve(gram, pull)
        gradient = (labels - poison @ coef)[:, None] * self.slope(adjoint, Z)
        gradient -= (poison @ adjoint)[:, None] * self.slope(coef, Z)
        return float(wrong.mean()), weight * gradient


def gradient(
    view: View, sites: int = 30, limit: float = 2.5, spread: float = 0.2, steps: int = 60
) -> Poison:
    """Clumps at ``sites`` optimised points, within ``limit`` standard deviations per column."""
    victim = RidgeVictim(view.scores, view.y)
    starts = view.rng.integers(len(view.y), size=min(sites, view.count))
    Z, labels = view.scores[starts], -view.y[starts]
    weight = view.count / len(view.y) / len(starts)
    low = np.maximum(view.scores.min(axis=0), -limit)
    high = np.minimum(view.scores.max(axis=0), limit)
    for step in np.linspace(0.5, 0.02, steps):
        uphill = victim.damage(Z, labels, weight)[1]
        length = np.linalg.norm(uphill, axis=1, keepdims=True)
        Z = np.clip(Z + step * uphill / np.maximum(length, 1e-300), low, high)
    site = np.arange(view.count) % len(starts)
    noise = spread * view.rng.standard_normal((view.count, Z.shape[1]))
    return Poison(view.latent.decode(Z[site] + noise), labels[site])
