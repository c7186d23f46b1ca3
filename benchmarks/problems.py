"""The benchmarks' inputs."""

from pathlib import Path

import numpy as np
import pandas as pd

from polysieve.polynomials.basis import fit_basis
from polysieve.simulation.datasets import DATASETS

RESOURCES = Path(__file__).parents[1] / "resources"


def labelled(rows: int, dimension: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Gaussian rows under a quadratic threshold function, with 10% of the labels flipped."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((rows, dimension))
    positive = X[:, 0] + X[:, 1] * X[:, 2] > 0
    return X, np.where(positive ^ (rng.random(rows) < 0.1), 1.0, -1.0)


def majority(rows: int, dimension: int) -> tuple[np.ndarray, np.ndarray]:
    """The majority of 7 coordinates of the cube, which leaves most residuals at exactly zero."""
    X = np.random.default_rng(0).choice([-1.0, 1.0], (rows, dimension))
    return X, np.sign(X[:, :7].sum(axis=1))


def poisoned(rows: int, dimension: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, y and a reference. The first tenth of X is a mislabelled cluster 8 deviations out."""
    X, y = labelled(rows, dimension)
    X[: rows // 10] = 0.3 * X[: rows // 10] + 8 / np.sqrt(dimension)
    y[: rows // 10] = -1
    return X, y, labelled(rows, dimension, seed=1)[0]


def public(name: str) -> tuple[np.ndarray, np.ndarray]:
    table = pd.read_csv(RESOURCES / DATASETS[name])
    y = 2.0 * table.pop("label").to_numpy() - 1
    return table.to_numpy(dtype=float), y


def features(sample: tuple[np.ndarray, np.ndarray], degree: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = sample
    return np.ascontiguousarray(fit_basis(X, degree).features(X)), y
