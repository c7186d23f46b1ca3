"""A user's file brings its own poison, so nothing is added and nothing is known."""

from polysieve.experiments.pipeline.jobs import Job, Records


def keys(job: Job) -> list[str]:
    return list(job.inputs["clean"])


def run(job: Job, key: str) -> Records:
    return {"data": job.inputs["clean"][key], "planted": None}
