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
# From this many columns, the Gram matrix is most of an iteration, and light rows are left out.
_WIDE = 128
_LIGHT = 0.03
_SPARED = 1.3


@dataclass(frozen=True, eq=False)
class Accuracy:
    """The duality gap allowed, and the size allowed for each entry of Aᵀu."""

    gap: float
    drift: np.ndarray


@dataclass(frozen=True, eq=False)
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
    # The smaller price, (hypot - |y| + barrier) / 2, is written so that it does not cancel.
    price = np.maximum(-_SIGNS * y, 0) + barrier / 2
    price += barrier**2 / (2 * (np.hypot(barrier, y) + np.abs(y)))
    slack = barrier / price
    coef, first_gap = np.zeros(rows.size), np.vdot(slack, price)
    squares = _squared_norms(guide) if rows.size >= _WIDE else None
    iterations, violation = 0, np.inf
    while True:
        dual, gap = (slack[1] - slack[0]) / 2, float(np.vdot(slack, price))
        if gap <= accuracy.gap:
            # When many residuals are zero, the gap closes before the dual is feasible.
            drift = rows.moments(dual)
            before, violation = violation, np.max(np.abs(drift) / accuracy.drift)
            if violation <= 1 or violation > 0.9 * before:
                return Solution(coef, dual, drift, iterations, violation <= 100)
        if not patience or iterations == _MAX_ITERATIONS:
            return Solution(coef, dual, rows.moments(dual), iterations, False)
        iterations += 1
        system = _NewtonSystem(rows, guide, slack, price, dual, squares)
        if guide is not rows and (
            gap < _ROUGH_PHASE * first_gap or system.factor.least_pivot() < 1e-3
        ):
            guide = rows

        # Mehrotra's predictor aims at a zero gap; how far it gets sets the corrector's target.
        _, d_slack, d_price = system.solve(-price)
        dual_step, primal_step = _step(slack, d_slack, 1), _step(price, d_price, 1)
        reached = float(np.vdot(slack + dual_step * d_slack, price + primal_step * d_price))
        # The second-order term misleads when little of the predicted step can be taken.
        trust = min(1, 3 * (dual_step * primal_step) ** 0.5)
        aim = max((reached / gap) ** 3 * gap, accuracy.gap / 100)
        target = (aim / slack.size - trust * d_slack * d_price) / slack
        d_coef, d_slack, d_price = system.solve(target - price)

        reach = 1 - min(0.01, max(reached / gap, 1e-4))
        dual_step, primal_step = _step(slack, d_slack, reach), _step(price, d_price, reach)
        slack += dual_step * d_slack
        price += primal_step * d_price
        coef += primal_step * d_coef
        patience -= dual_step < 0.1
        if primal_step < 0.2:  # A light row may have blocked the step.
            squares = None


def _squared_norms(rows: Rows) -> np.ndarray:
    return np.concatenate(list(rows.map_blocks(lambda _, block: np.vecdot(block, block))))


def _light(mass: np.ndarray, size: int) -> np.ndarray:
    """The rows far lighter than the `size` heaviest, sparing a few in case those are dependent."""
    ranked = np.sort(mass)[::-1]
    spared = min(int(_SPARED * size), len(mass) - 1)
    return mass < min(_LIGHT * ranked[size - 1], ranked[spared])


def _step(position: np.ndarray, direction: np.ndarray, reach: float) -> float:
    """The step, at most 1, that goes the share `reach` of the way to the nearest zero."""
    return reach / max(reach, -float((direction / position).min()))


class _NewtonSystem:
    """Given the rows' `squares`, those that add little to the Gram matrix are left out of it.

    Their residuals are far from zero, so their duals need not respond to the coefficients. The
    step still keeps both problems' equations, and only centres those rows less well.
    """

    def __init__(
        self,
        rows: Rows,
        guide: Rows,
        slack: np.ndarray,
        price: np.ndarray,
        dual: np.ndarray,
        squares: np.ndarray | None,
    ) -> None:
        self.rows, self.dual, self.stiffness = rows, dual, price / slack
        self.weight = 1 / (self.stiffness[0] + self.stiffness[1])
        self.light = None
        is_light = None if squares is None else _light(self.weight * squares, rows.size)
        if is_light is None or is_light.mean() < 0.2:
            self.factor = Cholesky(guide.gram(self.weight))
            return
        heavy, self.light = np.flatnonzero(~is_light), np.flatnonzero(is_light)
        self.side = (price[1, self.light] > price[0, self.light]).astype(int)
        self.factor = Cholesky(guide.gram_of(heavy, self.weight[heavy]))

    def solve(self, aim: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Changes in the coefficients, slacks and prices that also restore Aᵀu = 0.

        `aim` is the change that each price should make if its slack stays.
        """
        pull = aim[1] - aim[0]
        d_coef = self.factor.solve(self.rows.moments(self.weight * pull + self.dual))
        change = self.rows.values(d_coef)
        if self.light is not None:
            light_change, change[self.light] = change[self.light], 0
        d_slack = _SIGNS * (self.weight * (pull - change))
        d_price = aim - self.stiffness * d_slack
        if self.light is not None:
            d_price[self.side, self.light] += (2 * self.side - 1) * light_change
        return d_coef, d_slack, d_price
