"""The last steps of an L1 fit, by the simplex method of Barrodale and Roberts.

Once few rows are in doubt, a dozen exchanges cost less than the interior-point steps that remain.
"""

import numpy as np
from scipy.linalg import blas, lapack

from polysieve.polynomials.rows import Rows

_ROUNDING = 1e-9
# The edges' lengths change slowly, and cost more than the rest of an exchange.
_EXCHANGES_PER_MEASURE = 8


def best_vertex(
    rows: Rows, residual: np.ndarray, dual: np.ndarray, weight: np.ndarray, near: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """A change of coefficients and a new dual, for the caller to check; or None.

    Only the rows `near` may change sign, and the search starts from those of most `weight`. It
    gives up if the optimum is far, or is not unique: a vertex would then be an extreme choice.
    """
    size, scale = rows.size, np.sqrt(weight[near])
    # Pivoting picks the first basis: heavy rows that are independent.
    factors, swaps, singular = lapack.dgetrf(rows.take(near) * scale[:, None])
    if singular:
        return None
    order = lapack.dlaswp(np.arange(len(near), dtype=float)[:, None], swaps)[:, 0].astype(int)
    near, scale, square = near[order], scale[order], np.asfortranarray(factors[:size])
    start, signs = residual[near], np.copysign(1.0, residual)
    signs[near] = 0

    # Each row as a combination of the basis. The last is the signed sum of the rows not near.
    tableau = np.zeros((len(near) + 1, size), order="F")
    tableau[size:-1] = factors[size:] / scale[size:, None]
    tableau[-1] = blas.dtrsv(square, rows.moments(signs), trans=1)
    tableau = blas.dtrsm(1, square, tableau, side=1, lower=1, diag=1, overwrite_b=1)
    tableau *= scale[:size]
    np.fill_diagonal(tableau, 1)

    end = start - tableau[:-1] @ start[:size]
    # Any dual suits a row that is fitted exactly, and the one that it had is nearly feasible.
    is_zero = np.abs(end) <= _ROUNDING * np.abs(start).max()
    duals = np.append(np.where(is_zero, dual[near], np.sign(end)), 1)
    if not _exchange(tableau, end, duals):
        return None
    signs[near] = duals[:-1]
    half = blas.dtrsv(square, (scale * (start - end))[:size], lower=1, diag=1)
    return blas.dtrsv(square, half), signs


def _exchange(tableau: np.ndarray, residual: np.ndarray, duals: np.ndarray) -> bool:
    """Moves all three, in place, from the basis of the first rows. True at a unique optimum."""
    size, rows, dual = tableau.shape[1], tableau[:-1], duals[:-1]
    basis, dual[:size] = np.arange(size), 0
    noise = _ROUNDING * np.abs(residual).max() + 1e-100
    for exchanges in range(size // 2 + 20):
        if exchanges % _EXCHANGES_PER_MEASURE == 0:
            lengths = np.sqrt(np.vecdot(rows.T, rows.T))
        pull = duals.dot(tableau)
        strength = np.abs(pull)
        column = ((strength - 1) / lengths).argmax()
        if strength[column] <= 1 + _ROUNDING:
            dual[basis] = -pull
            return bool(strength.max() < 1 - _ROUNDING)

        # Free that basis row, and pass the zeros of the residuals for as long as the loss falls.
        change = tableau[:, column] * (1.0 if pull[column] > 0 else -1.0)
        rate = change[:-1]
        braking = np.abs(rate) + rate * dual
        braking[basis], freed = 0, basis[column]
        order = (braking / (-noise - np.abs(residual))).argsort()
        passed = braking[order].cumsum().searchsorted(strength[column] - 1)
        if passed == len(order) or abs(rate[row := order[passed]]) < _ROUNDING:
            return False
        residual -= residual[row] / rate[row] * rate
        crossed = order[:passed]
        dual[crossed] = -np.sign(rate[crossed])
        dual[freed], dual[row], basis[column] = -np.sign(rate[freed]), 0, row
        shares = tableau[row] / rate[row]
        shares[column] -= 1 / rate[row]
        blas.dger(-1, change, shares, a=tableau, overwrite_a=1)
    return False
