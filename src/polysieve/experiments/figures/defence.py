"""The default defence's parts, trusted labels, error bound and screens."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import colours, finish, heatmaps, mark_values, panels

_ESTIMATES = {
    "error_bound": "the error bound",
    "cross_validation": "cross-validation on the kept rows",
    "q_opt_total": "Q·opt_total",
}


def ablation(figure: Figure, table: pd.DataFrame) -> None:
    table = table.assign(poison_kept=1 - table["poison_caught"])
    maps = {
        "excess error, points": (table, "excess_error"),
        "poison kept, %": (table, "poison_kept"),
        "clean rows lost, %": (table, "clean_lost"),
    }
    heatmaps(figure, maps, "group", "variant")
    figure.suptitle("The default defence with each part switched off. Lower is better")


def trusted_labels(figure: Figure, table: pd.DataFrame) -> None:
    table, colour = table.query("view == 'attack'"), colours(table["defence"]) | {"ours": "black"}
    for axes, rows in panels(figure, table, table["group"] + "\n" + table["learner"]):
        for name, curve in rows.sort_values("trusted_labels").groupby("defence", sort=False):
            look = {"color": colour[name], "marker": "o", "label": name.replace("_", " ")}
            width = 2 if name == "ours" else 1
            axes.plot(curve["trusted_labels"], 100 * curve["excess_error"], lw=width, **look)
        axes.set_xscale("symlog", linthresh=10, linscale=0.5)
        axes.set(xlabel="trusted labels", ylabel="excess error, points")
        mark_values(axes, rows["trusted_labels"])
    finish(figure, "Error above an oracle's, when every method gets as many trusted labels")


def error_bound(figure: Figure, table: pd.DataFrame) -> None:
    cases = table.melt(["kind", "error"], list(_ESTIMATES), "estimate")
    colour = colours(table["kind"])
    for axes, rows in panels(figure, cases, cases["estimate"].map(_ESTIMATES), 3, (2.8, 2.8)):
        for kind, part in rows.groupby("kind", sort=False):
            axes.scatter(part["error"], part["value"].clip(upper=1), color=colour[kind], label=kind)
        axes.axline((0, 0), slope=1, color="black", linestyle=":")
        axes.set(xlabel="true error", ylabel="estimate", ylim=(0, 1.03))
    finish(figure, "An estimate below the dotted line flatters the model")


def backdoors(figure: Figure, table: pd.DataFrame) -> None:
    table = table.assign(case=table["data"] + ": " + table["attack"])
    maps = {
        "trigger's success, %": (table, "trigger_success"),
        "error, %": (table, "error"),
        "clean rows lost, %": (table, "clean_lost"),
    }
    heatmaps(figure, maps, "case", "defence")
    figure.suptitle("Small poison in wide tables, each peer at its best settings. Lower is better")
