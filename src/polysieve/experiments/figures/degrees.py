"""Approximation errors and sandwiching gaps against the degree."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import colours, finish, panels

_QUANTITIES = {
    "l2_squared_error": "squared L2 error",
    "l1_error": "L1 error",
    "sandwich_gap": "sandwiching gap",
}


def draw(figure: Figure, table: pd.DataFrame) -> None:
    """One line for each concept, marginal and dimension, coloured by the kind of concept."""
    on_cube = table["marginal"] == "cube"
    kind = table["concept"].str.extract(r"^([A-Za-z]+)")[0]
    table = (
        table.assign(
            kind=kind.where(
                on_cube | (table["marginal"] == "gaussian"), kind + ", " + table["marginal"]
            ),
            line=table["concept"] + table["marginal"] + table["dimension"].astype(str),
            title=table["quantity"].map(_QUANTITIES)
            + on_cube.map({True: ": cube", False: ": continuous"}),
            order=table["quantity"].map(list(_QUANTITIES).index) + 3 * ~on_cube,
        )
        .query("degree > 0")
        .sort_values("order", kind="stable")
    )
    palette = colours(table["kind"])
    for axes, rows in panels(figure, table, table["title"], columns=3, inches=(4.2, 3.4)):
        sns.lineplot(
            rows,
            x="degree",
            y="value",
            hue="kind",
            units="line",
            estimator=None,
            palette=palette,
            marker="o",
            markersize=3,
            markeredgewidth=0,
            ax=axes,
        )
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set(ylim=(0, None), ylabel="")
    finish(
        figure, "How close polynomials of each degree come; a line is one concept in one dimension"
    )
