"""Error against the contamination rate η."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.curves import error_figure


def draw(figure: Figure, table: pd.DataFrame) -> None:
    title = "Bounded contamination: test error against the bound 2η + opt + ε, with ε as measured"
    error_figure(figure, table, title, ("eta", "η"))
