"""Error against the contamination ratio Q."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.curves import error_figure


def draw(figure: Figure, table: pd.DataFrame) -> None:
    title = "Heavy contamination: test error against the bound Q·opt_total + ε, with ε as measured"
    error_figure(figure, table, title, ("Q", "Q"))
