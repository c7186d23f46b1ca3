"""The measurements that carry each lower bound, with their controls."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import colours, finish, panels

# For each panel: a construction, and a pattern for the quantities that it shows.
_PANELS = {
    "Theorem 5.2: Q·opt_total, where an error of 1/2 is forced": (
        "Theorem 5.2",
        r"Q\*opt_total$",
    ),
    "Proposition B.2: total variation between the two worlds": (
        "Proposition B.2",
        r"total variation",
    ),
    "Proposition B.3: errors on inputs that cannot be told apart": ("Proposition B.3", r".*error"),
    "Massart noise: test errors": ("Massart", r"error: "),
}


def draw(figure: Figure, table: pd.DataFrame) -> None:
    parts = [
        table[
            (table["construction"] == construction) & table["quantity"].str.match(pattern)
        ].assign(title=title)
        for title, (construction, pattern) in _PANELS.items()
    ]
    shown = pd.concat(parts, ignore_index=True)
    if not shown.empty:
        palette = colours(["claim", "control", "context"])
        for axes, rows in panels(figure, shown, shown["title"], columns=2, inches=(7.5, 5)):
            rows = rows.assign(name=_names(rows))
            sns.stripplot(
                rows,
                x="value",
                y="name",
                hue="role",
                palette=palette,
                jitter=False,
                size=6,
                ax=axes,
            )
            axes.hlines(rows["name"], rows["low"], rows["high"], color="0.3")
            axes.set(xlabel="", ylabel="", xlim=(-0.03, None))
    finish(figure, "Lower bounds: each claim beside a control that is broken on purpose")


def _names(rows: pd.DataFrame) -> pd.Series:
    """Whichever of setting and quantity tells the rows of a panel apart."""
    if rows["construction"].iloc[0] == "Massart":
        return rows["quantity"].str.removeprefix("error: ")
    if rows["construction"].iloc[0] == "Proposition B.3":
        return rows["setting"].str.split(",").str[0] + ": " + rows["quantity"]
    return rows["setting"]
