"""Algorithm 1: each solver of line 5 against the fast one, and large inputs."""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy.optimize import linprog

from benchmarks.commands import kept_cells
from benchmarks.measure import timed
from benchmarks.problems import filter_facts, hidden_direction, poisoned, scattered_clusters
from benchmarks.processes import Cost, job, release
from benchmarks.table import Row, duration, times
from polysieve.filtering import iterative
from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import Decision

_HIGHS_SLACK = 1 + 1e-6


def solvers() -> Iterator[Row]:
    X, _, X_ref = poisoned(5_000, 6)
    yield from _compared("Far cluster", X, X_ref, large=True, degree=4)
    yield from _compared("Ten clusters, Laplace rows", *scattered_clusters(3_000, 6), degree=3)
    X, X_ref = hidden_direction(3_000, 3_000, 12)
    # With a bound that nothing reaches, the exact solver reports the input's own ratio.
    ratio = iterative.iterative_filter(X, X_ref, R=1e3, solver="exact").certificate.bound
    for side, factor in (("over", 1.001), ("under", 0.999)):
        name = f"Near cluster, 0.1% {side} the bound"
        yield from _compared(name, X, X_ref, R=ratio / factor / 2)


def _compared(
    name: str, X: np.ndarray, X_ref: np.ndarray, large: bool = False, **settings: float
) -> Iterator[Row]:
    run_with = partial(iterative.iterative_filter, X, X_ref, **settings)
    timings = {f'`"{s}"`': timed(partial(run_with, solver=s)) for s in ("fast", "exact")}
    # HiGHS gets its quicker method: the simplex on small inputs, though it can stall on the large.
    method = "highs-ipm" if large else "highs-ds"
    with patch.object(iterative, "decide_exactly", partial(_decide_by_highs, method)):
        timings["HiGHS"] = timed(partial(run_with, solver="exact"))
    if large:
        timings['`"cvxpy"`'] = timed(partial(run_with, solver="cvxpy"))
    fast, first = timings['`"fast"`']
    for solver, (seconds, run) in timings.items():
        facts = filter_facts(X, X_ref, run)
        cells = {"Input": f"{name}; {facts['features']} features" if run is first else ""}
        cells |= {"Solver": solver, "Time": duration(seconds)}
        cells |= {"Time over fast": times(seconds / fast), "Rounds": str(len(run.rounds))}
        right = facts["right"] and bool(run.rounds) == bool(first.rounds)
        yield Row(cells | kept_cells(facts), right)


def _decide_by_highs(
    method: str, reference: Reference, moments: np.ndarray, bound: float
) -> Decision:
    """Line 5's dual: the largest multiple of the moments that weights in [-1, 1] reproduce."""
    white, target = reference.white.take(slice(None)), reference.whitened(moments)
    result = linprog(
        np.append(np.zeros(reference.rows), -1),
        A_eq=np.column_stack([white.T, -reference.rows * target]),
        b_eq=np.zeros(len(target)),
        bounds=[(-1, 1)] * reference.rows + [(0, None)],
        method=method,
        options={"presolve": False},  # it only costs time on a dense problem
    )
    ratio, coef = 1 / result.x[-1], result.eqlin.marginals
    if ratio > bound * _HIGHS_SLACK:
        return Decision(reference.coefficients(coef * ratio / (target @ coef)), lower=ratio)
    return Decision(weights=reference.reproduce(ratio * result.x[:-1], moments))


def large_inputs() -> Iterator[Row]:
    work = "Degree 2, d = {}, 20,000 + 40,000 rows"
    new = job("hidden_direction", 90)
    with release() as source:
        if source:
            old = job("hidden_direction", 90, source=source)
            yield Row(_cells("Release 0.1: " + work.format(90).lower(), old), old.facts["right"])
    if source:
        speed = old.seconds / new.seconds
        cells = _cells(work.format(90), new) | {"Speed against 0.1": times(speed)}
        yield Row(cells, new.facts["right"], "4 ×", speed >= 4)
    others = {
        work.format(200): job("hidden_direction", 200),
        "Degree 4, d = 20, 200,000 + 200,000 rows": job("far_cluster", 200_000, 20, 4),
    }
    for rows in (100_000, 1_000_000):
        name = f"Degree 2, d = 20, {rows:,} + {rows:,} rows, then L1 regression"
        others[name] = job("filter_and_regress", rows)
    for name, cost in (others if source else {work.format(90): new} | others).items():
        yield Row(_cells(name, cost), cost.facts["right"])


def _cells(work: str, cost: Cost) -> dict[str, str]:
    cells = {"Work": work, "Features": f"{cost.facts['features']:,}"}
    cells |= {"Time": duration(cost.seconds), "Memory": f"{cost.gigabytes:.2f} GB"}
    return cells | kept_cells(cost.facts)
