"""Weighted least absolute deviations, with a duality gap."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from polysieve.polynomials.rows import STORED_ENTRIES, MappedRows, Rows, ScaledRows, StoredRows
from polysieve.polynomials.samples import as_sample, as_vector, as_weight
from polysieve.polynomials.whitening import whiten
from polysieve.regression.interior_point import cholesky_solve, interior_point, ridged_cholesky
from polysieve.regression.smoothing import smooth_fit


@dataclass(frozen=True, eq=False)
class L1Fit:
    """`objective` is Σ weight·|y - A @ coef|, and exceeds the minimum by at most `gap`."""

    coef: np.ndarray
    objective: float
    gap: float
    iterations: int


def l1_regression(
    A: ArrayLike | Rows,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    tolerance: float = 1e-9,
) -> L1Fit:
    """Minimise Σ weight·|y - A @ coef|. A may be rank deficient; no intercept is added."""
    rows = A if isinstance(A, Rows) else StoredRows(as_sample(A, "A"))
    y, weight = as_vector(y, "y", rows.rows), as_weight(sample_weight, rows.rows)
    if (weight != 1).any():
        rows, y = ScaledRows(rows, weight), y * weight
    working, guide, transform = rows, _single_precision(rows), None
    with np.errstate(all="ignore"):
        gram = guide.gram()
    if not _well_conditioned(gram):
        transform = whiten(rows).transform
        working = MappedRows(rows, transform)
        guide, gram = _single_precision(working), np.eye(working.size) * rows.rows
    lower = ridged_cholesky(gram.copy(), 1e-14)
    coef = cholesky_solve(lower, working.moments(y))
    residual = y - working.values(coef)
    unit = np.abs(residual).mean() or 1.0
    residual /= unit
    n, p = working.rows, working.size
    zone = int(max(2.5 * p, 0.25 * np.sqrt(n * p), 100))
    rng = np.random.default_rng(0)
    iterations = 0
    if n < 4 * zone:
        step, dual, iterations = interior_point(
            working.take(slice(None)), residual, 1.0, tolerance * n / 10
        )
        coef += unit * step
    else:
        smooth = smooth_fit(guide, gram, residual, zone, rng)
        coef += unit * smooth.coef
        residual -= working.values(smooth.coef)
        frozen = np.clip(smooth.position, -1, 1).astype(float)
        priority = np.maximum(np.abs(smooth.position), 1) - 0.5 * rng.random(n) * (
            np.abs(frozen) < 1
        )
        size = 2 * zone
        active = np.zeros(n, bool)
        active[np.argpartition(priority, size)[:size]] = True
        while True:
            index = np.flatnonzero(active)
            frozen[index] = 0
            matrix = np.vstack([working.take(index), working.moments(frozen)])
            target = np.append(residual[index], frozen @ residual)
            allowed = tolerance * np.abs(residual).sum()
            step, reduced, used = interior_point(
                matrix, target, 0.3 * smooth.width[index].mean(), allowed / 2
            )
            iterations += used
            dual = frozen * reduced[-1]
            dual[index] = reduced[:-1]
            trial = residual - working.values(step)
            excess = np.abs(trial) - frozen * trial
            excess[index] = 0
            if excess.sum() <= allowed:
                break
            worst = np.argsort(-excess)[: len(index)]
            active[worst[excess[worst] > 0]] = True
        coef += unit * step
    if transform is not None:
        coef = transform @ coef
    residual = y - rows.values(coef)
    objective = float(np.abs(residual).sum())
    return L1Fit(coef, objective, max(objective - float(residual @ dual), 0), iterations)


def _single_precision(rows: Rows) -> Rows:
    if rows.rows * rows.size > 4 * STORED_ENTRIES:
        return rows
    matrix = np.empty((rows.rows, rows.size), np.float32)
    with np.errstate(over="ignore"):
        for part, block in rows.blocks():
            matrix[part] = block
    return StoredRows(matrix)


def _well_conditioned(gram: np.ndarray) -> bool:
    norm = np.sqrt(np.diag(gram))
    if not ((norm > 1e-6) & (norm < 1e10)).all():
        return False
    unit = gram / norm / norm[:, None]
    try:
        lower = np.linalg.cholesky(unit)
    except np.linalg.LinAlgError:
        return False
    return lapack.dpocon(lower.T, 1.0)[0] > 1e-4
