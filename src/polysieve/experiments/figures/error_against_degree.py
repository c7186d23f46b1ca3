"""Error against the learner's degree."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.curves import error_figure


def draw(figure: Figure, table: pd.DataFrame) -> None:
    title = "Error by degree ℓ at fixed sample sizes; the filter runs at degree 2ℓ"
    series = {"error": "filtered", "error_unfiltered": "unfiltered", "error_clean": "clean data"}
    attack = table["adversary"] + ", η=" + table["eta"].astype(str)
    error_figure(
        figure, table.assign(attack=attack), title, ("degree", "degree ℓ"), "attack", series
    )
