"""What a schema cannot check: names against the library, and sizes against memory."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from polysieve.experiments.peers.defences import DEFENCES
from polysieve.experiments.peers.learners import LEARNERS
from polysieve.experiments.pipeline.config import config_error
from polysieve.experiments.pipeline.plan import Entry, grid
from polysieve.experiments.pipeline.scenarios import ADAPTIVE, Scenario, UserData
from polysieve.experiments.pipeline.sizing import check_memory
from polysieve.experiments.sampling import adapt
from polysieve.learners.theorems import bounded_arguments
from polysieve.polynomials.marginals import MARGINALS as NAMED_REFERENCES
from polysieve.simulation.adversaries import ADVERSARIES
from polysieve.simulation.concepts import CONCEPTS
from polysieve.simulation.datasets import DATASETS
from polysieve.simulation.marginals import MARGINALS
from polysieve.simulation.noise import NOISES
from polysieve.simulation.registry import check_parameters, look_up
from polysieve.simulation.shifts import sample_shifted

_ADVERSARIES: dict[str, Any] = {**ADVERSARIES, ADAPTIVE: adapt.search}
_REGISTRIES: dict[str, Mapping[str, Any]] = {
    "concept": CONCEPTS,
    "dataset": DATASETS,
    "marginal": MARGINALS,
    "noise": NOISES,
}


def checked_scenarios(config: Mapping[str, Any]) -> dict[str, Scenario | UserData]:
    """Every entry of ``scenarios`` and ``user_data``, by name."""
    names = Counter(entry["name"] for entry in (*config["scenarios"], *config["user_data"]))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise config_error("scenarios", f"the name {repeated[0]!r} is used twice. Rename one.")
    scenarios: dict[str, Scenario | UserData] = {}
    for number, entry in enumerate(config["scenarios"]):
        scenario = scenarios[entry["name"]] = Scenario.from_config(entry, config)
        _check_scenario(f"scenarios[{number}]", scenario)
    for number, entry in enumerate(config["user_data"]):
        scenarios[entry["name"]] = UserData(entry["name"], entry)
        for key in ("train", "reference"):
            is_marginal = key == "reference" and entry[key].lower() in NAMED_REFERENCES
            if not (is_marginal or Path(entry[key]).is_file()):
                raise config_error(f"user_data[{number}].{key}", f"no file {entry[key]}")
    for name, any_scenario in scenarios.items():
        with _blame(f"scenario {name!r}"):
            check_memory(any_scenario, config["memory_limit_mb"])
    return scenarios


def _check_scenario(key: str, scenario: Scenario) -> None:
    settings = scenario.settings
    for number, entry in enumerate(settings["data"]):
        for data in grid(entry):
            _check_data(f"{key}.data[{number}]", data)
    for number, entry in enumerate(settings["attacks"]):
        for attack in grid(entry):
            _check_attack(f"{key}.attacks[{number}]", attack, scenario)
    if scenario.theorem == "4.2":
        with _blame(f"filter.epsilon, for {key}"):
            for point in grid(settings["filter"]):
                bounded_arguments(1, point["degree"], point["epsilon"])
    registries: dict[str, Mapping[str, Any]] = {"defence": DEFENCES, "learner": LEARNERS}
    for kind, registry in registries.items():
        with _blame(f"peers.{kind}s"):
            for name in settings["peers"][f"{kind}s"]:
                look_up(registry, name, kind)


def _check_data(key: str, data: Entry) -> None:
    for name in data.keys() & _REGISTRIES:
        with _blame(f"{key}.{name}"):
            look_up(_REGISTRIES[name], data[name], name)
    if "concept" in data:
        with _blame(f"{key}.parameters"):
            check_parameters(CONCEPTS[data["concept"]], data.get("parameters", {}), data["concept"])
    if "shift" in data:
        with _blame(f"{key}.shift"):
            rng = np.random.default_rng(0)
            sample_shifted(
                data["shift"], data["marginal"], data["distance"], 1, data["dimension"], rng
            )


def _check_attack(key: str, attack: Entry, scenario: Scenario) -> None:
    name = attack["adversary"]
    if scenario.adaptive and (name != ADAPTIVE or scenario.theorem):
        raise config_error(key, "give the adaptive attack a scenario of its own, with table: peers")
    with _blame(f"{key}.adversary"):
        adversary = look_up(_ADVERSARIES, name, "adversary")
    with _blame(f"{key}.parameters"):
        check_parameters(adversary, attack.get("parameters", {}), name)
    if name != "none" and not attack.keys() & {"eta", "Q"}:
        raise config_error(key, f"{name!r} has no budget. Give eta, Q or both.")
    if name != "none" and scenario.theorem in ("A.3", "4.8"):
        raise config_error(key, f"the table {scenario.table} takes noise and shifts, not attacks")
    if attack.get("Q", 1) > 1 and scenario.theorem == "4.2":
        raise config_error(f"{key}.Q", "bounded contamination adds no rows. Use table: heavy.")


@contextmanager
def _blame(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise config_error(key, error) from None
