"""Time and memory at sizes where the feature matrix cannot be held."""

from collections.abc import Iterator

from benchmarks.measure import Line, isolated, timed
from benchmarks.problems import poisoned
from polysieve.filtering.certificate import verify_certificate
from polysieve.filtering.iterative import FilterRun, iterative_filter
from polysieve.regression.hypothesis import fit_polynomial_threshold


def many_rows() -> Iterator[Line]:
    _, (tenth, tenth_valid) = isolated(_filter, 100_000, 2, True)
    gigabytes, (seconds, valid) = isolated(_filter, 1_000_000, 2, True)
    yield Line(
        "Filter and regression, 1,000,000 + 1,000,000 rows, d = 20, degree 2",
        f"{seconds:.3g} s, {seconds / tenth:.1f} × a tenth of the rows; {gigabytes:.2f} GB",
        "12 ×, 2 GB",
        seconds / tenth <= 12 and gigabytes < 2,
        valid and tenth_valid,
    )


def many_features() -> Iterator[Line]:
    gigabytes, (seconds, valid) = isolated(_filter, 200_000, 4, False)
    yield Line(
        "Filter, 200,000 + 200,000 rows, d = 20, degree 4 (10,626 features)",
        f"{seconds:.3g} s; {gigabytes:.2f} GB",
        "certified, 4 GB",
        valid and gigabytes < 4,
        valid,
    )


def _filter(rows: int, degree: int, regress: bool) -> tuple[float, bool]:
    X, y, X_ref = poisoned(rows, 20)

    def work() -> FilterRun:
        run = iterative_filter(X, X_ref, degree=degree)
        if regress:
            fit_polynomial_threshold(X, y, run.basis, run.keep)
        return run

    seconds, run = timed(work)
    return seconds, run.certified and verify_certificate(run.certificate, X, X_ref, run.keep).valid
