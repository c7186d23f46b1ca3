"""The figures of the sweeps over dimension, degree and R."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import (
    MARKS,
    colours,
    finish,
    mark_values,
    panels,
    problem_titles,
    worst_curves,
)
from polysieve.experiments.tables.runs import ERRORS, INTERVAL
from polysieve.experiments.tables.sweeps import power_law, tight_and_worst

_DOTS = {"marker": "o", "markersize": 3}


def dimension(figure: Figure, table: pd.DataFrame) -> None:
    table = tight_and_worst(table).sort_values("eta", kind="stable")
    titles = table["concept"] + ", " + table["marginal"] + ", ℓ = " + table["degree"].astype(str)
    for axes, rows in panels(
        figure, table, titles + ", η = " + table["eta"].astype(str), 3, (3, 2.4)
    ):
        axes.set_xscale("log")
        d = rows["dimension"]
        for name in ERRORS:
            axes.plot(d, rows[name + "_tight"], **MARKS[name])
        axes.plot(d, rows["error_clean"], **MARKS["error_clean"])
        for name in ("error_unfiltered", "error"):
            label = MARKS[name]["label"] + ", worst attack found"
            axes.plot(d, rows[name], "--", color=MARKS[name]["color"], linewidth=1, label=label)
        mark_values(axes, d)
        axes.set(xlabel="dimension d", ylabel="test error", ylim=(0, 0.55))
    finish(figure, "A tight cluster of ordinary norm with false labels, as the dimension grows", 3)


def heavy_sweep(figure: Figure, table: pd.DataFrame) -> None:
    """For each problem: the error, and the shares removed, against R."""
    titles = problem_titles(table) + ", " + table["adversary"] + ", Q = " + table["Q"].astype(str)
    sizes = table["clean_rows"].map("{:,} clean, ".format) + table["reference_rows"].map(
        "{:,.0f} reference".format
    )
    groups, palette = table.groupby(titles, sort=False), colours(sizes)
    figure.set_size_inches(9, 2.4 * len(groups) + 1)
    shown = {
        "bad_removed": "poison removed",
        "clean_lost": "clean rows removed",
        "error": "test error",
    }
    for line, (title, rows) in zip(
        figure.subplots(len(groups), 3, squeeze=False), groups, strict=True
    ):
        for axes, (column, name) in zip(line, shown.items(), strict=True):
            for size, curve in rows.sort_values("R").groupby(sizes, sort=False):
                axes.plot(curve["R"], curve[column], color=palette[size], label=size, **_DOTS)
            theorems = 6 * rows["Q"].iloc[0] / rows["epsilon"].iloc[0]
            axes.axvline(theorems, color="black", linestyle=":", label="the theorem's R")
            axes.set(xscale="log", xlabel="R", ylabel=name, ylim=(-0.02, None))
            axes.xaxis.set_major_formatter("{x:g}")
        line[1].set(title=title)
        line[2].axhline(rows["error_clean"].mean(), **MARKS["error_clean"])
    finish(figure, "Where the filter of Theorem 4.4 starts to act, and where it empties the set", 3)


def error_against_degree(figure: Figure, table: pd.DataFrame) -> None:
    titles = problem_titles(table, by_degree=False) + ", " + table["adversary"]
    for axes, rows in panels(figure, table, titles):
        series = ["error_unfiltered", "error_oracle", "error", "error_clean"]
        worst_curves(axes, rows.drop_duplicates("degree"), "degree", series)
        axes.set(xlabel="degree ℓ", ylabel="test error", ylim=(0, 0.55))
    finish(figure, "Error by degree at fixed sample sizes. The filter runs at degree 2ℓ")


def filter_guarantee(figure: Figure, table: pd.DataFrame) -> None:
    budget = (
        table["eta"]
        .map("η = {:g}".format)
        .where(table["Q"] == 1, table["Q"].map("Q = {:g}".format))
    )
    groups = table.groupby(
        table["marginal"] + ", " + table["adversary"] + ", " + budget, sort=False
    )
    palette = colours(table["filter_degree"])
    figure.set_size_inches(max(7, 2.4 * len(groups)), 5.4)
    grid = figure.subplots(2, len(groups), squeeze=False, sharex=True, sharey="row")
    for (above, below), (title, rows) in zip(grid.T, groups, strict=True):
        for degree, curve in rows.sort_values("R").groupby("filter_degree"):
            R, colour = curve["R"], palette[degree]
            above.plot(R, curve["clean_removed"], color=colour, label=f"degree {degree:g}", **_DOTS)
            above.plot(R, curve["clean_removed_bound"], ":", color=colour)
            below.plot(R, curve["largest_sum"], color=colour, **_DOTS)
            below.plot(R, curve["largest_sum_unfiltered"], "--", color=colour, linewidth=0.8)
        below.axhline(
            rows["epsilon"].iloc[0], color="black", linestyle=":", label="the theorem's bound"
        )
        below.plot([], [], "--", color="black", linewidth=0.8, label="before filtering")
        below.set_yscale("symlog", linthresh=0.01)
        below.set(xscale="log", xlabel="R")
        above.set(title=title)
        mark_values(below, rows["R"])
    grid[0, 0].set(ylabel="part 1: clean rows removed")
    grid[1, 0].set(ylabel="part 2: largest Σp/m", ylim=(0, None))
    finish(figure, "Both parts of Theorem 3.2")


def cost_against_dimension(figure: Figure, table: pd.DataFrame) -> None:
    titles = table["concept"] + ", " + table["marginal"] + ", " + table["adversary"]
    palette = colours(table["degree"])
    for axes, rows in panels(figure, table, titles, columns=3, inches=(3.6, 3)):
        for degree, curve in rows.groupby("degree"):
            colour, d, (exponent, factor) = palette[degree], curve["dimension"], power_law(curve)
            interval, fitted = curve["seconds" + INTERVAL], factor * d**exponent
            axes.errorbar(
                d, curve["seconds"], interval, fmt="o", color=colour, label=f"ℓ = {degree}"
            )
            axes.plot(d, fitted, "--", color=colour)
            place = (d.max(), fitted.max()), (-24, 2)
            axes.annotate(
                f"$d^{{{exponent:.1f}}}$", *place, textcoords="offset points", color=colour
            )
        axes.set(xscale="log", yscale="log", xlabel="dimension d", ylabel="CPU seconds")
        axes.set_ylim(rows["seconds"].min() / 2, rows["seconds"].max() * 2)
        mark_values(axes, rows["dimension"])
    finish(figure, "Cost of the learner of Theorem 4.2 at fixed sample sizes")
