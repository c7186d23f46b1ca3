"""Run Algorithm 1 as printed, with the arguments of the scenario's theorem."""

from typing import Any

import numpy as np

from polysieve.experiments.pipeline.jobs import Job, Records, timed_warm
from polysieve.experiments.pipeline.plan import Entry, grid, sample_of
from polysieve.experiments.sampling.records import Input
from polysieve.filtering.iterative import iterative_filter
from polysieve.learners.theorems import (
    FilterArguments,
    bounded_arguments,
    heavy_arguments,
    tester_accepts,
    tester_arguments,
)


def run(job: Job, key: str) -> Records:
    """One result for each point of the grid of filter settings."""
    rows, X_ref = job.inputs["data"][key], job.inputs["reference"][sample_of(key)]
    results = [
        timed_warm(_filter, job.settings["theorem"], rows, X_ref, settings)
        for settings in grid(job.settings["filter"])
    ]
    return {"kept": [kept for kept, _ in results], "seconds": [seconds for _, seconds in results]}


def _filter(theorem: str, rows: Input, X_ref: Any, settings: Entry) -> dict[str, Any]:
    count = len(rows.y)
    about = dict(settings)
    if theorem == "A.3":
        return {"keep": np.ones(count, dtype=bool), "about": about}
    arguments = _arguments(theorem, count, rows.Q, settings)
    filtered = iterative_filter(
        np.asarray(rows.X, dtype=float),
        np.asarray(X_ref, dtype=float),
        **arguments._asdict(),
        solver=settings["solver"],
        rule=settings["rule"],
    )
    about |= {
        "m": arguments.m,
        "R": arguments.R,
        "filter_degree": arguments.degree,
        "filter_features": filtered.basis.size,
        "rounds": len(filtered.rounds),
        "certified": float(filtered.certified),
    }
    if theorem == "4.8":
        removed = count - int(filtered.keep.sum())
        accepts = tester_accepts(removed, count, settings["epsilon"], settings["tau"])
        about["accepted"] = float(accepts and filtered.certified)
    return {"keep": filtered.keep, "about": about}


def _arguments(theorem: str, rows: int, Q: float, settings: Entry) -> FilterArguments:
    degree, epsilon = settings["degree"], settings["epsilon"]
    if theorem == "4.2":
        return bounded_arguments(rows, degree, epsilon)
    if theorem == "4.4":
        return heavy_arguments(rows, degree, epsilon, Q)
    if theorem == "4.8":
        return tester_arguments(rows, degree, epsilon, settings["tau"])
    # Theorem 3.2 takes R as given, and m is the size of the clean sample.
    return FilterArguments(round(rows / Q), degree, settings["R"], epsilon)
