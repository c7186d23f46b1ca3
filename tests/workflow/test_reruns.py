"""Each kind of change reruns exactly the jobs that it can affect. All are dry runs."""

import os
import re
from pathlib import Path

PAPER = [
    "hidden",
    "heavy-sweep",
    "bounded",
    "heavy",
    "label-noise",
    "testable",
    "filter-guarantee",
    "degree-sweep",
    "dimension-sweep",
]
FILTERED = set(PAPER) - {"label-noise"}
SUMMARIES = ("tables/", "timings/", "figures/", "theory/", "manifest")


def stages(jobs):
    return {job for job in jobs if not job.startswith(SUMMARIES)}


def each(scenarios, *names):
    return {f"{scenario}/{name}" for scenario in scenarios for name in names}


def after_code_edit(project, module):
    with project.edited(f"src/polysieve/{module}", lambda text: text + "\nEDITED = True\n"):
        return project.planned()


def test_a_touch_a_comment_and_a_moved_folder_rerun_nothing(built):
    inputs = [built.root / "train.csv", built.root / "results/stages/heavy/input.npz"]
    for folder in ("src", "workflow", "config", "resources"):
        inputs += (built.root / folder).rglob("*")
    for path in inputs:
        os.utime(path)
    home = built.root
    built.root = home.rename(home.with_name("moved"))
    try:
        reword = lambda text: "# A comment.\n" + text.replace('"""', '"""Reworded. ', 1)  # noqa: E731
        with built.edited("src/polysieve/filtering/iterative.py", reword):
            assert "Nothing to be done" in built.run("--dry-run")
    finally:
        built.root = built.root.rename(home)


def test_regression_code_reruns_no_data_stage_and_no_filter(built):
    jobs = after_code_edit(built, "regression/threshold.py")
    assert each(PAPER, "regress", "baseline", "evaluate") <= jobs
    # The adaptive attack trains a learner, so that scenario starts again from `adapt`.
    early = {
        job
        for job in stages(jobs)
        if re.search("/(generate|contaminate|reference|filter|defend-)", job)
    }
    assert early <= each(["peers-adaptive"], "defend-none", "defend-ours")


def test_regression_settings_rerun_regression_onwards(built):
    with built.configured(regression={"degree": 3}):
        jobs = built.planned()
    assert stages(jobs) == each(PAPER, "regress", "baseline", "evaluate")


def test_filter_code_reruns_the_filter_onwards(built):
    jobs = stages(after_code_edit(built, "filtering/iterative.py"))
    assert {job for job in jobs if job.split("/")[0] in PAPER} == each(
        FILTERED, "filter", "regress", "evaluate"
    )
    assert not jobs & each(["peers"], "generate", "contaminate", "defend-sever", "baseline")


def test_filter_settings_rerun_the_filter_onwards(built):
    with built.configured(filter={"rule": "largest_excess"}):
        jobs = stages(built.planned())
    assert jobs == each(FILTERED, "filter", "regress", "evaluate")


def test_the_default_defence_reruns_no_stage_of_the_papers_tables(built):
    jobs = after_code_edit(built, "learners/polynomial_filter.py")
    assert not [job for job in jobs if job.split("/")[0] in PAPER]
    # The Massart rows of the lower bounds also measure this defence.
    tables = "peers", "ablation", "trusted_labels", "error_bound", "backdoors", "lower_bounds"
    assert {job for job in jobs if "tables/" in job} == each(["tables"], *tables)
    assert {"peers/defend-ours", "peers-adaptive/adapt-ours", "mine/deliver"} <= jobs
    assert not jobs & {"peers/defend-sever", "peers-adaptive/adapt-none"}


def test_plot_style_reruns_figures_only(built):
    figures = {f"figures/{path.stem}" for path in (built.root / "results/figures").iterdir()}
    with built.configured(plot={"dpi": 60, "palette": "deep"}):
        assert built.planned() == figures
    assert after_code_edit(built, "experiments/figures/style.py") == figures


def test_a_new_scenario_runs_its_own_jobs_and_then_its_table(built):
    scenarios = built.config["scenarios"]
    added = next(entry for entry in scenarios if entry["name"] == "testable") | {"name": "new"}
    with built.configured(scenarios=[added, *scenarios]):
        jobs = built.planned()
    own = [
        "generate",
        "reference",
        "contaminate",
        "filter",
        "defend-none",
        "defend-norm_clip",
        "regress",
        "baseline",
        "evaluate",
    ]
    assert jobs == each(["new"], *own) | {"tables/testable", "figures/testable", "manifest"}


def test_a_users_file_reruns_only_what_depends_on_it(built):
    with built.edited("reference.csv", lambda text: text.rsplit("\n", 2)[0] + "\n"):
        jobs = built.planned()
    assert jobs == {"mine/deliver"}


def test_no_learner_is_handed_the_truth(built):
    def inputs(printed):
        lines = re.findall(r"^rule (?:filter|defend|regress):\n\s+input: (.*)", printed, re.M)
        names = (Path(path).stem for line in lines for path in line.split(", "))
        return {re.sub(r"^(kept|input)-.*", r"\1", name) for name in names}

    unaided = [entry["name"] for entry in built.config["scenarios"]]
    unaided.remove("trusted-labels")
    targets = [f"results/stages/{name}/predictions.npz" for name in unaided]
    printed = built.run("--dry-run", "--forceall", *targets)
    assert inputs(printed) == {"input", "reference", "kept", "test"}
    asking = {"name": "asking", "defence": "ours", "settings": {"trusted_labels": 10}}
    with built.configured(peers={"defences": [asking]}):
        printed = built.run("--dry-run", "results/stages/peers/kept-asking.npz")
    assert inputs(printed) == {"input", "reference", "reference-labels", "changed-labels"}


def test_each_stage_has_a_target(built):
    jobs = built.planned("--forceall", "filtered")
    assert {job.split("/")[1].split("-")[0] for job in jobs} == {
        "generate",
        "reference",
        "contaminate",
        "adapt",
        "filter",
        "defend",
    }


def test_each_scenario_has_a_target(built):
    assert {job.split("/")[0] for job in built.planned("--forceall", "degree-sweep")} == {
        "degree-sweep"
    }
