"""Checks on the arrays and settings that the solvers are handed."""

import numpy as np
from numpy.typing import ArrayLike


def as_sample(values: ArrayLike, name: str) -> np.ndarray:
    """A finite, non-empty float matrix."""
    sample = _finite(values, name)
    if sample.ndim != 2 or not sample.size:
        raise ValueError(f"{name} must be a non-empty matrix of rows, not of shape {sample.shape}")
    return sample


def as_vector(values: ArrayLike, name: str, rows: int) -> np.ndarray:
    """One finite float a row."""
    vector = _finite(values, name)
    if vector.shape != (rows,):
        raise ValueError(f"{name} must hold one value for each of {rows} rows, not {vector.shape}")
    return vector


def as_weight(values: ArrayLike | None, rows: int) -> np.ndarray:
    """Non-negative row weights, all 1 by default."""
    if values is None:
        return np.ones(rows)
    weight = as_vector(values, "sample_weight", rows)
    if (weight < 0).any() or not weight.any():
        raise ValueError("sample_weight must be non-negative, and not all zero")
    return weight


def check_fraction(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value}")


def _finite(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a dense array of numbers: {error}") from error
    # The sum is the quicker test, but can overflow.
    if not np.isfinite(np.einsum("i->", array.ravel("K"))) and not np.isfinite(array).all():
        row = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0, 0]
        raise ValueError(f"{name} has a missing or infinite value in row {row}")
    return array
