"""L1 regression through a small exact problem, in the manner of Portnoy and Koenker.

Rows outside the working set keep the duals of a smoothed fit and are summed into one row. Any
such problem bounds the full one from below, so equal objectives prove the answer optimal.
"""

from dataclasses import replace

import numpy as np

from polysieve.polynomials.rows import STORED_ENTRIES, StoredRows
from polysieve.regression.conditioning import Conditioned, single_precision
from polysieve.regression.interior_point import Accuracy, Solution, interior_point
from polysieve.regression.smoothing import SmoothFit, smooth_fits

# Rows times iterations, in passes over the data, after which the full problem is the better bet.
_BUDGET = 10


def solve(matrix: Conditioned, y: np.ndarray, tolerance: float, noise: float) -> Solution:
    """Minimise Σ|y - A @ coef| to a gap of `tolerance` times the objective, plus `noise`."""
    rows, size = matrix.rows.rows, matrix.rows.size
    # Rows of unequal leverage pin the fit down less evenly, so more of them stay in doubt.
    spread = 1 + 0.7 * min(matrix.norms.std(), 1)
    zone_size = int(spread * max(2.5 * size, np.sqrt(rows * size) / 2, 100))
    drift = tolerance * np.sqrt(np.diag(matrix.gram) * rows) / size
    most_rows = max(STORED_ENTRIES // size, 2 * zone_size)
    iterations, budget = 0, _BUDGET * rows
    # The generator only picks rows to look at, and is fixed so that results repeat.
    rng = np.random.default_rng(0)
    fits = smooth_fits(matrix, y, zone_size, rng) if rows > 3 * zone_size else ()
    for fit in fits:
        allowed_gap = tolerance * np.abs(fit.residual).sum() + noise
        active = _least_settled(fit, 2 * zone_size, rng)
        while budget > 0 and (room := int(active.sum())) <= most_rows:
            solution, excess = _solve_on(matrix, y, fit, active, Accuracy(allowed_gap / 2, drift))
            iterations += solution.iterations
            budget -= solution.iterations * room
            if solution.converged and excess.sum() <= allowed_gap / 2:
                return replace(solution, iterations=iterations)
            unsettled = np.flatnonzero(excess > allowed_gap / (2 * rows))
            # Many unsettled rows, even after growing, call for a narrower fit instead.
            if not len(unsettled) or len(unsettled) > room > 6 * zone_size:
                break
            active[unsettled[np.argsort(-excess[unsettled])[:room]]] = True
            if not solution.converged:
                active |= _least_settled(fit, min(2 * room, rows - 1), rng)
        if budget <= 0:
            break

    barrier = matrix.norms.astype(float) * np.abs(y).mean()
    accuracy = Accuracy(tolerance * np.abs(y).sum() / 10 + noise, drift)
    solution = interior_point(
        matrix.rows.for_many_grams(), matrix.guide, y, barrier, accuracy, patience=100
    )
    return replace(solution, iterations=iterations + solution.iterations)


def _least_settled(fit: SmoothFit, count: int, rng: np.random.Generator) -> np.ndarray:
    """The rows nearest to a zero residual; if the zone alone has more, a sample by size."""
    distance = np.abs(fit.residual) / fit.width
    zone = np.flatnonzero(distance < 1.1)
    distance[zone] = -fit.width[zone] / (1 - rng.random(len(zone)))
    active = np.zeros(len(distance), dtype=bool)
    active[np.argpartition(distance, count)[:count]] = True
    return active


def _solve_on(
    matrix: Conditioned, y: np.ndarray, fit: SmoothFit, active: np.ndarray, accuracy: Accuracy
) -> tuple[Solution, np.ndarray]:
    """The reduced problem's solution, and by how much it understates each other row's loss."""
    index, frozen = np.flatnonzero(active), np.where(active, 0, fit.dual)
    rows = StoredRows(np.vstack([matrix.rows.take(index), matrix.rows.moments(frozen)]))
    target = np.append(y[index], frozen @ y) - rows.values(fit.coef)
    barrier = 0.3 * np.append(fit.width[index], fit.width.mean())
    reduced = interior_point(rows, single_precision(rows), target, barrier, accuracy, patience=4)

    coef = fit.coef + reduced.coef
    residual = y - matrix.rows.values(coef)
    excess = np.abs(residual) - frozen * residual
    excess[index] = 0
    dual = frozen * reduced.dual[-1]
    dual[index] = reduced.dual[:-1]
    return replace(reduced, coef=coef, dual=dual), excess
