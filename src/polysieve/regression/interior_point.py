"""A primal-dual interior-point method for L1 regression on a stored, well-scaled matrix.

The dual is max y·u subject to Aᵀu = 0 and |u| ≤ 1. Row 0 of `slack` is 1 - u and row 1 is 1 + u;
the rows of `price` are their multipliers, whose difference is the residual.
"""

import numpy as np
from scipy.linalg import blas

from polysieve.polynomials.rows import StoredRows

_SIGNS = np.array([[-1.0], [1.0]])
_MAX_ITERATIONS = 200
_TO_BOUNDARY = 0.9995


def interior_point(
    A: np.ndarray, y: np.ndarray, barrier: np.ndarray | float, tolerance: float
) -> tuple[np.ndarray, np.ndarray, int]:
    """Coefficients, duals and the iteration count, starting from zero coefficients.

    `barrier` is the size of the change expected in the residuals. `tolerance` is the absolute gap.
    """
    root = np.hypot(barrier, y)
    # The smaller price, (root - |y|) / 2, is written so that it does not cancel.
    price = np.maximum(-_SIGNS * y, 0) + (barrier + barrier**2 / (root + np.abs(y))) / 2
    slack = barrier / price
    coef, system = np.zeros(A.shape[1]), _NormalEquations(A)
    infeasible, iterations = 1.0, 0
    while iterations < _MAX_ITERATIONS:
        dual, gap = (slack[1] - slack[0]) / 2, np.vdot(slack, price)
        if gap <= tolerance * (1 if infeasible < 1e-11 else 1e-3):
            break
        iterations += 1
        stiffness = price / slack
        system.factor(1 / (stiffness[0] + stiffness[1]))
        residual = price[0] - price[1]

        # Mehrotra's predictor aims at a zero gap; how far it gets sets the corrector's target.
        _, d_slack = system.solve(residual, dual)
        d_price = -price - stiffness * d_slack
        reached = np.vdot(
            slack + _step(slack, d_slack) * d_slack, price + _step(price, d_price) * d_price
        )
        target = ((reached / gap) ** 3 * gap / slack.size - d_slack * d_price) / slack
        d_coef, d_slack = system.solve(residual - target[0] + target[1], dual)
        d_price = target - price - stiffness * d_slack

        dual_step, primal_step = _step(slack, d_slack), _step(price, d_price)
        slack += dual_step * d_slack
        price += primal_step * d_price
        coef += primal_step * d_coef
        infeasible *= 1 - dual_step
    return coef, (slack[1] - slack[0]) / 2, iterations


def _step(position: np.ndarray, direction: np.ndarray) -> float:
    """The longest step up to 1 that keeps `position` safely positive."""
    return _TO_BOUNDARY / max(_TO_BOUNDARY, -float((direction / position).min()))


class _NormalEquations:
    def __init__(self, A: np.ndarray) -> None:
        self.rows = StoredRows(A)

    def factor(self, weight: np.ndarray) -> None:
        self.weight = weight
        self.lower = ridged_cholesky(self.rows.gram(weight), 1e-14)

    def solve(self, pull: np.ndarray, dual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Changes in the coefficients and the slacks that also restore Aᵀu = 0."""
        d_coef = cholesky_solve(self.lower, self.rows.moments(self.weight * pull + dual))
        return d_coef, _SIGNS * (self.weight * (pull - self.rows.values(d_coef)))


def ridged_cholesky(gram: np.ndarray, ridge: float) -> np.ndarray:
    """The lower factor, after the least relative ridge that allows one. Overwrites `gram`."""
    diagonal = np.diag(gram) + 1e-8 * np.diag(gram).mean() + np.finfo(float).tiny
    while ridge < 1:
        gram.flat[:: len(gram) + 1] += ridge * diagonal
        try:
            return np.linalg.cholesky(gram)
        except np.linalg.LinAlgError:
            ridge *= 100
    raise np.linalg.LinAlgError("the normal equations are not finite")


def cholesky_solve(lower: np.ndarray, right: np.ndarray) -> np.ndarray:
    return blas.dtrsv(lower.T, blas.dtrsv(lower.T, right, trans=1))
