"""Line 5 of Algorithm 1, solved exactly as an L1 regression.

The largest μ(p) with E_ref|p| = 1 is the inverse of the least E_ref|p| with μ(p) = 1. Every such p
is one fixed polynomial less one with μ = 0, so the first is regressed on the others.
"""

import numpy as np

from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import Decision
from polysieve.polynomials.basis import MAX_FEATURES
from polysieve.polynomials.rows import MappedRows
from polysieve.regression.l1 import l1_regression

# The regression's accuracy.
_SLACK = 1 + 1e-8


def decide_exactly(reference: Reference, moments: np.ndarray, bound: float) -> Decision:
    """The polynomial that violates the bound most, or the tightest certificate."""
    if not reference.whiten():
        raise ValueError(f'solver="exact" takes up to {MAX_FEATURES:,} features; use "fast"')
    if not moments.any():
        return Decision(weights=np.zeros(reference.rows), upper=0)
    target = reference.whitened(moments)
    fixed = reference.coefficients(target / (target @ target))
    others = reference.coefficients(np.linalg.qr(target[:, None], mode="complete")[0][:, 1:])
    fit = l1_regression(MappedRows(reference.design, others), reference.design.values(fixed))

    ratio = reference.rows / fit.objective
    if ratio > bound * _SLACK:
        return Decision(witness=ratio * (fixed - others @ fit.coef), lower=ratio)
    weights = reference.reproduce(ratio * fit.dual, moments, bound * _SLACK**2)
    return Decision(None, weights, ratio, np.inf if weights is None else np.abs(weights).max())
