"""Every defence in front of the same learners, on the same data and seeds."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.pages import Sheet, percent_page, plain_page
from polysieve.experiments.tables.runs import SECONDS, average
from polysieve.simulation.adversaries import LABEL_ONLY

CHANGED, ADAPTIVE, FLIPPED = "rows added or changed", "adaptive attack", "label flips alone"
HARMLESS, CLEAN = "harmless difference", "clean file"
KINDS = [CHANGED, ADAPTIVE, FLIPPED, HARMLESS, CLEAN]
RESOLVABLE = "rows added or changed, resolvable"
# Past this contested share of the population, only trusted labels can tell which label is true.
MOST_CONTESTED = 0.05
KEYS = ["view", "group", "learner", "defence"]
_PAGE = {
    "Attacks": (CHANGED, "excess_error"),
    "Resolvable attacks": (RESOLVABLE, "excess_error"),
    "Worst attack": (CHANGED, "worst_excess_error"),
    "Own adaptive attack": (ADAPTIVE, "excess_error"),
    "Label flips": (FLIPPED, "excess_error"),
    "Harmless difference": (HARMLESS, "excess_error"),
    "Rows lost: attacks": (CHANGED, "clean_lost"),
    "Rows lost: harmless": (HARMLESS, "clean_lost"),
    "Rows lost: clean file": (CLEAN, "clean_lost"),
}


def peers(frame: pd.DataFrame) -> Sheet:
    runs = _views(compared(frame))
    measures = ["error", "excess_error", "poison_caught", "clean_lost", "unresolvable"]
    table = average(runs, KEYS, measures, "runs")
    # A cell is one attack on one source of data. The worst is taken over cells, not over seeds.
    cells = runs.groupby([*KEYS, "data", "attack"])[["excess_error", "over_none"]].mean()
    table = table.join(cells.groupby(KEYS).max().add_prefix("worst_"), on=KEYS)
    # Neither is a rival: one is ours, and the other knows the answer.
    rivals = table["excess_error"].mask(table["defence"].str.match("ours|oracle$"))
    best = rivals.groupby([table[key] for key in KEYS[:3]]).transform("min")
    table["ratio_to_best_peer"] = table["excess_error"] / best.where(best > 0)
    chosen = runs.groupby(KEYS)["settings"].agg(lambda used: "; ".join(sorted(set(used) - {""})))
    attacks = runs[runs["group"] == CHANGED].drop_duplicates(["scenario", "case"])
    note = (
        f"{attacks['unresolvable'].sum()} of the {len(attacks)} attacked files are not resolvable."
    )
    summary = table.query("view == 'summary' and defence != 'oracle'")
    page = percent_page(summary, ["learner", "defence"], "group", _PAGE)
    return Sheet(table.join(chosen, on=KEYS), page, [note])


def peers_timings(frame: pd.DataFrame) -> Sheet:
    runs = _views(compared(frame)).query("view != 'attack' and defence != 'oracle'")
    table = average(runs, KEYS, ["excess_error", *SECONDS], count="runs")
    shown = table.query("view == 'summary' and group == group.iloc[0]", engine="python")
    return Sheet(table, plain_page(shown, ["group", "learner", "defence", "runs", *SECONDS]))


def compared(frame: pd.DataFrame) -> pd.DataFrame:
    """Each defence's runs at the settings that were best for each attack."""
    return at_best(described(frame), ["attack"])


def at_best(runs: pd.DataFrame, keys: list[str], loss: str = "error") -> pd.DataFrame:
    """Settings are chosen with hindsight, on the test rows, which favours those with a choice."""
    choice = [*keys, "learner", "defence"]
    means = runs.groupby([*choice, "settings"], sort=False)[loss].mean()
    best = means.groupby(choice).idxmin()
    return runs[runs.set_index([*choice, "settings"]).index.isin(list(best))]


def described(frame: pd.DataFrame) -> pd.DataFrame:
    """Each run with its kind, attack and data, against the oracle and against no defence."""
    same_fit = [frame[key] for key in ("scenario", "case", "learner")]

    def error_of(method: str) -> pd.Series:
        return frame["error"].where(frame["method"] == method).groupby(same_fit).transform("max")

    adversary = frame["adversary"].str.split("(").str[0]
    flips = adversary.isin(LABEL_ONLY) & (frame["Q"] == 1)
    tests = [adversary == "adaptive", flips, frame["harmless"], adversary == "none"]
    eta = frame["eta"].map(lambda eta: f", eta={eta:g}" if eta else "")
    ratio = frame["Q"].map(lambda Q: f", Q={Q:g}" if Q > 1 else "")
    runs = frame.assign(
        defence=frame["method"],
        settings=frame["settings"].fillna(""),
        kind=pd.Categorical(np.select(tests, KINDS[1:], CHANGED), KINDS),
        attack=frame["adversary"] + eta + ratio,
        data=frame["concept"] + (", " + frame["marginal"]).where(frame["marginal"] != "real", ""),
        unresolvable=flips | (frame.get("contested", 0) > MOST_CONTESTED),
        poison_caught=frame["bad_removed"],
        excess_error=frame["error"] - error_of("oracle"),
        over_none=frame["error"] - error_of("none"),
    )
    if "against" in runs:
        own = runs["against"].isna() | (runs["against"] == runs["defence"])
        runs = runs[own | (runs["defence"] == "oracle")]
    return runs


def _views(runs: pd.DataFrame) -> pd.DataFrame:
    """Each run under its kind of attack, under its attack, and (if it changes rows) its data."""
    runs = runs.sort_values(["kind", "learner"], kind="stable")
    changed = runs["kind"] == CHANGED
    views = [
        runs.assign(view="summary", group=runs["kind"].astype(str)),
        runs.assign(view="summary", group=RESOLVABLE)[changed & ~runs["unresolvable"]],
        runs.assign(view="attack", group=runs["attack"]),
        runs.assign(view="data", group=runs["data"])[changed],
    ]
    return pd.concat(views, ignore_index=True)
