"""Error against the rate of label noise."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.curves import error_figure


def draw(figure: Figure, table: pd.DataFrame) -> None:
    title = "Label noise: L1 regression against the bound opt + ε, with ε as measured"
    series = {"error": "L1 regression", "bound": "bound"}
    error_figure(figure, table, title, ("noise_rate", "noise rate"), "noise", series)
