"""The sample sizes that the theorems ask for, beside those that we run."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import finish, panels

_PAIRS = {
    "clean rows m": ("log10_m", "log10_m_run"),
    "reference rows": ("log10_m_ref", "log10_m_ref_run"),
}


def draw(figure: Figure, table: pd.DataFrame) -> None:
    use = "Theorem " + table["theorem"] + ", ℓ=" + table["degree"].astype(str)
    parts = [
        pd.DataFrame({"use": use, "size": size, "source": source, "log10": table[column]})
        for size, columns in _PAIRS.items()
        for source, column in zip(("required", "largest run"), columns, strict=True)
    ]
    long = pd.concat(parts, ignore_index=True)
    for axes, rows in panels(figure, long, long["size"], inches=(4.8, 0.4 * len(table) + 0.6)):
        sns.barplot(rows, x="log10", y="use", hue="source", errorbar=None, ax=axes)
        axes.set(xlabel="base-10 logarithm", ylabel="")
    finish(figure, "Every run lies far outside the theorems' hypotheses")
