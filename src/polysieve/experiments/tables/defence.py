"""What the default defence's parts, trusted labels, error bound and screens each achieve."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.pages import Sheet, percent_page
from polysieve.experiments.tables.peers import CLEAN, FLIPPED, HARMLESS, at_best, described
from polysieve.experiments.tables.runs import average

ATTACKED, UNPOISONED = "all attacks", "all files with no poison"
_ESTIMATES = ["error_bound", "cross_validation", "q_opt_total"]


def ablation(frame: pd.DataFrame) -> Sheet:
    runs = described(frame).query("defence != 'oracle'")
    name = runs["settings"].str.replace("=", " ").replace("without nothing", "whole defence")
    runs = runs.assign(variant=name.where(name != "", runs["defence"].replace("none", "no filter")))
    summary = np.where(runs["kind"].isin([HARMLESS, CLEAN]), UNPOISONED, ATTACKED)
    runs = pd.concat([runs.assign(group=summary), runs.assign(group=runs["attack"])])
    keys = ["group", "learner", "variant"]
    table = average(
        runs, keys, ["excess_error", "over_none", "poison_caught", "clean_lost"], "runs"
    )
    table = table.join(runs.groupby(keys)["over_none"].max().rename("worst_over_none"), on=keys)
    columns = {
        "Excess error": (ATTACKED, "excess_error"),
        "Worst harm": (ATTACKED, "worst_over_none"),
        "Poison caught": (ATTACKED, "poison_caught"),
        "Clean rows lost": (ATTACKED, "clean_lost"),
        "No poison: worst harm": (UNPOISONED, "worst_over_none"),
        "No poison: rows lost": (UNPOISONED, "clean_lost"),
    }
    return Sheet(table, percent_page(table, ["learner", "variant"], "group", columns))


def trusted_labels(frame: pd.DataFrame) -> Sheet:
    runs = described(frame).query("defence != 'oracle'").astype({"trusted_labels": int})
    runs = at_best(_with(runs, "average_precision"), ["attack", "trusted_labels"])
    flips = runs["kind"] == FLIPPED
    runs = runs.assign(average_precision=runs["average_precision"].where(flips))
    views = [runs.assign(view="summary", group=runs["kind"].astype(str))]
    runs = pd.concat([*views, runs.assign(view="attack", group=runs["attack"])])
    keys = ["view", "group", "learner", "defence", "trusted_labels"]
    measures = ["excess_error", "poison_caught", "clean_lost", "average_precision"]
    table = average(runs, keys, measures, "runs")
    summary = table.query("view == 'summary'")
    columns = {f"{k} labels": (k, "excess_error") for k in sorted(set(table["trusted_labels"]))}
    columns["Average precision"] = (0, "average_precision")
    return Sheet(
        table, percent_page(summary, ["group", "learner", "defence"], "trusted_labels", columns)
    )


def error_bound(frame: pd.DataFrame) -> Sheet:
    runs = described(frame)
    runs = runs.assign(
        q_opt_total=runs["Q"] * runs["unseen_input_error"] + runs["eta"],
        slack=runs["error_bound"] - runs["error"],
    )
    table = runs[["kind", "attack", "data", "seed", "error", *_ESTIMATES, "slack"]]
    rows = []
    for kind, cases in table.groupby("kind", observed=True):
        for name in _ESTIMATES:
            slack = 100 * (cases[name] - cases["error"])
            rows.append(
                {
                    "Input": kind,
                    "Estimate": name.replace("q_opt_total", "Q·opt total").replace("_", " "),
                    "Cases": len(cases),
                    "Below the true error": (slack < 0).sum(),
                    "Least slack": f"{slack.min():z.1f}",
                    "Median slack": f"{slack.median():z.1f}",
                    "Largest slack": f"{slack.max():z.1f}",
                }
            )
    withheld = (table["error_bound"] >= 1).sum()
    note = f"The bound was withheld, and counts as 100%, in {withheld} of {len(table)} cases."
    return Sheet(table, pd.DataFrame(rows), [note])


def backdoors(frame: pd.DataFrame) -> Sheet:
    runs = _with(described(frame), "trigger_success")
    runs = runs.assign(loss=runs["error"] + runs["trigger_success"].fillna(0))
    runs = at_best(runs, ["data", "attack"], "loss")
    keys = ["data", "attack", "learner", "defence", "settings"]
    measures = ["trigger_success", "error", "poison_caught", "clean_lost"]
    table = average(runs, keys, measures)
    whole = average(
        table.assign(group=np.where(table["attack"] == "none", UNPOISONED, ATTACKED)),
        ["group", "learner", "defence"],
        measures,
    )
    columns = {
        "Trigger's success": (ATTACKED, "trigger_success"),
        "Error": (ATTACKED, "error"),
        "Poison caught": (ATTACKED, "poison_caught"),
        "Clean rows lost": (ATTACKED, "clean_lost"),
        "No poison: error": (UNPOISONED, "error"),
        "No poison: rows lost": (UNPOISONED, "clean_lost"),
    }
    return Sheet(table, percent_page(whole, ["learner", "defence"], "group", columns))


def _with(runs: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A measure that no run took has no column."""
    return runs if measure in runs else runs.assign(**{measure: np.nan})
