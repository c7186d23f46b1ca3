"""The tester's acceptance rate, and its error on acceptance, against the distance."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.curves import curves, problem_titles
from polysieve.experiments.figures.style import colours, finish, panels


def draw(figure: Figure, table: pd.DataFrame) -> None:
    table = table.assign(title=problem_titles(table) + ", τ=" + table["tau"].astype(str))
    # Most rates are 0 or 1, and the lines would hide each other.
    table["acceptance_rate"] -= 0.015 * pd.factorize(table["shift"])[0]
    views = [table.assign(view="acceptance"), table.assign(view="error")]
    both = pd.concat(views, ignore_index=True).drop(columns="acceptance_rate_ci")
    palette, columns = colours(table["shift"]), table["title"].nunique()
    for axes, rows in panels(figure, both, both["title"] + "\n" + both["view"], columns, (2.8, 3)):
        if rows["view"].iloc[0] == "acceptance":
            curves(axes, rows, "distance", {"acceptance_rate": ""}, both["shift"], palette)
            axes.set(
                ylim=(-0.09, 1.05),
                ylabel="acceptance rate, lines offset",
                title=rows["title"].iloc[0],
            )
        else:
            series = {
                "error_on_acceptance": "on acceptance",
                "error_unfiltered": "unfiltered, untested",
                "bound": "bound",
            }
            curves(axes, rows, "distance", series, both["shift"], palette)
            axes.set(ylim=(0, 0.55), ylabel="test error", title="")
        axes.axvline(rows["tau"].iloc[0], color="0.6", label="τ")
        axes.set(xlabel="total-variation distance")
    finish(
        figure,
        "The tolerant tester must accept up to τ, and stay under opt + τ + ε when it accepts",
        9,
    )
