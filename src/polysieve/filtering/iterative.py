"""Algorithm 1, iterative polynomial filtering, with the paper's constants."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from polysieve.filtering.certificate import Certificate
from polysieve.filtering.cuts import check_rule, find_cut
from polysieve.filtering.exact import decide_exactly
from polysieve.filtering.literal import decide_literally
from polysieve.filtering.parameters import HYPERCONTRACTIVITY, FilterParameters
from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import Decision, decide
from polysieve.polynomials.basis import Basis, fit_basis
from polysieve.polynomials.design import Design
from polysieve.polynomials.samples import as_sample
from polysieve.polynomials.threads import block_threads


@dataclass(frozen=True, eq=False)
class Iteration:
    """A pass of the loop: the witness in the run's basis, λ, τ, both tails, the rows removed."""

    coef: np.ndarray
    value: float
    threshold: float
    input_tail: int
    reference_tail: int
    removed: np.ndarray


@dataclass(frozen=True, eq=False)
class FilterRun:
    """`status` is "certified", "emptied" (no row is left) or "uncertified" (the search failed).

    `unbounded` marks the rows that line 3 removed.
    """

    keep: np.ndarray
    unbounded: np.ndarray
    rounds: list[Iteration]
    certificate: Certificate | None
    basis: Basis
    parameters: FilterParameters

    @property
    def status(self) -> str:
        if not self.keep.any():
            return "emptied"
        return "certified" if self.certificate else "uncertified"

    @property
    def certified(self) -> bool:
        return self.status == "certified"


def iterative_filter(
    X: ArrayLike,
    X_ref: ArrayLike,
    m: float | None = None,
    degree: int = 2,
    R: float = 2,
    epsilon: float = 0.1,
    solver: str = "fast",
    rule: str = "smallest",
    hypercontractivity: float = HYPERCONTRACTIVITY,
    prepare: Callable[[Basis, np.ndarray], Reference] = Reference,
) -> FilterRun:
    """Remove rows of X until (1/m) Σ p(x) ≤ 2R · E_ref|p| for every p of at most this degree.

    `m` is the number of clean rows, by default all. `solver="fast"` cuts on any violating
    polynomial, which is all that the proof uses, and "exact" on the one that violates most;
    "cvxpy" hands line 5 as printed to a cone solver. `rule` picks τ. `prepare` whitens the
    reference; a cache there lets several runs share that work.
    """
    X, X_ref = as_sample(X, "X"), as_sample(X_ref, "X_ref")
    if X.shape[1] != X_ref.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns but X_ref has {X_ref.shape[1]}")
    m = len(X) if m is None else m
    if not 1 <= m < np.inf:
        raise ValueError(f"m counts the clean rows and must be at least 1, not {m}")
    parameters = FilterParameters(X.shape[1], degree, R, epsilon, hypercontractivity)
    solvers = {
        "fast": partial(decide, bound=2 * R),
        "exact": partial(decide_exactly, bound=2 * R),
        "cvxpy": partial(decide_literally, parameters=parameters),
    }
    if solver not in solvers:
        raise ValueError(f"solver must be one of {tuple(solvers)}, not {solver!r}")
    check_rule(rule)

    with block_threads(X_ref.size):
        basis = fit_basis(X_ref, degree, X=X)
    with block_threads(len(X_ref) * basis.size):
        run = _run(Design(basis, X), prepare(basis, X_ref), m, parameters, solvers[solver], rule)
    if run.certificate is None:
        warnings.warn("the filter stopped without a certificate", RuntimeWarning, stacklevel=2)
    return run


def _run(
    design: Design,
    reference: Reference,
    m: float,
    parameters: FilterParameters,
    solve: Callable[[Reference, np.ndarray], Decision],
    rule: str,
) -> FilterRun:
    basis = reference.basis
    # Line 3 costs a cone program a row, so it is applied to the polynomials that matter: here each
    # row's worst p with E_ref p² ≤ γ², which lies in P, and below each witness.
    reach = parameters.B / parameters.gamma
    unbounded = reference.leverage(design, exact_above=reach) > reach

    keep, rounds, certificate = ~unbounded, list[Iteration](), None
    while True:
        decision = solve(reference, design.moments(keep / m))
        if decision.weights is not None:
            certificate = Certificate(basis, m, decision.weights)
        if decision.witness is None:
            break
        coef = parameters.gamma * decision.witness
        score, reference_score = np.abs(design.values(coef)), np.abs(reference.design.values(coef))
        if (too_large := keep & (score > parameters.B)).any():
            # These should have gone before the first round, so the rounds start again.
            unbounded |= too_large
            keep, rounds = ~unbounded, []
            continue
        cut = find_cut(score[keep], reference_score, m, parameters.R, parameters.delta, rule)
        if cut is None:
            break
        removed = np.flatnonzero(keep & (score > cut.threshold))
        keep[removed] = False
        value = parameters.gamma * decision.lower
        rounds.append(
            Iteration(coef, value, cut.threshold, len(removed), cut.reference_tail, removed)
        )
    return FilterRun(keep, unbounded, rounds, certificate, basis, parameters)
