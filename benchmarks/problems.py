"""The benchmarks' inputs. Where there are bad rows, they are the first tenth."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import polysieve as ps
from polysieve.polynomials.basis import fit_basis

RESOURCES = Path(__file__).parents[1] / "resources"
COLUMNS = 11
WIDE_COLUMNS = 768

Poisoned = tuple[np.ndarray, np.ndarray, np.ndarray]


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


def poisoned(rows: int, dimension: int, distance: float = 8) -> Poisoned:
    """X, y and a reference. The bad rows are a mislabelled cluster, `distance` deviations out."""
    X, y = labelled(rows, dimension)
    X[: rows // 10] = 0.3 * X[: rows // 10] + distance / np.sqrt(dimension)
    y[: rows // 10] = -1
    return X, y, labelled(rows, dimension, seed=1)[0]


def trusted_labels(rows: int) -> np.ndarray:
    """For `poisoned`'s reference: 30 labels, and NaN for the others."""
    return np.where(np.arange(rows) < 30, labelled(rows, COLUMNS, seed=1)[1], np.nan)


def numeric_target(rows: int) -> Poisoned:
    X, _, X_ref = poisoned(rows, COLUMNS)
    y = X[:, 0] + X[:, 1] * X[:, 2] + np.random.default_rng(2).normal(0, 0.5, rows)
    y[: rows // 10] -= 15
    return X, y, X_ref


def wide(rows: int) -> Poisoned:
    return poisoned(rows, WIDE_COLUMNS, distance=WIDE_COLUMNS**0.5)


def hidden_direction(rows: int, reference_rows: int, dimension: int) -> tuple[np.ndarray, ...]:
    """X and a reference. The bad rows are a tight cluster of about the usual norm."""
    rng = np.random.default_rng(0)
    X, X_ref = np.split(rng.standard_normal((rows + reference_rows, dimension)), [rows])
    direction = rng.standard_normal(dimension)
    direction *= 1.1 * np.sqrt(dimension) / np.linalg.norm(direction)
    X[: rows // 10] = 0.1 * X[: rows // 10] + direction
    return X, X_ref


def scattered_clusters(rows: int, dimension: int) -> tuple[np.ndarray, np.ndarray]:
    """Laplace X and reference. The bad rows are ten clusters, from 3 to 12 deviations out."""
    rng = np.random.default_rng(0)
    X, X_ref = rng.laplace(0, np.sqrt(0.5), (2, rows, dimension))
    centres = rng.standard_normal((10, dimension))
    centres *= (np.linspace(3, 12, 10) / np.linalg.norm(centres, axis=1))[:, None]
    X[: rows // 10] = 0.1 * X[: rows // 10] + centres[np.arange(rows // 10) % 10]
    return X, X_ref


def public(name: str) -> tuple[np.ndarray, np.ndarray]:
    table = pd.read_csv(RESOURCES / f"{name}.csv.gz")
    y = 2.0 * table.pop("label").to_numpy() - 1
    return table.to_numpy(dtype=float), y


def features(sample: tuple[np.ndarray, np.ndarray], degree: int) -> tuple[np.ndarray, np.ndarray]:
    X, y = sample
    return np.ascontiguousarray(fit_basis(X, degree).features(X)), y


def write_files(folder: Path, tables: Poisoned, y_ref: np.ndarray | None = None) -> None:
    """train.csv and reference.csv, with five decimals. The label is `y`."""
    X, y, X_ref = tables
    for name, rows, labels in (("train", X, y), ("reference", X_ref, y_ref)):
        frame = pd.DataFrame(rows.round(5)).add_prefix("x")
        frame = frame if labels is None else frame.assign(y=labels.round(5))
        csv.write_csv(pa.Table.from_pandas(frame), folder / f"{name}.csv")


def kept_shares(keep: np.ndarray) -> dict[str, float]:
    return {"bad": keep[: len(keep) // 10].mean(), "clean": keep[len(keep) // 10 :].mean()}


def filter_facts(X: np.ndarray, X_ref: np.ndarray, run: Any) -> dict[str, Any]:
    """What a run of Algorithm 1 kept, and whether its certificate holds."""
    right = run.certified and ps.verify_certificate(run.certificate, X, X_ref, run.keep).valid
    return kept_shares(run.keep) | {"right": bool(right), "features": run.basis.size}
