"""Lines 2, 5 and 6 of Algorithm 1 as the convex program that the paper states."""

import numpy as np

from polysieve.filtering.parameters import FilterParameters
from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import Decision

# The cone solver's accuracy.
_SLACK = 1 + 1e-6


def decide_literally(
    reference: Reference, moments: np.ndarray, parameters: FilterParameters
) -> Decision:
    """The exact maximiser p*, in units of γ, or the certificate that its dual gives."""
    try:
        import cvxpy as cp
    except ImportError as error:
        raise ImportError('solver="cvxpy" needs the cvxpy package: pip install cvxpy') from error

    features, target = reference.white.take(slice(None)), reference.whitened(moments)
    coef, values = cp.Variable(reference.white.size), cp.Variable(reference.rows)
    definition = values == features @ coef
    family = [
        cp.norm1(values) <= reference.rows,
        cp.norm2(values) <= np.sqrt(parameters.beta * reference.rows) / parameters.gamma,
    ]
    problem = cp.Problem(cp.Maximize(target @ coef), [definition, *family])
    try:
        problem.solve(solver=cp.CLARABEL)
    except cp.SolverError:
        return Decision()
    if coef.value is None:
        return Decision()

    bound = 2 * parameters.R * _SLACK
    maximiser = np.asarray(coef.value)
    decision = Decision(lower=float(target @ maximiser))
    if decision.lower > bound:
        decision.witness = reference.coefficients(maximiser)
        return decision
    weights = reference.reproduce(-reference.rows * definition.dual_value, moments)
    if weights is not None and np.abs(weights).max() <= bound * _SLACK:
        decision.weights, decision.upper = weights, float(np.abs(weights).max())
    return decision
