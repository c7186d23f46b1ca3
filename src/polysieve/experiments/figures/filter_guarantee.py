"""Both parts of Theorem 3.2 against R, for each degree."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.curves import curves
from polysieve.experiments.figures.style import colours, finish, panels


def draw(figure: Figure, table: pd.DataFrame) -> None:
    budget = (
        table["eta"].map("η={:g}".format).where(table["Q"] == 1, table["Q"].map("Q={:g}".format))
    )
    table = table.assign(
        title=table["adversary"] + "\n" + table["marginal"] + ", " + budget,
        hue="degree " + table["filter_degree"].astype(str),
    )
    both = pd.concat([table.assign(part="1"), table.assign(part="2")], ignore_index=True)
    palette, columns = colours(table["hue"]), table["title"].nunique()
    for axes, rows in panels(figure, both, both["title"] + both["part"], columns, (2.8, 3)):
        axes.set_xscale("log")
        axes.minorticks_off()
        if rows["part"].iloc[0] == "1":
            series = {"clean_removed": "measured", "clean_removed_bound": "bound (above)"}
            curves(axes, rows, "R", series, both["hue"], palette)
            axes.set(ylabel="part 1: clean rows removed", title=rows["title"].iloc[0])
        else:
            series = {"largest_sum": "", "largest_sum_unfiltered": "before filtering (below)"}
            curves(axes, rows, "R", series, both["hue"], palette)
            axes.set_yscale("symlog", linthresh=0.01)
            axes.axhline(rows["epsilon"].iloc[0], color="black", label="bound ε (below)")
            axes.set(ylabel="part 2: largest Σp/m", ylim=(0, None), title="")
        axes.set(xlabel="R")
    finish(figure, "Both parts of Theorem 3.2")
