"""Measure the filter and the learners of one case against the truth."""

from typing import Any

import numpy as np

from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.experiments.pipeline.plan import sample_of
from polysieve.experiments.sampling.records import Input, Truth
from polysieve.simulation.contamination import opt_total_bound


def run(job: Job, key: str) -> Records:
    inputs = job.inputs
    rows, planted = inputs["data"][key], inputs["planted"][key]
    truth, baselines = inputs["truth"][sample_of(key)], inputs["baseline"][sample_of(key)]
    measurements, timings = [], []
    for kept, models, filter_seconds, regress_seconds in zip(
        *(
            inputs[name][key]
            for name in ("kept_printed", "models", "seconds_printed", "seconds_models")
        ),
        strict=True,
    ):
        degree = models["degree"]
        row = {
            **truth.about,
            **planted.about,
            **kept["about"],
            "degree": degree,
            "features": models["filtered"].basis.size,
            **_removals(kept["keep"], planted.clean, truth.about["clean_rows"]),
            **_errors(rows, truth, models, baselines[degree]),
        }
        measurements.append(row)
        timings.append({"filter_seconds": filter_seconds, "regress_seconds": regress_seconds})
    return {"measurements": measurements, "timings": timings}


def _removals(keep: np.ndarray, clean: np.ndarray, clean_rows: int) -> dict[str, float]:
    """Shares of the clean sample, of the poison, and again of the clean sample."""
    return {
        "clean_removed": np.sum(clean & ~keep) / clean_rows,
        "bad_removed": np.nan if clean.all() else float(np.mean(~keep[~clean])),
        "removed": np.sum(~keep) / clean_rows,
    }


def _errors(rows: Input, truth: Truth, models: Records, baseline: Any) -> dict[str, float]:
    # Any member of the class bounds opt_total from above. For real data the class is the
    # polynomial threshold functions of the learner's degree.
    learned = [baseline.predict, models["filtered"].predict, models["unfiltered"].predict]
    members = [truth.concept] if truth.concept else learned
    return {
        "error": truth.test.error(models["filtered"].predict),
        "error_unfiltered": truth.test.error(models["unfiltered"].predict),
        "error_clean": truth.ideal_test.error(baseline.predict),
        "error_constant": (1 - abs(truth.test.y.mean())) / 2,
        "opt": truth.test.error(truth.concept) if truth.concept else 0.0,
        "opt_total": min(opt_total_bound(member, rows.X, rows.y) for member in members),
    }
