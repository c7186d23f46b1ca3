"""Measure each defence and learner of one case against the oracle."""

from functools import cache

import numpy as np

from polysieve.experiments.peers.oracle import oracle_weight
from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.experiments.pipeline.plan import sample_of


def run(job: Job, key: str) -> Records:
    inputs = job.inputs
    truth, planted = inputs["truth"][sample_of(key)], inputs["planted"][key]
    clean, defences = planted.clean, job.settings["defences"]
    models, fit_seconds = (
        inputs["models"][key] | inputs["baseline"][key],
        inputs["seconds_models"][key],
    )
    weights = {name: inputs[f"kept_{name}"][key] for name in defences}
    weights["oracle"] = oracle_weight(clean)
    seconds = {name: inputs[f"seconds_{name}"][key] for name in defences}
    by_identity = {id(model): model for model in models.values()}
    error = cache(lambda identity: truth.test.error(by_identity[identity]))

    measurements, timings = [], []
    for (defence, learner), model in models.items():
        weight = weights[defence]
        measurements.append(
            {
                "case": key,
                **truth.about,
                **planted.about,
                "defence": defence,
                "learner": learner,
                "error": error(id(model)),
                "excess_error": error(id(model)) - error(id(models["oracle", learner])),
                "poison_caught": np.nan if clean.all() else 1 - weight[~clean].mean(),
                "clean_lost": 1 - weight[clean].mean(),
            }
        )
        timings.append(
            {
                "filter_seconds": seconds.get(defence, np.nan),
                "regress_seconds": fit_seconds.get((defence, learner), np.nan),
            }
        )
    return {"measurements": measurements, "timings": timings}
