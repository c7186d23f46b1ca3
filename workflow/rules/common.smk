import os
import sys
from pathlib import Path

# In a checkout, the jobs must run the code beside this file, whatever else is installed.
SOURCE = Path(str(workflow.current_basedir)).resolve().parents[1] / "src"
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))
    search_path = filter(None, [str(SOURCE), os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

# glibc otherwise returns each large array to the system at once, which costs a job up to a tenth.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**27))

from polysieve.experiments.peers.defences import DEFENCES
from polysieve.experiments.pipeline.catalogue import COMPUTED, ONLY_TIMED, TABLES
from polysieve.experiments.pipeline.checks import check_degrees, checked_scenarios
from polysieve.experiments.pipeline.config import load_config
from polysieve.experiments.pipeline.fingerprint import fingerprint
from polysieve.experiments.pipeline.keys import grid
from polysieve.experiments.pipeline.locations import ROOT, dataset_path
from polysieve.experiments.pipeline.resources import needs
from polysieve.experiments.pipeline.scenarios import largest_runs, sources, table_names
from polysieve.tabular.outputs import CERTIFICATE, REPORT, ROWS, clean_name, table_format

# `configfile:` would be skipped in a module, and the defaults with it.
try:
    overlay, config = config, load_config(ROOT, config)
    SCENARIOS = checked_scenarios(config)
    if overlay.get("degrees"):
        check_degrees(config["degrees"])
except ValueError as error:
    raise WorkflowError(str(error)) from None

NAMES = table_names(SCENARIOS.values(), config)
REPRODUCIBLE = [name for name in NAMES if name != ONLY_TIMED]
NEEDS = {name: needs(scenario, config["memory_limit_mb"]) for name, scenario in SCENARIOS.items()}
USERS = {entry["name"]: entry for entry in config["user_data"]}
ENVIRONMENT = str(ROOT / "envs/polysieve.yaml")
FORMATS = ("csv", "md", "tex", "html")
BESIDE_THE_TABLES = ("plot", "user_data", "memory_limit_mb", "compare_tolerance", "resources")
# Of the learners, only that of `error_bound` runs the default defence.
BOUNDING = (("polysieve.experiments.stages.learning", "polysieve.experiments.stages.bounding"),)
FIGURE = f"results/figures/{{table}}.{config['plot']['format']}"

if "mem_mb" not in workflow.global_resources:
    workflow.register_resource("mem_mb", config["memory_limit_mb"])


wildcard_constraints:
    scenario=r"[\w-]+",
    method=r"\w+",
    table=r"\w+",


def scenario(wildcards):
    return SCENARIOS[wildcards.scenario]


def code(script, *modules, unused=()):
    """Stands in `params`, so that a job reruns when the code that it imports changes."""
    return fingerprint(ROOT / "workflow/scripts" / script, *modules, unused=unused)


def filter_code(wildcards):
    """A learner's filter step runs no regression, unless it is the exact solver's."""
    modules = ["polysieve.learners.paper"]
    if scenario(wildcards).settings["filter"]["solver"] != "exact":
        modules.append("polysieve.filtering.exact")
    return code("filter.py", unused=tuple((name, "polysieve.regression") for name in modules))


def learner_code(script):
    """A scenario trains either the paper's L1 regression, which runs no filter, or the peers'."""
    stage, paper = "polysieve.experiments.stages.learning", "polysieve.learners.paper"
    for_paper = ((stage, "polysieve.experiments.peers"), (paper, "polysieve.filtering"))

    def hashed(wildcards):
        unused = for_paper if scenario(wildcards).theorem else ((stage, paper),)
        return code(script, unused=unused + BOUNDING * (scenario(wildcards).table != "error_bound"))

    return hashed


def defence(wildcards):
    return scenario(wildcards).defences[wildcards.method]


def defence_code(script):
    return lambda wildcards: code(script, DEFENCES[defence(wildcards)["defence"]], unused=BOUNDING)


def scenario_threads(wildcards):
    return NEEDS[wildcards.scenario].threads


def growing(amount):
    """A number, or the name of one of a scenario's needs. Each retry asks for as much again."""
    if isinstance(amount, str):
        return lambda wildcards, attempt: getattr(NEEDS[wildcards.scenario], amount) * attempt
    return lambda wildcards, attempt: amount * attempt


def stage_files(name, *stems):
    return [f"results/stages/{name}/{stem}.npz" for stem in stems]


def dataset_files(wildcards):
    return {name: str(dataset_path(name)) for name in scenario(wildcards).datasets}


def attacked_files(name, stem, method=None):
    """The cases of a scenario. Under the adaptive attack, each defence has its own."""
    if not SCENARIOS[name].adaptive:
        return stage_files(name, stem)
    # `none` runs on them all, to show what each attack does to an undefended learner.
    methods = SCENARIOS[name].methods if method in (None, "none") else [method]
    return stage_files(name, *(f"{stem}-{against}" for against in methods))


def input_files(wildcards):
    return attacked_files(wildcards.scenario, "input", wildcards.get("method"))


def planted_files(wildcards):
    return attacked_files(wildcards.scenario, "planted")


def kept_files(wildcards):
    return stage_files(wildcards.scenario, *(f"kept-{m}" for m in scenario(wildcards).methods))


def prediction_files(wildcards):
    baseline = ["baseline"] * bool(TABLES[scenario(wildcards).table].baselines)
    return stage_files(wildcards.scenario, "predictions", *baseline)


def files_to_differ(wildcards):
    """A harmless difference changes the reference and the test rows too."""
    stems = ["test", "truth", "reference", "reference-labels"] * scenario(wildcards).differs
    return stage_files(wildcards.scenario, *stems)


def label_files(wildcards):
    """Only a defence that is granted trusted labels gets the reference's."""
    if not any(settings.get("trusted_labels") for settings in defence(wildcards)["variants"]):
        return []
    changed = ["changed-labels"] * scenario(wildcards).differs
    return stage_files(wildcards.scenario, "reference-labels", *changed)


def rows_for_sums(wildcards):
    """Part 2 of Theorem 3.2 is measured on the rows themselves."""
    return stage_files(
        wildcards.scenario, *["input", "test"] * (scenario(wildcards).theorem == "3.2")
    )


def table_sources(wildcards):
    if wildcards.table in COMPUTED:
        return [{}]
    if not (found := sources(wildcards.table, SCENARIOS.values())):
        raise WorkflowError(f"No entry of `scenarios` has table: {wildcards.table}.")
    return found


def measurement_files(wildcards):
    if wildcards.table in COMPUTED:
        return [f"results/stages/{wildcards.table}.csv"]
    return [f"results/stages/{s['scenario']}/measurements.csv" for s in table_sources(wildcards)]


def timing_files(wildcards):
    return [f"results/timings/stages/{s['scenario']}/timings.csv" for s in table_sources(wildcards)]


def table_module(package, wildcards):
    return f"polysieve.experiments.{package}.{TABLES[wildcards.table].module}"


def caption(name):
    return (ROOT / f"workflow/report/{name}.rst").read_text(encoding="utf-8")


def in_report(path, kind):
    """Place an output in the report, under the claim that its table bears on."""
    return report(
        path,
        caption="../report/caption.rst",
        category=lambda wildcards: TABLES[wildcards.table].claim,
        labels=lambda wildcards: {"name": wildcards.table, "kind": kind},
    )


def table_files(name):
    folders = ["tables"] * (name != ONLY_TIMED) + ["timings"] * TABLES[name].timed
    tables = [f"results/{folder}/{name}.{suffix}" for folder in folders for suffix in FORMATS]
    return [*tables, FIGURE.format(table=name)]


def user_sources(wildcards):
    """The reference may be the name of a marginal, and then is no file."""
    entry = USERS[wildcards.name]
    tables = [entry[key] for key in ("train", "reference") if Path(entry[key]).is_file()]
    return tables + entry.get("reference_labels", [])


def user_memory(wildcards, input, attempt):
    return int(1400 + 12 * input.size_mb) * attempt


def user_files(name):
    names = (ROWS, clean_name(USERS[name]["train"]), REPORT, CERTIFICATE, "model.npz")
    return [f"results/user_data/{name}/{file}" for file in names]
