"""The linear programs behind L1 approximation and sandwiching on finitely many cells."""

import numpy as np
from scipy.optimize import OptimizeResult, linprog

_TOLERANCES = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
# The solver discards matrix entries below 1e-9, which cells of little mass would fall under.
_MAGNIFICATION = 1e4


def best_orthogonal_signs(cells: np.ndarray, signed_mass: np.ndarray) -> tuple[float, np.ndarray]:
    """Maximise E[fσ] over |σ| <= 1 orthogonal to the basis: the dual of minimising E|f − p|.

    `cells` holds the integral of each basis polynomial over each cell, and `signed_mass` that of
    f. Returns the optimum and the coefficients of the best p.
    """
    solution = _solve(
        -_MAGNIFICATION * signed_mass,
        A_eq=_MAGNIFICATION * cells.T,
        b_eq=np.zeros(cells.shape[1]),
        bounds=(-1, 1),
    )
    return -solution.fun / _MAGNIFICATION, -solution.eqlin.marginals


def least_upper_mean(features: np.ndarray, values: np.ndarray) -> float:
    """Minimise E[p] subject to p >= values, for orthonormal features with the constant first."""
    norms = np.linalg.norm(features, axis=1)
    mean = np.eye(features.shape[1])[0]
    return _solve(
        mean, A_ub=-features / norms[:, None], b_ub=-values / norms, bounds=(None, None)
    ).fun


def _solve(cost: np.ndarray, **constraints: object) -> OptimizeResult:
    solution = linprog(cost, options=_TOLERANCES, **constraints)
    if not solution.success:
        raise ValueError(f"the linear program failed ({solution.message}); use a lower degree")
    return solution
