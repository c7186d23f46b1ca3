"""Weighted least absolute deviations, with a duality gap."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from polysieve.polynomials.rows import Rows, ScaledRows, StoredRows
from polysieve.polynomials.samples import as_sample, as_vector, as_weight, check_fraction
from polysieve.polynomials.threads import block_threads
from polysieve.regression.conditioning import Conditioned
from polysieve.regression.working_set import solve

_ROUNDING = 1e-14
_FAR = 1e3


@dataclass(frozen=True, eq=False)
class L1Fit:
    """`objective` is Σ weight·|y - A @ coef|, and exceeds the minimum by at most `gap`.

    `dual` proves it: |dual| ≤ 1, and weight·dual is orthogonal to the columns of A.
    """

    coef: np.ndarray
    objective: float
    gap: float
    iterations: int
    dual: np.ndarray


def l1_regression(
    A: ArrayLike | Rows,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    tolerance: float = 1e-9,
) -> L1Fit:
    """Minimise Σ weight·|y - A @ coef| to a gap of about `tolerance` times the objective.

    A may be rank deficient, and no intercept is added. A run that falls short warns.
    """
    rows = A if isinstance(A, Rows) else StoredRows(as_sample(A, "A"))
    y, weight = as_vector(y, "y", rows.rows), as_weight(sample_weight, rows.rows)
    check_fraction("tolerance", tolerance)
    if (weight != 1).any():
        rows, y = ScaledRows(rows, weight), y * weight
    if not (y.any() and rows.size):
        return L1Fit(np.zeros(rows.size), float(np.abs(y).sum()), 0.0, 0, np.sign(y))
    with block_threads(rows.rows * rows.size):
        fit = _fit_any_targets(rows, y, tolerance)
    if not fit.gap <= max(1e-6, 10 * tolerance) * fit.objective + 1e3 * _ROUNDING * np.abs(y).sum():
        message = (
            f"L1 regression stopped at a gap of {fit.gap:.3g} on an objective of "
            f"{fit.objective:.6g}: A is too ill-conditioned"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return fit


def _fit_any_targets(rows: Rows, y: np.ndarray, tolerance: float) -> L1Fit:
    matrix, size = Conditioned(rows), np.abs(y)
    # Only the side of a far target matters. Pulling it in keeps it from using up the tolerance.
    cap, iterations = _FAR * np.median(size[size > 0]), 0
    while True:
        near = np.clip(y, -cap, cap)
        coef, dual, used = _fit(matrix, near, tolerance)
        fitted, iterations = rows.values(coef), iterations + used
        reached = (size > cap) & (fitted * np.sign(y) > 0.99 * cap)
        if not reached.any():
            break
        cap = max(_FAR * cap, size[reached].min())

    residual = y - fitted
    objective = float(np.abs(residual).sum())
    gap = max(objective - float(residual @ dual), 0.0)
    return L1Fit(coef, objective, gap, iterations, dual)


def _fit(
    matrix: Conditioned, y: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray, int]:
    """Coefficients, a feasible dual and the iteration count."""
    size = np.abs(y).mean()
    coef = size * matrix.solve_gram(matrix.guide.moments(y / size))
    residual = y - matrix.rows.values(coef)
    if np.abs(residual).mean() < 0.05 * size:  # Much of so small a residual may be rounding.
        coef += matrix.solve_gram(matrix.rows.moments(residual))
        residual = y - matrix.rows.values(coef)
    unit, noise = np.abs(residual).mean(), _ROUNDING * size * len(y)
    if not matrix.rows.size:  # A is zero, so every dual is feasible.
        return matrix.original_coef(coef), np.sign(y), 0
    if unit * len(y) <= noise:  # The fit is exact already.
        return matrix.original_coef(coef), np.zeros(len(y)), 0
    solution = solve(matrix, residual / unit, tolerance, noise / unit)
    # The gap is a proof only for a dual that is feasible, whatever the solver achieved.
    dual = solution.dual - matrix.guide.values(matrix.solve_gram(solution.drift))
    dual /= max(1, np.abs(dual).max())
    return matrix.original_coef(coef + unit * solution.coef), dual, solution.iterations
