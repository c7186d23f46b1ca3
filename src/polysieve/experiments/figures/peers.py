"""Each defence's excess error over the oracle, and the clean rows that it loses."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure


def peers(figure: Figure, table: pd.DataFrame) -> None:
    """A row for each attack and harmless difference, and a column for each defence."""
    table = table.query("view == 'attack' and defence != 'oracle'")
    learners = table.groupby("learner", sort=False)
    maps = {f"excess error of {name}, points": (rows, "excess_error") for name, rows in learners}
    maps["clean rows lost, %"] = (next(iter(learners))[1], "clean_lost")
    width = 0.42 * table["defence"].nunique() * len(maps) + 2.5
    figure.set_size_inches(max(7, width), 0.24 * table["group"].nunique() + 2.2)
    grid = figure.subplots(1, len(maps), sharey=True)
    for axes, (title, (rows, column)) in zip(grid, maps.items(), strict=True):
        cells = 100 * rows.pivot_table(column, "group", "defence", sort=False)
        digits = {"fmt": "z.0f" if column == "clean_lost" else "z.1f", "annot_kws": {"size": 7}}
        sns.heatmap(cells, annot=True, cmap="rocket_r", vmin=0, cbar=False, ax=axes, **digits)
        axes.set_xticks(axes.get_xticks(), cells.columns.str.replace("_", " "), rotation=90)
        axes.set(xlabel="", ylabel="", title=title)
    figure.suptitle("Each defence against an oracle that knows the clean rows. Lower is better")
