"""Run Algorithm 1 on each case, as the learner of the scenario's theorem does."""

from functools import partial

from polysieve.experiments.pipeline.costs import timed
from polysieve.experiments.pipeline.jobs import logged, write_each
from polysieve.experiments.stages.cases import Cases
from polysieve.experiments.stages.references import shared_reference
from polysieve.filtering.iterative import iterative_filter
from polysieve.learners.paper import (
    BoundedContaminationLearner,
    HeavyContaminationLearner,
    TolerantTesterLearner,
)

cases = Cases(snakemake.input.input, snakemake.input.reference)
theorem, variants = snakemake.params.theorem, snakemake.params.variants


def run_filter(X, X_ref, Q, settings):
    match theorem:
        case "3.2":
            run = partial(iterative_filter, m=round(len(X) / Q), **settings)
        case "4.2":
            run = BoundedContaminationLearner(**settings).filter
        case "4.4":
            run = HeavyContaminationLearner(contamination_ratio=Q, **settings).filter
        case "4.8":
            run = TolerantTesterLearner(**settings).filter
    return run(X, X_ref, prepare=shared_reference)


def filter_case(key):
    case, weights, runs = cases[key], [], []
    X, X_ref, Q = case["X"], case["X_ref"], case["budget"]["Q"]
    for settings in variants:
        run, seconds = timed(run_filter, X, X_ref, Q, settings)
        about = settings | {
            "reference_rows": len(X_ref),
            "m": round(len(X) / Q),
            "R": run.parameters.R,
            "filter_degree": run.basis.degree,
            "filter_features": run.basis.size,
            "rounds": len(run.rounds),
            "certified": float(run.certified),
            "filter_seconds": seconds,
        }
        if theorem == "4.8":
            about["accepted"] = float(TolerantTesterLearner(**settings).accepts(run))
        weights.append(run.keep * 1.0)
        runs.append(about)
    return {"kept": {"weight": tuple(weights), "runs": runs}}


with logged(snakemake.log[0]):
    write_each(filter_case, cases, snakemake.output, snakemake.threads)
