"""Run the default defence on the user's tables."""

from polysieve.experiments.pipeline.jobs import Job, Records, timed
from polysieve.tabular.inputs import join_tables
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.sifting import filter_inputs


def run(job: Job, key: str) -> Records:
    settings = job.settings
    tables = job.inputs["data"][key], job.inputs["reference"][key]
    inputs = join_tables(*tables, settings["label"], ReadOptions(**settings["read"]))
    cleaning, seconds = timed(filter_inputs, inputs, **settings["filter"])
    return {"kept": cleaning, "seconds": seconds}
