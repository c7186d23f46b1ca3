"""Every defence in front of the same learners, on the same data and seeds."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.averages import average
from polysieve.simulation.adversaries import LABEL_ONLY

CHANGED, FLIPPED, CLEAN = "rows added or changed", "label flips alone", "clean file"
KEYS = ["view", "group", "learner", "defence"]
# Neither is a rival: one is ours, and the other knows the answer.
_NOT_PEERS = ["ours", "oracle"]


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    runs = _views(frame)
    measures = ["error", "excess_error", "poison_caught", "clean_lost"]
    table = average(runs, KEYS, measures, count="runs")
    # A cell is one attack on one source of data. The worst is taken over cells, not over seeds.
    cells = runs.groupby([*KEYS, "data", "attack"])[["excess_error", "over_none"]].mean()
    worst = cells.groupby(KEYS).max().add_prefix("worst_")
    table = table.join(worst, on=KEYS)
    rivals = table["excess_error"].where(~table["defence"].isin(_NOT_PEERS))
    best = rivals.groupby([table[key] for key in KEYS[:3]]).transform("min")
    return table.assign(ratio_to_best_peer=table["excess_error"] / best.where(best > 0))


def timings(frame: pd.DataFrame) -> pd.DataFrame:
    runs = _views(frame).query("view != 'attack' and defence != 'oracle'")
    return average(runs, KEYS, ["excess_error", "filter_seconds", "regress_seconds"], count="runs")


def _views(frame: pd.DataFrame) -> pd.DataFrame:
    """Each run under its kind of attack, under its attack, and (flips aside) under its data."""
    flips = frame["adversary"].str.split("(").str[0].isin(LABEL_ONLY) & (frame["Q"] == 1)
    kind = np.select([frame["adversary"] == "none", flips], [CLEAN, FLIPPED], CHANGED)
    eta = frame["eta"].map(lambda eta: f", eta={eta:g}" if eta else "")
    ratio = frame["Q"].map(lambda Q: f", Q={Q:g}" if Q > 1 else "")
    marginal = (", " + frame["marginal"]).where(frame["marginal"] != "real", "")
    undefended = frame["error"].where(frame["defence"] == "none")
    same_fit = [frame[key] for key in ("scenario", "case", "learner")]
    runs = frame.assign(
        kind=pd.Categorical(kind, [CHANGED, FLIPPED, CLEAN]),
        attack=frame["adversary"] + eta + ratio,
        data=frame["concept"] + marginal,
        over_none=frame["error"] - undefended.groupby(same_fit).transform("max"),
    ).sort_values(["kind", "learner"], kind="stable")
    views = [
        runs.assign(view="summary", group=runs["kind"].astype(str)),
        runs.assign(view="attack", group=runs["attack"]),
        runs.assign(view="data", group=runs["data"])[runs["kind"] == CHANGED],
    ]
    return pd.concat(views, ignore_index=True)
