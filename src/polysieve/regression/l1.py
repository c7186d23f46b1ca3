"""Weighted least absolute deviations, with a duality gap."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from polysieve.polynomials.rows import Rows, ScaledRows, StoredRows
from polysieve.polynomials.samples import as_sample, as_vector, as_weight, check_fraction
from polysieve.polynomials.threads import block_threads
from polysieve.regression.conditioning import Conditioned
from polysieve.regression.interior_point import Solution
from polysieve.regression.repeats import distinct_rows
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
    at_zero = float((np.abs(y) * weight).sum())
    if not (at_zero and rows.size):
        return L1Fit(np.zeros(rows.size), at_zero, 0.0, 0, np.sign(y))
    with block_threads(rows.rows * rows.size):
        if distinct := distinct_rows(rows, y):
            positions, place = distinct
            rows, y = rows.gathered(positions), y[positions]
            weight = np.bincount(place, weight)
        if (weight != 1).any():
            rows, y = ScaledRows(rows, weight), y * weight
        fit = _fit_any_targets(rows, y, tolerance)
    if not fit.gap <= max(1e-6, 10 * tolerance) * fit.objective + 1e3 * _ROUNDING * at_zero:
        message = (
            f"L1 regression stopped at a gap of {fit.gap:.3g} on an objective of "
            f"{fit.objective:.6g}: A is too ill-conditioned"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return replace(fit, dual=fit.dual[place]) if distinct else fit


def _fit_any_targets(rows: Rows, y: np.ndarray, tolerance: float) -> L1Fit:
    matrix, size = Conditioned(rows), np.abs(y)
    # Only the side of a far target matters. Pulling it in keeps it from using up the tolerance.
    cap, iterations = size.max(), 0
    if 2 * np.count_nonzero(size > cap / _FAR) <= np.count_nonzero(size > 0):
        cap = _FAR * np.median(size[size > 0])
    while True:
        # Division by a power of two is exact.
        unit = 2.0 ** (np.frexp(cap)[1] - 1)
        solution, fitted = _fit(matrix, y.clip(-cap, cap) / unit, tolerance)
        coef = matrix.original_coef(unit * solution.coef)
        fitted = unit * fitted if matrix.transform is None else rows.values(coef)
        iterations += solution.iterations
        far = (size > cap).nonzero()[0]
        reached = far[fitted[far] * np.sign(y[far]) > 0.99 * cap]
        if not len(reached):
            break
        cap = min(max(_FAR * cap, size[reached].min()), size.max())

    # The gap is a proof only for a dual that is feasible, whatever the solver achieved.
    dual, residual = matrix.feasible(solution.dual, solution.drift, tolerance), y - fitted
    objective = float(np.abs(residual).sum())
    gap = max(objective - float(residual @ dual), 0.0)
    return L1Fit(coef, objective, gap, iterations, dual)


def _fit(matrix: Conditioned, y: np.ndarray, tolerance: float) -> tuple[Solution, np.ndarray]:
    """For targets of at most 2. The fitted values are returned too."""
    no_drift, at_zero = np.zeros(matrix.rows.size), np.abs(y).sum()
    if not matrix.rows.size:  # A is zero, so every dual is feasible.
        return Solution(no_drift, np.sign(y), no_drift, 0, True), np.zeros(len(y))
    coef, noise = matrix.least_squares(y), _ROUNDING * at_zero
    residual = y - matrix.guide.values(coef)
    if np.abs(residual).sum() < 0.05 * at_zero:  # Much of so small a residual may be rounding.
        residual = y - matrix.rows.values(coef)
        for _ in range(2):  # The Gram matrix is rough, so one round may not be enough.
            coef += matrix.least_squares(residual, precise=True)
            residual = y - (fitted := matrix.rows.values(coef))
            if (left := np.abs(residual).sum()) <= noise:
                return Solution(coef, np.zeros(len(y)), no_drift, 0, True), fitted
            if left > 1e-6 * at_zero:
                break
    return solve(matrix, y, coef, residual, tolerance, noise)
