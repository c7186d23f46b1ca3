"""L1 polynomial regression, on the rows that the filter kept and on all rows."""

from typing import Any

import numpy as np

from polysieve.experiments.pipeline.jobs import Job, Records, timed_warm
from polysieve.experiments.pipeline.plan import sample_of
from polysieve.polynomials.basis import fit_basis
from polysieve.regression.hypothesis import PolynomialThreshold, fit_polynomial_threshold


def run(job: Job, key: str) -> Records:
    rows, X_ref = job.inputs["data"][key], job.inputs["reference"][sample_of(key)]
    X = np.asarray(rows.X, dtype=float)
    fits: dict[tuple[int, bytes], tuple[PolynomialThreshold, float]] = {}

    def fit_once(degree: int, keep: np.ndarray) -> tuple[PolynomialThreshold, float]:
        if (name := (degree, keep.tobytes())) not in fits:
            fits[name] = timed_warm(fit, X[keep], rows.y[keep], X_ref, degree)
        return fits[name]

    models, times = [], []
    for kept in job.inputs["kept_printed"][key]:
        degree = job.settings["regression"]["degree"] or kept["about"]["degree"]
        filtered, seconds = fit_once(degree, kept["keep"])
        unfiltered, _ = fit_once(degree, np.ones(len(X), dtype=bool))
        models.append({"degree": degree, "filtered": filtered, "unfiltered": unfiltered})
        times.append(seconds)
    return {"models": models, "seconds": times}


def fit(X: Any, y: np.ndarray, X_ref: Any, degree: int) -> PolynomialThreshold:
    X = np.asarray(X, dtype=float)
    basis = fit_basis(np.asarray(X_ref, dtype=float), degree, X=X if len(X) else None)
    if not len(X):
        # The filter removed every row, and the best guess left is a constant.
        return PolynomialThreshold(basis, np.zeros(basis.size), 0.0)
    return fit_polynomial_threshold(X, y, basis)
