"""The same learner on ideal data. Its test error is the measured ε."""

from polysieve.experiments.paper.regress import fit
from polysieve.experiments.pipeline.jobs import Job, Records


def keys(job: Job) -> list[str]:
    return list(job.inputs["truth"])


def run(job: Job, key: str) -> Records:
    (X, y), X_ref = job.inputs["truth"][key].ideal_train, job.inputs["reference"][key]
    return {"models": {degree: fit(X, y, X_ref, degree) for degree in job.settings["degrees"]}}
