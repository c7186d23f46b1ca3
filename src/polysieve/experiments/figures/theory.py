"""The figures of the computed tables."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import colours, finish, panels
from polysieve.experiments.tables.theory import QUANTITIES

# For each panel: a construction, and a pattern for the quantities that it shows.
_LOWER_BOUNDS = {
    "Theorem 5.2: the learner errs more than Q·opt_total + ε permits": (
        "Theorem 5.2",
        r"permitted error|HC learner's error",
    ),
    "Proposition B.2: total variation between the two worlds": (
        "Proposition B.2",
        "total variation",
    ),
    "Proposition B.3: errors on inputs that cannot be told apart": ("Proposition B.3", ".*error"),
    "Massart noise: test errors": ("Massart", "error: "),
}
_SIZES = {
    "clean rows m": ("log10_m", "log10_m_run"),
    "reference rows": ("log10_m_ref", "log10_m_ref_run"),
}


def degrees(figure: Figure, table: pd.DataFrame) -> None:
    """A row of panels for each family of concepts. Every line has its own colour and name."""
    table = table.query("degree > 0")
    on_cube, kind = table["marginal"] == "cube", table["concept"].str.split("(").str[0]
    family = kind.replace({"and": "AND and parity", "parity": "AND and parity"})
    family = family.mask(kind.str.contains("tree|circuit"), "circuits and trees") + " on the cube"
    family = family.where(on_cube, kind.where(kind == "halfspace", "other Gaussian concept") + "s")
    where = (", d = " + table["dimension"].astype(str)).where(
        kind != "halfspace", ", " + table["marginal"]
    )
    table = table.assign(line=table["concept"] + where)
    families = table.groupby(family, sort=False)
    figure.set_size_inches(11, 2.1 * len(families) + 0.4)
    grid = figure.subplots(len(families), len(QUANTITIES), squeeze=False)
    for row, (name, part) in zip(grid, families, strict=True):
        palette = colours(part["line"])
        for axes, (quantity, title) in zip(row, QUANTITIES.items(), strict=True):
            for line, curve in part[part["quantity"] == quantity].groupby("line"):
                axes.plot(curve["degree"], curve["value"], "o-", color=palette[line], markersize=3)
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.set(ylim=(0, None), ylabel=title, xlabel="degree")
            if not axes.lines:
                axes.set_axis_off()
                axes.text(0.5, 0.5, f"{title} not computed", ha="center", transform=axes.transAxes)
        row[1].set(title=name)
        for line, colour in palette.items():
            row[-1].plot([], [], color=colour, label=line)
        row[-1].legend(
            loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="x-small"
        )
    figure.suptitle("How close polynomials of each degree come to a concept")


def constants(figure: Figure, table: pd.DataFrame) -> None:
    use = "Theorem " + table["theorem"] + ", ℓ = " + table["degree"].astype(str)
    parts = [
        pd.DataFrame({"use": use, "size": size, "source": source, "log10": table[column]})
        for size, columns in _SIZES.items()
        for source, column in zip(("required", "largest run"), columns, strict=True)
    ]
    long = pd.concat(parts, ignore_index=True)
    for axes, rows in panels(figure, long, long["size"], inches=(4, 0.3 * len(table) + 0.6)):
        sns.barplot(rows, x="log10", y="use", hue="source", errorbar=None, ax=axes)
        axes.set(xlabel="base-10 logarithm", ylabel="")
    finish(figure, "Every run lies far outside the theorems' hypotheses")


def lower_bounds(figure: Figure, table: pd.DataFrame) -> None:
    parts = [
        table[(table["construction"] == name) & table["quantity"].str.match(pattern)].assign(
            title=title
        )
        for title, (name, pattern) in _LOWER_BOUNDS.items()
    ]
    shown, palette = pd.concat(parts, ignore_index=True), colours(["claim", "control", "context"])
    if not shown.empty:
        for axes, rows in panels(figure, shown, shown["title"], columns=2, inches=(6.5, 4)):
            rows = rows.assign(name=_names(rows))
            sns.stripplot(
                rows, x="value", y="name", hue="role", palette=palette, jitter=False, ax=axes
            )
            axes.hlines(rows["name"], rows["low"], rows["high"], color="0.3")
            axes.set(xlabel="", ylabel="", xlim=(-0.03, None))
            axes.set_title(axes.get_title(), loc="right")
            axes.set_title("")
    finish(figure, "Lower bounds: the claims, and controls that are broken on purpose")


def _names(rows: pd.DataFrame) -> pd.Series:
    """Whichever of setting and quantity tells the rows of a panel apart."""
    construction = rows["construction"].iloc[0]
    if construction == "Massart":
        return rows["quantity"].str.removeprefix("error: ")
    if construction == "Proposition B.2":
        return rows["setting"]
    return rows["setting"].str.split(",").str[0] + ": " + rows["quantity"].str.split(";").str[0]
