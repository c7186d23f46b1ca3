"""Lines of measured means with their intervals: the marks that most figures are made of."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import colours, finish, panels
from polysieve.experiments.tables.averages import INTERVAL

# The first series of a panel is solid with an interval band; the others are for comparison.
_MARKS = [("-", "o"), ("--", "x"), (":", "_"), ("-.", "+")]
ERRORS = {"error": "filtered", "error_unfiltered": "unfiltered", "bound": "bound"}


def curves(
    axes: Axes,
    rows: pd.DataFrame,
    x: str,
    series: Mapping[str, str],
    hue: pd.Series,
    palette: Mapping[Any, Any],
) -> None:
    """Draw each column of ``series`` against ``x``, in one colour for each value of ``hue``."""
    for name, colour in palette.items():
        axes.plot([], [], color=colour, linewidth=4, label=name)
    # A series that is the same under every hue, as a bound often is, belongs to none of them.
    spread = rows.groupby(x)[list(series)[1:]].nunique().max()
    shared = (spread == 1) & (hue[rows.index].nunique() > 1)
    for name, part in rows.sort_values(x).groupby(hue, sort=False):
        for column, (line, marker) in zip(series, _MARKS, strict=False):
            axes.plot(
                part[x],
                part[column],
                color="black" if shared.get(column) else palette[name],
                linestyle=line,
                marker=marker,
                markersize=4,
            )
        first = next(iter(series))
        if first + INTERVAL in part:
            band = (part[first] + sign * part[first + INTERVAL] for sign in (-1, 1))
            axes.fill_between(part[x], *band, color=palette[name], alpha=0.15, linewidth=0)
    for text, (line, marker) in zip(series.values(), _MARKS, strict=False):
        axes.plot(
            [], [], color="0.25", linestyle=line, marker=marker, markersize=4, label=text or None
        )
    if rows[x].nunique() <= 8:
        axes.set_xticks(ticks := sorted(rows[x].unique()), [f"{tick:g}" for tick in ticks])
    sns.despine(ax=axes)


def error_figure(
    figure: Figure,
    table: pd.DataFrame,
    title: str,
    x: tuple[str, str],
    hue: str = "adversary",
    series: Mapping[str, str] = ERRORS,
) -> None:
    """Test errors against the column and label ``x``, with a panel for each problem."""
    palette = colours(table[hue])
    for axes, rows in panels(figure, table, problem_titles(table, by_degree=x[0] != "degree")):
        curves(axes, rows, x[0], series, table[hue], palette)
        axes.axhline(rows["error_constant"].mean(), color="0.6", label="constant classifier")
        highest = rows[[name for name in series if name != "bound"]].to_numpy().max()
        axes.set(xlabel=x[1], ylabel="test error", ylim=(-0.01, max(0.55, highest + 0.04)))
    finish(figure, title)


def problem_titles(table: pd.DataFrame, by_degree: bool = True) -> pd.Series:
    titles = table["concept"] + "\n" + table["marginal"] + ", d=" + table["dimension"].astype(str)
    if by_degree:
        titles += ", ℓ=" + table["degree"].astype(str)
    if "model" in table:
        noise = "\n" + table["noise"] + " noise at " + table["noise_rate"].astype(str)
        hybrid = ", hybrid, η=" + table["eta"].astype(str)
        titles += hybrid.where(table["model"] == "hybrid", "")
        titles += noise.where(table["noise_rate"] > 0, "")
    return titles
