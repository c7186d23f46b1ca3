"""The figures of Tables 1 to 4. Each shows the worst attack."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import (
    MARKS,
    finish,
    panels,
    problem_titles,
    worst_curves,
)
from polysieve.experiments.tables.paper import less_forced_error
from polysieve.experiments.tables.runs import ERRORS


def overview(figure: Figure, table: pd.DataFrame) -> None:
    table = less_forced_error(table)
    names = {name: MARKS[name]["label"] for name in ERRORS}
    palette = {MARKS[name]["label"]: MARKS[name]["color"] for name in ERRORS}
    for axes, rows in panels(
        figure, table, table["concept"] + ", " + table["marginal"], 4, (2.5, 2.6)
    ):
        worst = (
            rows.groupby(rows["model"].str.replace(" ", "\n"), sort=False)[[*ERRORS, "bound"]]
            .max()
            .reset_index()
        )
        long = worst.rename(columns=names).melt("model", list(palette), "method", "test error")
        sns.barplot(long, x="model", y="test error", hue="method", palette=palette, ax=axes)
        axes.hlines(
            worst["bound"], worst.index - 0.45, worst.index + 0.45, "black", ":", label="bound"
        )
        axes.set(xlabel="", ylim=(0, None))
    finish(figure, "Worst attack at rate 0.1, or at Q = 2 with Q·opt_total taken off the error")


def bounded(figure: Figure, table: pd.DataFrame) -> None:
    titles = problem_titles(table) + _noise(table)
    _errors(figure, table, titles, "eta", xlabel="η", ylabel="test error")
    finish(
        figure, "Bounded contamination: the worst attack, against 2η + opt + ε with ε as measured"
    )


def heavy(figure: Figure, table: pd.DataFrame) -> None:
    table = less_forced_error(
        table[table["model"] != "hybrid"] if (table["eta"] == 0).any() else table
    )
    titles = problem_titles(table) + _noise(table)
    _errors(figure, table, titles, "Q", xlabel="Q", ylabel="error − Q·opt_total")
    finish(figure, "Heavy contamination: the worst attack, against ε as measured")


def label_noise(figure: Figure, table: pd.DataFrame) -> None:
    _errors(
        figure, table, problem_titles(table), "noise_rate", xlabel="noise rate", ylabel="test error"
    )
    finish(figure, "Label noise: L1 regression under the worst noise, against opt + ε")


def _errors(figure: Figure, table: pd.DataFrame, titles: pd.Series, x: str, **labels: str) -> None:
    columns = [name for name in (*ERRORS, "bound") if name in table]
    for axes, rows in panels(figure, table, titles):
        worst_curves(axes, rows, x, columns)
        low, high = axes.get_ylim()
        axes.set(ylim=(min(low, -0.02), max(high, 0.55)), **labels)


def _noise(table: pd.DataFrame) -> pd.Series:
    noise = ", noise " + table["noise_rate"].astype(str)
    return noise.where(table["noise_rate"] > 0, "")
