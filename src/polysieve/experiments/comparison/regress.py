"""Train every learner behind every defence."""

from collections.abc import Mapping

import numpy as np

from polysieve.experiments.peers.learners import fit_learner
from polysieve.experiments.pipeline.jobs import Job, Records, timed_warm
from polysieve.experiments.pipeline.plan import sample_of


def run(job: Job, key: str) -> Records:
    defences = job.settings["defences"]
    return fit_learners(job, key, {name: job.inputs[f"kept_{name}"][key] for name in defences})


def fit_learners(job: Job, key: str, weights: Mapping[str, np.ndarray]) -> Records:
    """Models and times by (defence, learner). Defences that agree on every row share one fit."""
    rows, X_ref = job.inputs["data"][key], job.inputs["reference"][sample_of(key)]
    fits, models, seconds = {}, {}, {}
    for defence, weight in weights.items():
        for learner in job.settings["learners"]:
            if (name := (learner, weight.tobytes())) not in fits:
                fits[name] = timed_warm(fit_learner, learner, rows.X, rows.y, weight, X_ref)
            models[defence, learner], seconds[defence, learner] = fits[name]
    return {"models": models, "seconds": seconds}
