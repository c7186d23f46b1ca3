"""Splitting a real data set. The generate and reference rules each make the same split."""

from dataclasses import replace

from polysieve.experiments.pipeline.jobs import Job
from polysieve.experiments.pipeline.plan import Entry
from polysieve.simulation.datasets import Split, split_dataset
from polysieve.simulation.latent import Latent
from polysieve.simulation.streams import stream


def split_real(job: Job, key: str, data: Entry) -> Split:
    settings = job.settings
    split = split_dataset(
        job.inputs[f"{data['dataset']}_file"],
        stream(settings["seed"], job.scenario, key, "split"),
        *(settings.get(part) for part in ("rows", "reference_rows", "test_rows")),
    )
    if not settings["normal_scores"]:
        return split
    # Raw columns are far from hypercontractive. The map is fitted to the reference part alone.
    encode = Latent(split.X_ref).encode
    return replace(split, X=encode(split.X), X_ref=encode(split.X_ref), X_test=encode(split.X_test))
