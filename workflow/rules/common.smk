import os
import sys
from pathlib import Path

# In a checkout, the jobs must run the code beside this file, whatever else is installed.
SOURCE = Path(str(workflow.current_basedir)).resolve().parents[1] / "src"
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))
    search_path = filter(None, [str(SOURCE), os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

from polysieve.experiments.pipeline.catalogue import CLAIMS, COMPUTED, ONLY_TIMED, Catalogue
from polysieve.experiments.pipeline.checks import checked_scenarios
from polysieve.experiments.pipeline.config import load_config
from polysieve.experiments.pipeline.fingerprint import fingerprint
from polysieve.experiments.pipeline.locations import ROOT, dataset_path
from polysieve.experiments.pipeline.sizing import needs, usable_cores
from polysieve.tabular.outputs import CERTIFICATE, REPORT, ROWS, clean_name, table_format

# `configfile:` would be skipped in a module, and the defaults with it.
try:
    config = load_config(ROOT, config)
    SCENARIOS = checked_scenarios(config)
except ValueError as error:
    raise WorkflowError(str(error)) from None

CATALOGUE = Catalogue(SCENARIOS.values(), config)
USERS = {entry["name"]: entry for entry in config["user_data"]}
ENVIRONMENT = str(ROOT / "envs/polysieve.yaml")
FORMATS = ("csv", "md", "tex", "html")
BESIDE_THE_TABLES = ("plot", "user_data", "memory_limit_mb", "compare_tolerance")
FIGURE = f"results/figures/{{table}}.{config['plot']['format']}"

# More jobs than this machine has cores or memory for would only slow each other down.
if "mem_mb" not in workflow.global_resources:
    workflow.register_resource("mem_mb", config["memory_limit_mb"])
if workflow.resource_settings.nodes is None and workflow.resource_settings.cores:
    workflow.register_resource("_cores", min(workflow.cores, usable_cores()))


wildcard_constraints:
    scenario=r"[\w-]+",
    method=r"\w+",
    table=r"\w+",


def code(script, *modules):
    """Stands in `params`, so that a job reruns when the code that it imports changes."""
    return fingerprint(ROOT / "workflow/scripts" / script, *modules)


def stage(name):
    """The `params` of a stage: the module to run, its settings, and the hash of its code."""

    def parameters(wildcards):
        modules, settings = SCENARIOS[wildcards.scenario].stage(name, wildcards.get("method"))
        return {"module": modules[0], "settings": settings, "code": code("stage.py", *modules)}

    return parameters


def need(name, resource):
    """A stage's processes, memory or minutes. Each retry asks for as much again."""

    def amount(wildcards, attempt=1):
        wanted = needs(SCENARIOS[wildcards.scenario], name, config["memory_limit_mb"])
        return getattr(wanted, resource) * (1 if resource == "processes" else attempt)

    return amount


def growing(amount):
    return lambda wildcards, attempt: amount * attempt


def source_files(part):
    """The files that a scenario's `train` or `reference` rows are read from."""

    def files(wildcards):
        if user := USERS.get(wildcards.scenario):
            if part == "train":
                return {"train_file": user["train"]}
            # The training file's column names help to find the reference's header.
            clean = {"data": f"results/stages/{wildcards.scenario}/clean.zip"}
            is_file = Path(user["reference"]).is_file()
            return clean | ({"reference_file": user["reference"]} if is_file else {})
        datasets = SCENARIOS[wildcards.scenario].datasets
        return {f"{name}_file": str(dataset_path(name)) for name in datasets}

    return files


def attacked_file(scenario, part):
    """The input rows (`data`) or their truth (`planted`), from `contaminate` or from `adapt`."""
    origin = "adapted" if SCENARIOS[scenario].adaptive else "contaminated"
    return f"results/stages/{scenario}/{origin}-{part}.zip"


def input_rows(wildcards):
    return attacked_file(wildcards.scenario, "data")


def kept_files(wildcards):
    return {
        f"kept_{method}": f"results/stages/{wildcards.scenario}/kept-{method}.zip"
        for method in SCENARIOS[wildcards.scenario].methods
    }


def seconds_files(wildcards):
    folder = f"results/timings/stages/{wildcards.scenario}"
    methods = SCENARIOS[wildcards.scenario].methods
    filters = {f"seconds_{method}": f"{folder}/kept-{method}.zip" for method in methods}
    return filters | {"seconds_models": f"{folder}/models.zip"}


def baseline_inputs(wildcards):
    """The paper's tables start from the ideal sample, and the oracle from the planted rows."""
    if SCENARIOS[wildcards.scenario].theorem:
        return {"truth": f"results/stages/{wildcards.scenario}/truth.zip"}
    return {part: attacked_file(wildcards.scenario, part) for part in ("data", "planted")}


def truth_files(wildcards):
    """Nobody knows the truth about a user's file."""
    if wildcards.scenario in USERS:
        return {}
    folder = f"results/stages/{wildcards.scenario}"
    planted = attacked_file(wildcards.scenario, "planted")
    return {
        "truth": f"{folder}/truth.zip",
        "planted": planted,
        "baseline": f"{folder}/baseline.zip",
    }


def scenario_files(pattern):
    def files(wildcards):
        if not (sources := CATALOGUE.sources(wildcards.table)):
            raise WorkflowError(f"No entry of `scenarios` has table: {wildcards.table}.")
        return [pattern.format(**source) for source in sources]

    return files


def caption(name):
    return (ROOT / f"workflow/report/{name}.rst").read_text(encoding="utf-8")


def in_report(path, kind):
    """Place an output in the report, under the claim that its table bears on."""
    return report(
        path,
        caption="../report/caption.rst",
        category=lambda wildcards: CLAIMS[wildcards.table],
        labels=lambda wildcards: {"name": wildcards.table, "kind": kind},
    )


def table_files(name):
    folders = ["tables"] * (name != ONLY_TIMED) + ["timings"] * (name in CATALOGUE.timings)
    tables = [f"results/{folder}/{name}.{suffix}" for folder in folders for suffix in FORMATS]
    return [*tables, FIGURE.format(table=name)]


def user_files(name):
    names = (ROWS, clean_name(USERS[name]["train"]), REPORT, CERTIFICATE, "model.npz")
    summary = f"results/stages/{name}/measurements.csv"
    return [*(f"results/user_data/{name}/{file}" for file in names), summary]
