"""Approximation errors and sandwiching gaps against the degree."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import colours

_QUANTITIES = {
    "l2_squared_error": "squared L2 error",
    "l1_error": "L1 error",
    "sandwich_gap": "sandwiching gap",
}
_MARKS = {"marker": "o", "markersize": 3, "markeredgewidth": 0}


def draw(figure: Figure, table: pd.DataFrame) -> None:
    """One line for each concept, marginal and dimension, coloured by the kind of concept."""
    table = table.query("degree > 0")
    on_cube, kind = table["marginal"] == "cube", table["concept"].str.split("(").str[0]
    table = table.assign(
        kind=kind.where(on_cube, kind + ", " + table["marginal"]),
        line=table["concept"] + table["dimension"].astype(str),
        space=on_cube.map({True: "on the cube", False: "continuous marginals"}),
    )
    spaces = table.groupby("space", sort=False)
    figure.set_size_inches(14, 3.6 * len(spaces) + 0.4)
    grid = figure.subplots(len(spaces), len(_QUANTITIES), squeeze=False)
    for row, (space, part) in zip(grid, spaces, strict=True):
        palette = colours(part["kind"])
        for axes, (quantity, name) in zip(row, _QUANTITIES.items(), strict=True):
            if len(rows := part[part["quantity"] == quantity]):
                lines = {"hue": "kind", "units": "line", "estimator": None, "legend": False}
                sns.lineplot(
                    rows, x="degree", y="value", palette=palette, ax=axes, **lines, **_MARKS
                )
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set(ylim=(0, None), ylabel="", title=f"{name}, {space}")
        for name, colour in palette.items():
            row[-1].plot([], [], color=colour, label=name)
        row[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.suptitle("How close polynomials come; a line is one concept in one dimension")
