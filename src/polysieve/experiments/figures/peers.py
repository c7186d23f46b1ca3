"""Each defence's excess error over the oracle: in summary, and attack by attack."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def draw(figure: Figure, table: pd.DataFrame) -> None:
    table = table.assign(
        points=100 * table["excess_error"], interval=100 * table["excess_error_ci"]
    )
    table = table[table["defence"] != "oracle"]
    learners, attacks = (
        table["learner"].unique(),
        table.query("view == 'attack'")["group"].nunique(),
    )
    heights = (3, 1.5 + 0.28 * attacks)
    figure.set_size_inches(7.5 * len(learners), sum(heights) + 0.5)
    grid = figure.subplots(2, len(learners), squeeze=False, height_ratios=heights)
    for (above, below), learner in zip(grid.T, learners, strict=True):
        rows = table[table["learner"] == learner]
        _summary(above, rows.query("view == 'summary'"))
        above.set_title(f"in front of the {learner} learner")
        _by_attack(below, rows.query("view == 'attack'"))
    figure.suptitle("Mean excess test error over an oracle that knows the clean rows, in points")


def _summary(axes: Axes, rows: pd.DataFrame) -> None:
    sns.barplot(rows, x="points", y="defence", hue="group", errorbar=None, ax=axes)
    for bars, (_, part) in zip(
        list(axes.containers), rows.groupby("group", sort=False), strict=True
    ):
        middles = [bar.get_y() + bar.get_height() / 2 for bar in bars]
        axes.errorbar(
            part["points"], middles, xerr=part["interval"], fmt="none", color="0.25", linewidth=0.7
        )
    axes.legend(title=None, loc="lower right")
    axes.set(xlabel="", ylabel="")


def _by_attack(axes: Axes, rows: pd.DataFrame) -> None:
    cells = rows.pivot_table("points", "group", "defence", sort=False)
    sns.heatmap(cells, annot=True, fmt=".1f", cmap="rocket_r", vmin=0, cbar=False, ax=axes)
    axes.set_xticks(axes.get_xticks(), [name.replace("_", "\n") for name in cells], rotation=0)
    axes.set(xlabel="", ylabel="")
