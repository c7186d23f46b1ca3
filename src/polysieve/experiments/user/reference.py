"""Read the user's trusted file, or pass on the name of a marginal."""

from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.tabular.inputs import read_reference
from polysieve.tabular.options import ReadOptions


def run(job: Job, key: str) -> Records:
    source = job.inputs.get("reference_file", job.settings["reference"])
    options = ReadOptions(**job.settings["read"])
    return {"reference": read_reference(source, job.inputs["data"][key], options)}
