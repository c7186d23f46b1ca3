"""Draw a clean sample, and apart from it the truth that results are measured against."""

from typing import Any

import numpy as np

from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.experiments.pipeline.plan import (
    Entry,
    label,
    sample_keys,
    split_sample,
    with_parameters,
)
from polysieve.experiments.sampling.real import split_real
from polysieve.experiments.sampling.records import Labelled, Truth
from polysieve.simulation.concepts import draw_concept
from polysieve.simulation.marginals import sample_marginal
from polysieve.simulation.noise import draw_noise
from polysieve.simulation.shifts import sample_shifted
from polysieve.simulation.streams import stream

# Enough to balance a concept, and to place a noisy region, to within half a percent.
PILOT_ROWS = 10_000
_CORRUPTIONS = ("noise", "noise_rate", "shift", "distance")


def keys(job: Job) -> list[str]:
    return sample_keys(job.settings["data"], job.settings["seeds"])


def run(job: Job, key: str) -> Records:
    data, replicate = split_sample(key, job.settings["data"])
    if "dataset" not in data:
        return _synthetic(job, data, replicate)
    split = split_real(job, key, data)
    train, test = Labelled(split.X, split.y), Labelled(split.X_test, split.y_test)
    return {
        "clean": train,
        "truth": Truth(_describe(data, replicate, train), None, test, train, test),
    }


def _synthetic(job: Job, data: Entry, replicate: int) -> Records:
    settings, marginal, dimension = job.settings, data["marginal"], data["dimension"]
    # Rates and distances stay out of the stream's name, so that a sweep keeps its concept.
    source = label({name: value for name, value in data.items() if name not in _CORRUPTIONS})

    def rng(part: str) -> np.random.Generator:
        return stream(settings["seed"], job.scenario, source, str(replicate), part)

    pilot = sample_marginal(marginal, PILOT_ROWS, dimension, rng("pilot"))
    concept = draw_concept(data["concept"], pilot, rng("concept"), **data.get("parameters", {}))
    noise = draw_noise(
        data.get("noise", "random"), data.get("noise_rate", 0), concept, pilot, rng("noise")
    )

    def draw(part: str) -> tuple[Labelled, Labelled]:
        """Rows of the input distribution, and rows of the ideal one: no shift, no noise."""
        draws, rows = rng(part), settings[part]
        X = ideal = sample_marginal(marginal, rows, dimension, draws)
        if "shift" in data:
            X = sample_shifted(data["shift"], marginal, data["distance"], rows, dimension, draws)
        return Labelled(X, noise.labels(X, draws)), Labelled(ideal, concept(ideal))

    (train, ideal_train), (test, ideal_test) = draw("rows"), draw("test_rows")
    about = _describe(data, replicate, train)
    return {"clean": train, "truth": Truth(about, concept, test, ideal_train, ideal_test)}


def _describe(data: Entry, replicate: int, train: Labelled) -> dict[str, Any]:
    return {
        "concept": data.get("dataset") or with_parameters(data["concept"], data),
        "marginal": data.get("marginal", "real"),
        "dimension": train.X.shape[1],
        "clean_rows": len(train.y),
        "noise": data.get("noise", "none"),
        "noise_rate": data.get("noise_rate", 0),
        "shift": data.get("shift", "none"),
        "distance": data.get("distance", 0),
        "seed": replicate,
    }
