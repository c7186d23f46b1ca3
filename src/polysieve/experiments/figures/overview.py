"""Table 1's classes: the error under each attack, with and without the filter."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import finish, panels

_SERIES = {"error_clean": "clean data", "error_unfiltered": "unfiltered", "error": "filtered"}


def draw(figure: Figure, table: pd.DataFrame) -> None:
    table = table.assign(
        case=table["model"] + ", ℓ=" + table["degree"].astype(str) + ": " + table["attack"],
        # Label noise runs no filter.
        error=table["error"].where(table["model"] != "label noise"),
    )
    edge = max(0.55, table[list(_SERIES)].max(axis=None) + 0.03)
    titles = table["concept"] + ", " + table["marginal"]
    for axes, rows in panels(figure, table, titles, columns=2, inches=(6.2, 3.8)):
        named = rows.rename(columns=_SERIES)
        long = named.melt("case", list(_SERIES.values()), "learner", "test error")
        sns.barplot(long, x="test error", y="case", hue="learner", errorbar=None, ax=axes)
        beyond = rows.loc[rows["bound"] > edge, "case"]
        axes.scatter(rows["bound"], rows["case"], marker="|", s=250, color="black", label="bound")
        axes.plot([edge - 0.01] * len(beyond), beyond, "k>", label="bound beyond the axis")
        axes.set(xlim=(0, edge), ylabel="")
    finish(
        figure, "Label noise and bounded contamination at rate 0.1; heavy contamination at Q = 2"
    )
