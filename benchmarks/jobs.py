"""Library calls to be measured in a process of their own: `python -m benchmarks.jobs NAME N...`.

Each function makes its input, and returns the call to time and a summary of that call's result.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import polysieve as ps
from benchmarks import problems
from benchmarks.measure import timed
from polysieve.regression.hypothesis import fit_polynomial_threshold

Job = tuple[Callable[[], Any], Callable[[Any], Any]]


def hidden_direction(dimension: int) -> Job:
    X, X_ref = problems.hidden_direction(20_000, 40_000, dimension)
    return partial(ps.iterative_filter, X, X_ref), partial(problems.filter_facts, X, X_ref)


def far_cluster(rows: int, dimension: int, degree: int) -> Job:
    X, _, X_ref = problems.poisoned(rows, dimension)
    call = partial(ps.iterative_filter, X, X_ref, degree=degree)
    return call, partial(problems.filter_facts, X, X_ref)


def filter_and_regress(rows: int) -> Job:
    X, y, X_ref = problems.poisoned(rows, 20)
    iterative_filter = ps.iterative_filter

    def call() -> Any:
        run = iterative_filter(X, X_ref)
        fit_polynomial_threshold(X, y, run.basis, run.keep)
        return run

    return call, partial(problems.filter_facts, X, X_ref)


def l1(rows: int, degree: int) -> Job:
    A, y = problems.features(problems.labelled(rows, 10), degree)
    return partial(ps.l1_regression, A, y), lambda fit: {"right": fit.gap <= 1e-6 * fit.objective}


def trusted_labels(rows: int) -> Job:
    X, y, X_ref = problems.poisoned(rows, problems.COLUMNS)
    y_ref, sieve = problems.trusted_labels(rows), ps.PolynomialFilter()

    def call() -> Any:
        result = sieve.fit(X_ref, y_ref).filter(X, y)
        return result.review, result.keep

    return call, lambda result: _bad_kept(result[1])


def error_bound(rows: int) -> Job:
    X, y, X_ref = problems.poisoned(rows, problems.COLUMNS)
    model = ps.FilteredClassifier(error_bound=True)
    return lambda: model.fit(X, y, X_ref=X_ref).error_bound_, float


def wide_table(rows: int) -> Job:
    X, y, X_ref = problems.wide(rows)
    sieve = ps.PolynomialFilter()
    return lambda: sieve.fit(X_ref).filter(X, y).keep, _bad_kept


def regression(rows: int) -> Job:
    X, y, X_ref = problems.numeric_target(rows)
    model = ps.FilteredRegressor()
    return lambda: model.fit(X, y, X_ref=X_ref).filter_result_.keep, _bad_kept


def _bad_kept(keep: np.ndarray) -> float:
    return problems.kept_shares(keep)["bad"]


def main(name: str, *arguments: str) -> None:
    call, summarise = globals()[name](*map(int, arguments))
    start = time.process_time(), time.perf_counter()
    elapsed, result = timed(call, time.perf_counter)
    busy = (time.process_time() - start[0]) / (time.perf_counter() - start[1])
    print(json.dumps([busy * elapsed, elapsed, summarise(result)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
