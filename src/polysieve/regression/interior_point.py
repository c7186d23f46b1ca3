"""A primal-dual interior-point method for L1 regression on a well-conditioned matrix.

The dual is max y·u subject to Aᵀu = 0 and |u| ≤ 1. Row 0 of `slack` is 1 - u and row 1 is 1 + u;
the rows of `price` are their multipliers, whose difference is the residual.
"""

from dataclasses import dataclass

import numpy as np

from polysieve.polynomials.rows import Rows
from polysieve.regression.cholesky import Cholesky
from polysieve.regression.simplex import best_vertex

_SIGNS = np.array([[-1.0], [1.0]])
_MAX_ITERATIONS = 300
# Share of the starting gap down to which a single-precision Gram matrix gives a good step.
_ROUGH_PHASE = 1e-2
# A row is light if it adds to the Gram matrix less than this share of what the heaviest rows do.
_LIGHT = 0.03
# This many rows a column count as heavy in any case, since the heaviest may be dependent.
_LEAST_HEAVY = 1.3
# The simplex method is tried when at most this many further rows are heavy.
_FEW = 45
# Where many residuals are zero, so many rows a column may stay heavy to the end.
_MOST_HEAVY = 6
# With more columns it saves nothing, and it cannot use a second thread.
_SIMPLEX_COLUMNS = 600


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The duality gap allowed, and the size allowed for each entry of Aᵀu."""

    gap: float
    drift: np.ndarray


@dataclass(eq=False)
class Solution:
    """`drift` is Aᵀ @ dual."""

    coef: np.ndarray
    dual: np.ndarray
    drift: np.ndarray
    iterations: int
    converged: bool


def interior_point(
    rows: Rows, guide: Rows, y: np.ndarray, barrier: np.ndarray, accuracy: Accuracy, patience: int
) -> Solution:
    """Start from zero coefficients, with `barrier` the change expected in each residual.

    `guide` is `rows` in any precision. The run is abandoned after `patience` very short steps.
    """
    point = _Point(rows, guide, y, barrier)
    # With more columns, the simplex method needs a closer start to be the quicker one.
    violation, stuck, next_try = np.inf, 0, point.gap / max(3, (rows.size / 35) ** 2)
    tries = 3 if rows.size <= _SIMPLEX_COLUMNS else 0
    while True:
        if point.gap <= accuracy.gap:
            # When many residuals are zero, the gap closes before the dual is feasible.
            drift = rows.moments(point.dual)
            before, violation = violation, (np.abs(drift) / accuracy.drift).max()
            stuck = stuck + 1 if violation > 0.9 * before else 0
            if violation <= 1 or stuck == 2:
                return Solution(point.coef, point.dual, drift, point.steps, violation <= 100)
        if not patience or point.steps == _MAX_ITERATIONS:
            return Solution(point.coef, point.dual, rows.moments(point.dual), point.steps, False)
        few = _LEAST_HEAVY * rows.size + _FEW
        few = few if point.skips_light else max(few, _MOST_HEAVY * rows.size)
        if tries and point.gap < next_try and point.heavy <= few:
            if solution := _by_simplex(point, y, accuracy):
                return solution
            tries, next_try = tries - 1, point.gap / 8
        patience -= point.advance(accuracy.gap / 100) < 0.1


def _by_simplex(point: "_Point", y: np.ndarray, accuracy: Accuracy) -> Solution | None:
    rows, count = point.rows, min(int(1.7 * point.heavy), len(y))
    near = point.mass.argpartition(-count)[-count:]
    vertex = best_vertex(rows, point.price[0] - point.price[1], point.dual, point.weight, near)
    if vertex is None:
        return None
    coef, dual = point.coef + vertex[0], vertex[1]
    residual, drift = y - rows.values(coef), rows.moments(dual)
    gap = np.abs(residual).sum() - residual @ dual
    is_optimal = gap <= accuracy.gap and (np.abs(drift) <= accuracy.drift).all()
    return Solution(coef, dual, drift, point.steps, True) if is_optimal else None


class _Point:
    """An iterate. `weight` is each row's factor in the Gram matrix, and `mass` what it adds.

    While `skips_light`, only the `heavy` rows enter that matrix. The other residuals are far from
    zero, so their duals need not respond to the coefficients. A step still keeps both problems'
    equations, and only centres those rows less well.
    """

    def __init__(self, rows: Rows, guide: Rows, y: np.ndarray, barrier: np.ndarray) -> None:
        self.rows, self._guide, self._squares = rows, guide, np.square(barrier)
        # The smaller price, (hypot - |y| + barrier) / 2, is written so that it does not cancel.
        excess = self._squares / (np.sqrt(self._squares + np.square(y)) + np.abs(y))
        self.price = np.maximum(-_SIGNS * y, 0) + (barrier + excess) / 2
        self.slack = barrier / self.price
        self.coef, self.steps, self.skips_light = np.zeros(rows.size), 0, True
        self._least_mass = 0.0
        # Rows of more leverage keep a larger part of the gap.
        self._parts = np.sqrt(barrier)
        self._parts /= 2 * self._parts.sum()
        self._measure()
        self._first_gap = self.gap

    def advance(self, least_gap: float) -> float:
        """A step of Mehrotra's method. Returns its length for the dual."""
        slack, price, gap = self.slack, self.price, self.gap
        self._factorise()
        # The predictor aims at a zero gap; how far it gets sets the corrector's target.
        _, d_slack, d_price = self._direction(-price)
        dual_step, primal_step = _length(slack, d_slack, 1), _length(price, d_price, 1)
        if self._is_blocked(primal_step < 0.02):
            return self.advance(least_gap)
        reached = float(np.vdot(slack + dual_step * d_slack, price + primal_step * d_price)) / gap
        # The second-order term misleads when little of the predicted step can be taken.
        target = d_slack * d_price
        target *= -min(1, 3 * (dual_step * primal_step) ** 0.5)
        target += max(reached**3 * gap, least_gap) * self._parts
        d_coef, d_slack, d_price = self._direction(target / slack - price)

        reach = 1 - min(0.01, max(reached, 1e-4))
        dual_step, primal_step = _length(slack, d_slack, reach), _length(price, d_price, reach)
        slack += dual_step * d_slack
        price += primal_step * d_price
        self.coef += primal_step * d_coef
        self.steps += 1
        self._is_blocked(primal_step < 0.2)
        self._measure()
        return dual_step

    def _is_blocked(self, step_is_short: bool) -> bool:
        """Whether a light row may have cut the step short. From then on, all rows count."""
        if blocked := step_is_short and self._least_mass > 0:
            self.skips_light, self._least_mass = False, 0
        return blocked

    def _measure(self) -> None:
        self.dual, self.gap = self.slack[1] - 1, float(np.vdot(self.slack, self.price))
        upper, lower = self._shares = self.price / self.slack
        self.weight = np.reciprocal(upper + lower)
        upper *= -self.weight
        lower *= self.weight
        self.mass = self.weight * self._squares
        ranked, size = np.sort(self.mass), min(self.rows.size, self.rows.rows)
        spared = min(int(_LEAST_HEAVY * size) + 1, len(ranked))
        self._least_mass = min(_LIGHT * ranked[-size], ranked[-spared])
        self.heavy = len(ranked) - int(ranked.searchsorted(self._least_mass))
        if not self.skips_light or self.heavy > 0.65 * len(ranked):
            self._least_mass = 0

    def _factorise(self) -> None:
        counts = self.mass >= self._least_mass
        index, self._response = counts.nonzero()[0], self.weight * counts
        self._factor = Cholesky(self._guide.gram_of(index, self.weight[index]))
        if self._guide is not self.rows and (
            self.gap < _ROUGH_PHASE * self._first_gap or self._factor.least_pivot() < 1e-3
        ):
            self._guide = self.rows

    def _direction(self, aim: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Changes in the coefficients, slacks and prices that also restore Aᵀu = 0.

        `aim` is the change that each price should make if its slack stays.
        """
        pull, d_slack = aim[1] - aim[0], np.empty_like(aim)
        d_dual = np.multiply(self.weight, pull, out=d_slack[1])
        d_coef = self._factor.solve(self.rows.moments(d_dual + self.dual))
        change = self.rows.values(d_coef)
        d_dual -= self._response * change
        np.negative(d_dual, out=d_slack[0])
        return d_coef, d_slack, aim + self._shares * (change - pull)


def _length(position: np.ndarray, direction: np.ndarray, reach: float) -> float:
    """The step, at most 1, that goes the share `reach` of the way to the nearest zero."""
    rate = direction / position
    return reach / max(reach, -rate.item(rate.argmin()))
