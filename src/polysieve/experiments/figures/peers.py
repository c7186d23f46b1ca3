"""Each defence's excess error over the oracle, and the clean rows that it loses."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import heatmaps


def peers(figure: Figure, table: pd.DataFrame) -> None:
    """A row for each attack and harmless difference, and a column for each defence."""
    table = table.query("view == 'attack' and defence != 'oracle'")
    learners = table.groupby("learner", sort=False)
    maps = {f"excess error of {name}, points": (rows, "excess_error") for name, rows in learners}
    maps["clean rows lost, %"] = (next(iter(learners))[1], "clean_lost")
    heatmaps(figure, maps, "group", "defence")
    figure.suptitle("Each defence against an oracle that knows the clean rows. Lower is better")
