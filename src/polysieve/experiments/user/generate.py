"""Read the user's training file."""

from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.tabular.options import ReadOptions
from polysieve.tabular.reading import read_table


def keys(job: Job) -> list[str]:
    return [job.scenario]


def run(job: Job, key: str) -> Records:
    options = ReadOptions(**job.settings["read"])
    table = read_table(job.inputs["train_file"], [job.settings["label"]], options)
    return {"clean": table, "truth": None}
