"""``evaluate`` for Theorem 3.2, which adds its part 2: the largest Σp/m with E|p| ≤ ε/4R.

Fresh rows stand in for the marginal, so the filter's own certificate proves nothing here.
"""

from functools import cache

import numpy as np

from polysieve.experiments.paper import evaluate
from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.experiments.pipeline.plan import sample_of
from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import tighten
from polysieve.polynomials.basis import fit_basis
from polysieve.polynomials.design import Design


def run(job: Job, key: str) -> Records:
    X, X_fresh = job.inputs["data"][key].X, job.inputs["truth"][sample_of(key)].ideal_test.X

    @cache
    def largest_ratio(degree: int, m: int, keep: bytes) -> float:
        """The largest Σp/m over E|p|. Many values of R keep the same rows."""
        basis = fit_basis(X_fresh, degree, X=X)
        moments = Design(basis, X).moments(np.frombuffer(keep, dtype=bool) / m)
        return tighten(Reference(basis, X_fresh), moments).upper

    records = evaluate.run(job, key)
    for row, kept in zip(records["measurements"], job.inputs["kept_printed"][key], strict=True):
        for name, keep in (("sum", kept["keep"]), ("sum_unfiltered", np.ones(len(X), dtype=bool))):
            ratio = largest_ratio(row["filter_degree"], row["m"], keep.tobytes())
            row[name] = ratio * row["epsilon"] / (4 * row["R"])
    return records
