"""The fast filter against the literal one, and the default classifier against cleanlab."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from cleanlab.classification import CleanLearning
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.measure import Line, timed
from benchmarks.problems import labelled, poisoned
from polysieve.filtering.certificate import verify_certificate
from polysieve.filtering.iterative import iterative_filter
from polysieve.learners.classifier import FilteredClassifier


def against_cvxpy() -> Iterator[Line]:
    X, _, X_ref = poisoned(5_000, 6)
    (fast, run), (slow, literal) = (
        timed(partial(iterative_filter, X, X_ref, degree=4, solver=solver))
        for solver in ("fast", "cvxpy")
    )
    agrees = bool(run.rounds) == bool(literal.rounds) and all(
        each.certified and verify_certificate(each.certificate, X, X_ref, each.keep)
        for each in (run, literal)
    )
    work = "Filter, 5,000 + 5,000 rows, d = 6, degree 4"
    measured = f"{fast:.3g} s; cvxpy {slow / fast:,.0f} ×"
    yield Line(work, measured, "500 × cvxpy", slow / fast >= 500, agrees)


def against_cleanlab() -> Iterator[Line]:
    X, y, X_ref = poisoned(100_000, 20)
    X_test, y_test = labelled(20_000, 20, seed=2)
    y, y_test = (y > 0).astype(int), y_test > 0
    boosting = partial(HistGradientBoostingClassifier, random_state=0)
    ours, model = timed(lambda: FilteredClassifier(boosting()).fit(X, y, X_ref=X_ref))
    theirs, peer = timed(lambda: CleanLearning(boosting(), seed=0).fit(X, y))
    errors = [np.mean(each.predict(X_test) != y_test) for each in (model, peer)]
    measured = f"{ours:.3g} s; cleanlab {theirs / ours:.1f} ×; "
    measured += f"test errors {errors[0]:.3f} and {errors[1]:.3f}"
    work = "`FilteredClassifier` with boosting, 100,000 rows, d = 20"
    yield Line(work, measured, "2 × cleanlab", theirs / ours >= 2, errors[0] <= errors[1] + 0.01)
