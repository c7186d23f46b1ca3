"""A primal-dual interior-point method for L1 regression on a well-conditioned matrix.

The dual is max y·u subject to Aᵀu = 0 and |u| ≤ 1. Row 0 of `slack` is 1 - u and row 1 is 1 + u;
the rows of `price` are their multipliers, whose difference is the residual.
"""

from dataclasses import dataclass

import numpy as np

from polysieve.polynomials.rows import Rows
from polysieve.regression.cholesky import Cholesky

_SIGNS = np.array([[-1.0], [1.0]])
_MAX_ITERATIONS = 300
# Share of the starting gap down to which a single-precision Gram matrix gives a good step.
_ROUGH_PHASE = 1e-2


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The duality gap allowed, and the size allowed for each entry of Aᵀu."""

    gap: float
    drift: np.ndarray


@dataclass(frozen=True, eq=False)
class Solution:
    coef: np.ndarray
    dual: np.ndarray
    iterations: int
    converged: bool


def interior_point(
    rows: Rows, guide: Rows, y: np.ndarray, barrier: np.ndarray, accuracy: Accuracy, patience: int
) -> Solution:
    """Start from zero coefficients, with `barrier` the change expected in each residual.

    `guide` is `rows` in any precision. The run is abandoned after `patience` very short steps.
    """
    # The smaller price, (hypot - |y| + barrier) / 2, is written so that it does not cancel.
    price = np.maximum(-_SIGNS * y, 0) + barrier / 2
    price += barrier**2 / (2 * (np.hypot(barrier, y) + np.abs(y)))
    slack = barrier / price
    coef, first_gap = np.zeros(rows.size), np.vdot(slack, price)
    iterations, drift = 0, np.inf
    while True:
        dual, gap = (slack[1] - slack[0]) / 2, np.vdot(slack, price)
        if gap <= accuracy.gap:
            # When many residuals are zero, the gap closes before the dual is feasible.
            before, drift = drift, np.max(np.abs(rows.moments(dual)) / accuracy.drift)
            if drift <= 1 or drift > 0.9 * before:
                return Solution(coef, dual, iterations, drift <= 100)
        if not patience or iterations == _MAX_ITERATIONS:
            return Solution(coef, dual, iterations, False)
        iterations += 1
        stiffness = price / slack
        system = _NewtonSystem(rows, guide, stiffness, dual)
        if gap < _ROUGH_PHASE * first_gap or system.factor.least_pivot < 1e-3:
            guide = rows
        residual = price[0] - price[1]

        # Mehrotra's predictor aims at a zero gap; how far it gets sets the corrector's target.
        _, d_slack = system.solve(residual)
        d_price = -price - stiffness * d_slack
        dual_step, primal_step = _step(slack, d_slack, 1), _step(price, d_price, 1)
        reached = np.vdot(slack + dual_step * d_slack, price + primal_step * d_price)
        # The second-order term misleads when little of the predicted step can be taken.
        trust = min(1, 3 * np.sqrt(dual_step * primal_step))
        aim = max((reached / gap) ** 3 * gap, accuracy.gap / 100)
        target = (aim / slack.size - trust * d_slack * d_price) / slack
        d_coef, d_slack = system.solve(residual - target[0] + target[1])
        d_price = target - price - stiffness * d_slack

        reach = 1 - min(0.01, max(reached / gap, 1e-4))
        dual_step, primal_step = _step(slack, d_slack, reach), _step(price, d_price, reach)
        slack += dual_step * d_slack
        price += primal_step * d_price
        coef += primal_step * d_coef
        patience -= dual_step < 0.1


def _step(position: np.ndarray, direction: np.ndarray, reach: float) -> float:
    """The step, at most 1, that goes the share `reach` of the way to the nearest zero."""
    return reach / max(reach, -float((direction / position).min()))


class _NewtonSystem:
    def __init__(self, rows: Rows, guide: Rows, stiffness: np.ndarray, dual: np.ndarray) -> None:
        self.rows, self.dual = rows, dual
        self.weight = 1 / (stiffness[0] + stiffness[1])
        self.factor = Cholesky(guide.gram(self.weight))

    def solve(self, pull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Changes in the coefficients and the slacks that also restore Aᵀu = 0."""
        d_coef = self.factor.solve(self.rows.moments(self.weight * pull + self.dual))
        return d_coef, _SIGNS * (self.weight * (pull - self.rows.values(d_coef)))
