"""The look of every figure, the marks that they share, and saving one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PANEL_INCHES = (2.3, 2.1)
# Leaves the date out, so that the same table gives the same file.
_METADATA = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
# A method has one colour and marker in every figure. Lines that coincide show through each other.
MARKS: dict[str, dict[str, Any]] = {
    "error_unfiltered": {"color": "C3", "marker": "s", "markersize": 6, "label": "no filter"},
    "error_norm_clip": {"color": "C4", "marker": "^", "markersize": 4.5, "label": "norm clip"},
    "error_oracle": {"color": "C2", "marker": "D", "markersize": 6, "label": "perfect filter"},
    "error": {"color": "C0", "marker": "o", "markersize": 3, "label": "the paper's learner"},
    "error_clean": {"color": "0.55", "linestyle": "-.", "label": "clean data"},
    "bound": {"color": "black", "linestyle": ":", "marker": "_", "label": "bound"},
}


def save_figure(
    draw: Callable[[Figure, pd.DataFrame], None],
    table: pd.DataFrame,
    path: str,
    style: Mapping[str, Any],
) -> None:
    rc = {"svg.hashsalt": "", "grid.linewidth": 0.4, "axes.titlesize": "medium"}
    sns.set_theme(style["context"], style["style"], style["palette"], rc=rc)
    figure = Figure(layout="constrained")
    if table.empty:
        figure.suptitle("No scenario gives this table a row")
    else:
        draw(figure, table)
    figure.savefig(path, dpi=style["dpi"], metadata=_METADATA[style["format"]])


def panels(
    figure: Figure,
    table: pd.DataFrame,
    titles: pd.Series,
    columns: int = 4,
    inches: tuple[float, float] = PANEL_INCHES,
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """A titled panel for each value of ``titles``, with its rows of the table."""
    groups = table.groupby(titles, sort=False)
    rows = ceil(len(groups) / columns)
    columns = ceil(len(groups) / rows)
    figure.set_size_inches(max(inches[0] * columns, 7), inches[1] * rows + 0.8)
    for number, (title, part) in enumerate(groups, start=1):
        yield figure.add_subplot(rows, columns, number, title=title), part


def heatmaps(
    figure: Figure, maps: Mapping[str, tuple[pd.DataFrame, str]], rows: str, columns: str
) -> None:
    """Under each title, a table's measure in percent. All share their rows."""
    first = next(iter(maps.values()))[0]
    index, names = first[rows].unique(), first[columns].unique()
    figure.set_size_inches(max(7, 0.42 * len(names) * len(maps) + 2.5), 0.24 * len(index) + 2.4)
    grid = figure.subplots(1, len(maps), sharey=True)
    for axes, (title, (table, measure)) in zip(grid, maps.items(), strict=True):
        cells = 100 * table.groupby([rows, columns])[measure].mean().unstack()
        digits = {"fmt": "z.1f" if "error" in measure else "z.0f", "annot_kws": {"size": 7}}
        look = {"annot": True, "cmap": "rocket_r", "vmin": 0, "cbar": False}
        sns.heatmap(cells.loc[index, names], ax=axes, yticklabels=True, **look, **digits)
        places = [number + 0.5 for number in range(len(names))]
        axes.set_xticks(places, [name.replace("_", " ") for name in names], rotation=90)
        axes.tick_params(axis="y", rotation=0)
        axes.set(xlabel="", ylabel="", title=title)


def problem_titles(table: pd.DataFrame, by_degree: bool = True) -> pd.Series:
    titles = table["concept"] + "\n" + table["marginal"] + ", d = " + table["dimension"].astype(str)
    return titles + ", ℓ = " + table["degree"].astype(str) if by_degree else titles


def worst_curves(axes: Axes, rows: pd.DataFrame, x: str, columns: Sequence[str]) -> None:
    """Each method's largest error at each value of ``x``."""
    worst = rows.groupby(x)[list(columns)].max()
    for column in columns:
        axes.plot(worst.index, worst[column], **MARKS[column])
    mark_values(axes, worst.index)


def mark_values(axes: Axes, values: Any) -> None:
    """Ticks at the values that were run."""
    axes.set_xticks(ticks := sorted(set(values)), [f"{tick:g}" for tick in ticks])
    axes.set_xticks([], minor=True)


def colours(names: Sequence[Any] | pd.Series) -> dict[Any, Any]:
    """A different colour for each name, the same in every panel."""
    distinct = list(dict.fromkeys(names))
    palette = None if len(distinct) <= len(sns.color_palette()) else "husl"
    return dict(zip(distinct, sns.color_palette(palette, len(distinct)), strict=True))


def finish(figure: Figure, title: str, legend_columns: int = 6) -> None:
    """Title the figure, and gather the panels' legends into one below them."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := axes.get_legend():
            legend.remove()
    figure.suptitle(title)
    if entries:
        place: dict[str, Any] = {
            "loc": "outside lower center",
            "ncols": legend_columns,
            "frameon": False,
        }
        figure.legend(entries.values(), list(entries), **place)
