"""L1 regression through a small exact problem, in the manner of Portnoy and Koenker.

Rows outside the working set keep the duals of a smoothed fit and are summed into one row. Any
such problem bounds the full one from below, so equal objectives prove the answer optimal.
"""

import numpy as np

from polysieve.polynomials.rows import STORED_ENTRIES
from polysieve.regression.conditioning import Conditioned, single_precision
from polysieve.regression.interior_point import Accuracy, Solution, interior_point
from polysieve.regression.smoothing import SmoothFit

# Rows times iterations, in passes over the data, after which the full problem is the better bet.
_BUDGET = 15
# The first working set, in units of the smoothed fit's zone.
_ZONES = 1.6


def solve(
    matrix: Conditioned,
    y: np.ndarray,
    start: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
    noise: float,
) -> tuple[Solution, np.ndarray]:
    """Minimise Σ|y - A @ coef| to a gap of `tolerance` times the objective, plus `noise`.

    `residual` is roughly that of the coefficients `start`. A @ coef is returned too.
    """
    rows, size = matrix.rows.rows, matrix.rows.size
    # The sampled rows alone will absorb what drift is left.
    drift = tolerance * matrix.sampled_share * np.sqrt(matrix.gram.diagonal() * rows) / size
    fit, iterations, budget = SmoothFit(matrix, y, start, residual), 0, _BUDGET * rows
    for goal in fit.narrowed() if rows > 3 * fit.goal else ():
        allowed_gap = tolerance * float(fit.size @ fit.norms) + noise
        active, most_rows = _least_settled(fit, _ZONES * goal), max(STORED_ENTRIES / size, 2 * goal)
        while budget > 0 and (room := int(np.count_nonzero(active))) <= most_rows:
            solution, fitted, excess = _solve_on(fit, active, Accuracy(allowed_gap / 2, drift))
            budget -= solution.iterations * room
            solution.iterations = iterations = iterations + solution.iterations
            if solution.converged and excess.sum() <= allowed_gap / 2:
                return solution, fitted
            unsettled = np.flatnonzero(excess > allowed_gap / (2 * rows))
            # Many unsettled rows, even after growing, call for a narrower fit instead.
            if (solution.converged and not len(unsettled)) or len(unsettled) > room > 4 * goal:
                break
            active[unsettled[np.argsort(-excess[unsettled])[:room]]] = True
            if not solution.converged:
                active |= _least_settled(fit, 2 * room)
        if budget <= 0:
            break

    target = y - matrix.rows.values(start)
    objective = np.abs(target).sum()
    barrier = matrix.norms.astype(float) * objective / rows
    accuracy = Accuracy(tolerance * objective / 10 + noise, drift)
    solution = interior_point(
        matrix.rows.for_many_grams(), matrix.guide, target, barrier, accuracy, patience=100
    )
    solution.coef += start
    solution.iterations += iterations
    return solution, matrix.rows.values(solution.coef)


def _least_settled(fit: SmoothFit, wanted: float) -> np.ndarray:
    """The rows nearest to a zero residual; if the zone alone has more, a sample by size."""
    distance, zone = fit.size, fit.size < 1.1 * fit.width
    count = min(int(wanted), len(distance) - 1)
    if np.count_nonzero(zone) > count:
        distance = np.where(zone, fit.matrix.tickets / fit.norms, np.inf)
    active = np.zeros(len(distance), dtype=bool)
    active[distance.argpartition(count)[:count]] = True
    return active


def _solve_on(
    fit: SmoothFit, active: np.ndarray, accuracy: Accuracy
) -> tuple[Solution, np.ndarray, np.ndarray]:
    """The reduced problem's solution, A @ coef, and how far it understates each row's loss."""
    every_row, y, index = fit.matrix.rows, fit.y, active.nonzero()[0]
    dual = fit.slopes().astype(float, copy=False)
    dual[index] = 0
    # The last place is for the sum of the other rows.
    places = np.append(index, 0)
    rows, target, norms = every_row.gathered(places), y[places], fit.norms[places]
    rows.matrix[-1], target[-1], norms[-1] = every_row.moments(dual), dual @ y, 1
    target -= rows.values(fit.coef)
    barrier = 0.3 * fit.width * norms.astype(float)
    solution = interior_point(rows, single_precision(rows), target, barrier, accuracy, patience=4)

    solution.coef += fit.coef
    fitted = every_row.values(solution.coef)
    residual = y - fitted
    excess = np.abs(residual)
    excess -= np.multiply(dual, residual, out=residual)
    excess[index] = 0
    dual *= solution.dual[-1]
    dual[index], solution.dual = solution.dual[:-1], dual
    return solution, fitted, excess
