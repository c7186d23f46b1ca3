from inspect import signature
from pathlib import Path

import pandas as pd
import pytest
import yaml

from polysieve.defence.defence import PARTS
from polysieve.experiments.peers.learners import LEARNERS
from polysieve.experiments.pipeline.catalogue import TABLES
from polysieve.experiments.pipeline.checks import check_degrees, checked_scenarios
from polysieve.experiments.pipeline.config import SCHEMA, load_config
from polysieve.experiments.pipeline.keys import grid
from polysieve.experiments.pipeline.resources import needs
from polysieve.experiments.pipeline.scenarios import table_names
from polysieve.experiments.tables.stated import with_class
from polysieve.simulation import backdoors
from polysieve.theory.lower_bounds.table import CONSTRUCTIONS
from polysieve.theory.stated_bounds import stated_bounds

ROOT = Path(__file__).parents[2]
DATA = {"marginal": "gaussian", "concept": "halfspace", "dimension": 3}


def scenario(data=(), attack=(), **changes):
    attacks = [{"adversary": "cluster", "eta": 0.1, **dict(attack)}]
    entry = {"name": "one", "table": "bounded", "data": [DATA | dict(data)], "attacks": attacks}
    return {"scenarios": [entry | changes], "degrees": []}


def load(overlay):
    config = load_config(ROOT, overlay)
    return config, checked_scenarios(config)


def shipped(name):
    return load(yaml.safe_load((ROOT / f"config/{name}.yaml").read_text(encoding="utf-8")))


@pytest.mark.parametrize("name", ["config", "small", "full"])
def test_each_shipped_configuration_is_valid_and_gives_every_table(name):
    config, scenarios = shipped(name)
    assert table_names(scenarios.values(), config) == list(TABLES)


@pytest.mark.parametrize("name", ["config", "full"])
def test_every_row_of_the_papers_tables_has_a_scenario(name):
    runs = pd.DataFrame(
        {"table": entry.table, **data}
        for entry in shipped(name)[1].values()
        for data in grid(*entry.settings["data"])
        if "concept" in data
    )
    keys = ["table", "concept_class", "marginal"]
    stated = stated_bounds().query("table in ['bounded', 'heavy', 'label_noise']")
    wanted, run = (set(frame[keys].itertuples(index=False)) for frame in (stated, with_class(runs)))
    assert wanted - run == set()


@pytest.mark.parametrize("name", ["config", "full"])
def test_the_ablation_switches_off_every_part(name):
    variants = shipped(name)[1]["ablation"].defences["ours"]["variants"]
    assert {variant["without"] for variant in variants} == {"nothing", *PARTS}


@pytest.mark.parametrize(
    ("overlay", "words"),
    [
        ({"seedz": 3}, "seedz"),
        ({"seeds": 0}, "seeds"),
        ({"filter": {"solver": "slow"}}, "filter.solver"),
        ({"filter": {"epsilon": 0.3}}, "filter.epsilon"),
        ({"peers": {"defences": ["magic"]}}, "peers.defences"),
        ({"peers": {"defences": ["ours", {"name": "ours"}]}}, "used twice"),
        ({"peers": {"learners": ["magic"]}}, "peers.learners"),
        (scenario(attacks=[{"difference": "rounding"}]), "no harmless"),
        (scenario(table="peers", attacks=[{"difference": "round"}]), r"attacks\[0\].difference"),
        (scenario(table="backdoors"), r"data\[0\].*wide"),
        (scenario(table="peers", attacks=[{"backdoor": "trigger"}]), r"attacks\[0\].*backdoors"),
        (scenario(table="peers", attacks=[{"difference": "units", "Q": 2}]), "adversary"),
        ({"plot": {"palette": "no such"}}, "plot.palette"),
        ({"lower_bounds": [{"construction": "nope"}]}, r"lower_bounds\[0\].construction"),
        (scenario(data={"dimension": [3, 0]}), r"scenarios\[0\].data\[0\].dimension\[1\]"),
        (scenario(data={"concept": "halfspaces"}), r"data\[0\].concept.*Choose one of"),
        (scenario(data={"parameters": {"k": 2}}), r"data\[0\].parameters"),
        (scenario(data={"noise": "random"}), "noise_rate"),
        (scenario(data={"marginal": "cube", "shift": "far", "distance": 0.1}), r"data\[0\].shift"),
        (scenario(attack={"eta": 1.5}), r"attacks\[0\].eta"),
        (scenario(attack={"Q": 2}), r"attacks\[0\].Q"),
        (scenario(attack={"adversary": "adaptive"}), "scenario of its own"),
        (scenario(attacks=[{"adversary": "shell"}]), "no budget"),
        (scenario(table="testable"), "not attacks"),
        (scenario(name="../up"), r"scenarios\[0\].name"),
        (scenario(rows=10**9), "'one'.*memory_limit_mb"),
        (scenario(data={"dimension": 200}), "'one'.*features"),
        ({"scenarios": scenario()["scenarios"] * 2}, "used twice"),
        (
            {"user_data": [{"name": "a", "train": "absent.csv", "reference": "b", "label": "y"}]},
            r"user_data\[0\].train",
        ),
    ],
)
def test_a_bad_configuration_is_refused_by_key(overlay, words):
    with pytest.raises(ValueError, match=words):
        load({"degrees": [], **overlay})


def test_the_schema_names_every_construction_and_its_options():
    schema = yaml.safe_load((ROOT / SCHEMA).read_text(encoding="utf-8"))["$defs"]["construction"]
    assert schema["properties"]["construction"]["enum"] == list(CONSTRUCTIONS)
    options = {name for make in CONSTRUCTIONS.values() for name in signature(make).parameters}
    assert options - {"seed", "shape"} <= set(schema["propertyNames"]["enum"])


def test_numbers_that_arrive_as_text_are_read_but_names_are_not():
    config, scenarios = load(scenario(name="007") | {"rows": "1e3", "filter": {"epsilon": "0.05"}})
    assert (config["rows"], config["filter"]["epsilon"], config["filter"]["R"]) == (1000, 0.05, 2)
    assert list(scenarios) == ["007"]


def test_the_schema_names_every_learner_and_sampled_table():
    schema = yaml.safe_load((ROOT / SCHEMA).read_text(encoding="utf-8"))["$defs"]
    assert schema["peers"]["properties"]["learners"]["items"]["enum"] == list(LEARNERS)
    wide = schema["data"]["then"]["properties"]["wide"]
    backdoor = schema["attack"]["then"]["properties"]["backdoor"]
    assert wide["else"]["enum"] == list(backdoors.DATA)
    assert backdoor["else"]["enum"] == list(backdoors.ATTACKS)
    unsampled = {"overview", "degrees", "constants", "lower_bounds"}
    assert set(schema["scenario"]["properties"]["table"]["enum"]) == set(TABLES) - unsampled


def test_a_list_of_parameters_is_a_sweep():
    swept = scenario(data={"concept": "intersection", "parameters": {"k": [2, 4]}})
    assert [data["parameters"] for data in load(swept)[1]["one"].data] == [{"k": 2}, {"k": 4}]


def test_a_bad_concept_of_the_degrees_table_is_refused_by_key():
    entry = {"concept": "majority", "marginal": "cube", "dimension": 3, "l1_error": [1]}
    with pytest.raises(ValueError, match=r"degrees\[1\].*majorty"):
        check_degrees([entry, entry | {"concept": "majorty"}])


def test_resources_follow_the_size_and_the_measured_time():
    resources = {"threads": 8, "seconds_per_case": 60}
    small, large = (
        needs(
            load(scenario(data={"dimension": d}, rows=n, seeds=80, resources=resources))[1]["one"],
            7000,
        )
        for d, n in ((3, 1000), (12, 200_000))
    )
    assert (small.threads, small.runtime) == (8, 5 + 3 * 10)
    assert large.threads < 8 and large.runtime > small.runtime and large.mem_mb <= 7000
