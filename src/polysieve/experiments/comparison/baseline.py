"""The oracle: each learner, trained on exactly the clean rows of the input."""

from polysieve.experiments.comparison.regress import fit_learners
from polysieve.experiments.peers.oracle import oracle_weight
from polysieve.experiments.pipeline.jobs import Job, Records


def run(job: Job, key: str) -> Records:
    return fit_learners(job, key, {"oracle": oracle_weight(job.inputs["planted"][key].clean)})
