"""Run one defence on every case."""

from polysieve.experiments.peers.defences import defend
from polysieve.experiments.pipeline.jobs import Job, Records, timed_warm
from polysieve.experiments.pipeline.plan import sample_of
from polysieve.simulation.streams import stream


def run(job: Job, key: str) -> Records:
    rows, X_ref = job.inputs["data"][key], job.inputs["reference"][sample_of(key)]
    seed = int(stream(job.settings["seed"], job.scenario, key, "defence").integers(2**31))
    weight, seconds = timed_warm(
        defend, job.settings["defence"], rows.X, rows.y, X_ref, rows.Q, rows.eta, seed
    )
    return {"kept": weight, "seconds": seconds}
