"""What a schema cannot check: names against the library, and sizes against memory."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from polysieve.experiments.peers.defences import DEFENCES
from polysieve.experiments.pipeline.config import config_error
from polysieve.experiments.pipeline.keys import Entry, grid
from polysieve.experiments.pipeline.resources import needs
from polysieve.experiments.pipeline.scenarios import ADAPTIVE, THEOREM, Scenario
from polysieve.learners.theorems import bounded_arguments
from polysieve.polynomials.marginals import MARGINALS as NAMED_REFERENCES
from polysieve.simulation.adversaries import ADVERSARIES
from polysieve.simulation.concepts import CONCEPTS
from polysieve.simulation.datasets import DATASETS
from polysieve.simulation.marginals import MARGINALS
from polysieve.simulation.noise import NOISES
from polysieve.simulation.registry import check_parameters, look_up
from polysieve.simulation.shifts import sample_shifted

_REGISTRIES: dict[str, Mapping[str, Any]] = {
    "concept": CONCEPTS,
    "dataset": DATASETS,
    "marginal": MARGINALS,
    "noise": NOISES,
}
_WIDE_ONLY = "table: backdoors takes `wide` data and `backdoor` attacks, and no other table does"


def checked_scenarios(config: Mapping[str, Any]) -> dict[str, Scenario]:
    """Every entry of ``scenarios``, by name, once they and ``user_data`` are found sound."""
    _check_unique("scenarios", (e["name"] for e in (*config["scenarios"], *config["user_data"])))
    scenarios = {}
    for number, entry in enumerate(config["scenarios"]):
        scenario = scenarios[entry["name"]] = Scenario.from_config(entry, config)
        _check_scenario(f"scenarios[{number}]", scenario)
        with _blame(f"scenario {scenario.name!r}"):
            needs(scenario, config["memory_limit_mb"])
    for number, entry in enumerate(config["user_data"]):
        for key in ("train", "reference"):
            is_marginal = key == "reference" and entry[key].lower() in NAMED_REFERENCES
            if not (is_marginal or Path(entry[key]).is_file()):
                raise config_error(f"user_data[{number}].{key}", f"no file {entry[key]}")
    return scenarios


def check_degrees(entries: list[Entry]) -> None:
    """Kept apart, since it loads the solvers, which every start would pay for."""
    from polysieve.theory.degrees.table import checked_concept

    for number, entry in enumerate(entries):
        with _blame(f"degrees[{number}]"):
            checked_concept(entry)


def _check_unique(key: str, names: Iterable[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise config_error(key, f"the name {repeated[0]!r} is used twice. Rename one.")


def _check_scenario(key: str, scenario: Scenario) -> None:
    settings = scenario.settings
    for number, entry in enumerate(settings["data"]):
        for data in grid(entry):
            if ("wide" in data) != (scenario.table == "backdoors"):
                raise config_error(f"{key}.data[{number}]", _WIDE_ONLY)
            _check_data(f"{key}.data[{number}]", data)
    for number, entry in enumerate(settings["attacks"]):
        for attack in grid(entry):
            _check_attack(f"{key}.attacks[{number}]", attack, scenario)
    if scenario.theorem == "4.2":
        with _blame(f"filter.epsilon, for {key}"):
            for point in grid(settings["filter"]):
                bounded_arguments(1, point["degree"], point["epsilon"])
    names = [e if isinstance(e, str) else e["name"] for e in settings["peers"]["defences"]]
    _check_unique("peers.defences", [*names, THEOREM, "clean", "oracle"])
    with _blame("peers.defences"):
        for method in scenario.defences.values():
            look_up(DEFENCES, method["defence"], "defence")


def _check_data(key: str, data: Entry) -> None:
    for name in data.keys() & _REGISTRIES:
        with _blame(f"{key}.{name}"):
            look_up(_REGISTRIES[name], data[name], name)
    if "concept" in data:
        with _blame(f"{key}.parameters"):
            check_parameters(CONCEPTS[data["concept"]], data.get("parameters", {}), data["concept"])
    if "shift" in data:
        with _blame(f"{key}.shift"):
            law = (data["shift"], data["marginal"], data["distance"])
            rng = np.random.default_rng(0)
            sample_shifted(*law, 1, data["dimension"], rng, **data.get("shift_parameters", {}))


def _check_attack(key: str, attack: Entry, scenario: Scenario) -> None:
    name = attack.get("adversary")
    if scenario.adaptive and (name != ADAPTIVE or scenario.theorem):
        raise config_error(key, "give the adaptive attack a scenario of its own, with table: peers")
    if ("backdoor" in attack) != (scenario.table == "backdoors"):
        raise config_error(key, _WIDE_ONLY)
    if "difference" in attack:
        _check_difference(key, attack, scenario)
    if name is None:
        return
    with _blame(f"{key}.adversary"):
        adversary: Any = look_up({**ADVERSARIES, ADAPTIVE: _search}, name, "adversary")
    with _blame(f"{key}.parameters"):
        check_parameters(adversary, attack.get("parameters", {}), name)
    if name != "none" and not attack.keys() & {"eta", "Q"}:
        raise config_error(key, f"{name!r} has no budget. Give eta, Q or both.")
    if name != "none" and scenario.theorem in ("A.3", "4.8"):
        raise config_error(key, f"the table {scenario.table} takes noise and shifts, not attacks")
    if attack.get("Q", 1) > 1 and scenario.theorem == "4.2":
        raise config_error(f"{key}.Q", "bounded contamination adds no rows. Use table: heavy.")


def _check_difference(key: str, attack: Entry, scenario: Scenario) -> None:
    from polysieve.simulation.harmless import HARMLESS

    if scenario.adaptive:
        raise config_error(key, "the adaptive attack takes no harmless differences")
    if scenario.theorem:
        raise config_error(key, f"the table {scenario.table} takes no harmless differences")
    with _blame(f"{key}.difference"):
        look_up(HARMLESS, attack["difference"], "difference")


def _search(budget: int = 0, learner: str = "") -> None:
    """Stands for the adaptive attack's parameters, without the import of its learners."""


@contextmanager
def _blame(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise config_error(key, error) from None
