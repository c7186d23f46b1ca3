"""Draw the trusted, unlabelled sample: from the marginal, or a held-out part of real data."""

from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.experiments.pipeline.plan import sample_keys, split_sample
from polysieve.experiments.sampling.real import split_real
from polysieve.simulation.marginals import sample_marginal
from polysieve.simulation.streams import stream


def keys(job: Job) -> list[str]:
    return sample_keys(job.settings["data"], job.settings["seeds"])


def run(job: Job, key: str) -> Records:
    settings = job.settings
    data, _ = split_sample(key, settings["data"])
    if "dataset" in data:
        return {"reference": split_real(job, key, data).X_ref}
    rng = stream(settings["seed"], job.scenario, key, "reference")
    rows = settings["reference_rows"]
    return {"reference": sample_marginal(data["marginal"], rows, data["dimension"], rng)}
