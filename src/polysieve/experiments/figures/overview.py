"""Table 1's classes: the error under each attack, with and without the filter."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.curves import problem_titles
from polysieve.experiments.figures.style import finish, panels

_SERIES = {"error_clean": "clean data", "error_unfiltered": "unfiltered", "error": "filtered"}


def draw(figure: Figure, table: pd.DataFrame) -> None:
    table = table.assign(case=table["model"] + ": " + table["attack"])
    titles = (
        table["concept_class"] + ", " + problem_titles(table).str.replace(r", d=.*", "", regex=True)
    )
    for axes, rows in panels(figure, table, titles, columns=2, inches=(6, 3.6)):
        long = rows.rename(columns=_SERIES).melt(
            "case", list(_SERIES.values()), "learner", "test error"
        )
        sns.barplot(long, x="test error", y="case", hue="learner", errorbar=None, ax=axes)
        axes.scatter(rows["bound"], rows["case"], marker="|", s=250, color="black", label="bound")
        axes.set(xlim=(0, max(0.55, long["test error"].max() + 0.03)), ylabel="")
    finish(
        figure,
        "Label noise and bounded contamination at rate 0.1, and heavy contamination at Q = 2",
    )
