"""Fit the polynomial learner to the user's kept rows."""

from polysieve.experiments.pipeline.jobs import Job, Records, timed
from polysieve.learners.classifier import FilteredClassifier


def run(job: Job, key: str) -> Records:
    inputs, sieve, result = job.inputs["kept_ours"][key]
    model = FilteredClassifier(**job.settings["regression"])
    with inputs.in_users_terms():
        model, seconds = timed(model.fit_filtered, inputs.X, inputs.y, sieve, result)
    return {"models": model, "seconds": seconds}
