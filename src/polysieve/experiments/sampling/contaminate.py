"""Let each of the scenario's adversaries attack each clean sample."""

from typing import Any

from polysieve.experiments.pipeline.jobs import Job, Records
from polysieve.experiments.pipeline.plan import (
    Entry,
    attack_of,
    case_keys,
    sample_of,
    with_parameters,
)
from polysieve.experiments.sampling.records import Input, Planted
from polysieve.simulation.contamination import Contaminated, contaminate
from polysieve.simulation.streams import stream


def keys(job: Job) -> list[str]:
    return case_keys(job.inputs["clean"], job.settings["attacks"])


def run(job: Job, key: str) -> Records:
    attack = attack_of(key, job.settings["attacks"])
    X, y = job.inputs["clean"][sample_of(key)]
    rows = contaminate(
        X,
        y,
        attack["adversary"],
        **adversary_arguments(job, key, attack),
        **attack.get("parameters", {}),
    )
    return case_records(rows, attack)


def adversary_arguments(job: Job, key: str, attack: Entry) -> dict[str, Any]:
    return {
        "rng": stream(job.settings["seed"], job.scenario, key, "attack"),
        "concept": job.inputs["truth"][sample_of(key)].concept,
        **_budget(attack),
    }


def case_records(rows: Contaminated, attack: Entry) -> Records:
    about = {"adversary": with_parameters(attack["adversary"], attack), **_budget(attack)}
    return {"data": Input(rows.X, rows.y, **_budget(attack)), "planted": Planted(about, rows.clean)}


def _budget(attack: Entry) -> dict[str, float]:
    return {"eta": attack.get("eta", 0), "Q": attack.get("Q", 1)}
