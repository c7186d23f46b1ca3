"""CPU time against the dimension, with the fitted power of d."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import colours, finish, panels
from polysieve.experiments.tables.cost_against_dimension import power_law


def draw(figure: Figure, table: pd.DataFrame) -> None:
    titles = table["concept"] + ", " + table["marginal"] + ", " + table["adversary"]
    palette = colours(table["degree"])
    for axes, rows in panels(figure, table, titles, columns=3, inches=(4.5, 3.8)):
        for degree, curve in rows.groupby("degree"):
            colour, dimension = palette[degree], curve["dimension"]
            exponent, factor = power_law(curve)
            sns.scatterplot(
                curve, x="dimension", y="seconds", color=colour, label=f"ℓ = {degree}", ax=axes
            )
            axes.vlines(
                dimension,
                *(curve["seconds"] + sign * curve["seconds_ci"] for sign in (-1, 1)),
                color=colour,
            )
            axes.plot(
                dimension, fitted := factor * dimension**exponent, color=colour, linestyle="--"
            )
            end = (dimension.max(), fitted.max())
            axes.annotate(
                f"$d^{{{exponent:.1f}}}$", end, (-24, 2), textcoords="offset points", color=colour
            )
        axes.set(
            xscale="log",
            yscale="log",
            xlabel="dimension d",
            ylabel="CPU seconds, filter and regression",
        )
        axes.set_ylim(rows["seconds"].min() / 2, rows["seconds"].max() * 2)
        axes.set_xticks(ticks := sorted(rows["dimension"].unique()), map(str, ticks))
        axes.set_xticks([], minor=True)
    finish(
        figure, "Cost of the learner of Theorem 4.2 at fixed sample sizes, with the fitted exponent"
    )
