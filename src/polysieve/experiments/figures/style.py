"""The look of every figure, and saving one."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from math import ceil
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polysieve.experiments.pipeline.files import atomic
from polysieve.experiments.tables.build import read_frame

PANEL_INCHES = (3.3, 2.6)
# Leaves the date out, so that the same table gives the same file.
_METADATA = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def save_figure(module: str, table_path: str, path: str, style: Mapping[str, Any]) -> None:
    sns.set_theme(style["context"], style["style"], style["palette"], rc={"svg.hashsalt": ""})
    table = read_frame(table_path)
    figure = Figure(layout="constrained")
    if table.empty:
        figure.suptitle("No scenario gives this table a row")
    else:
        import_module(module).draw(figure, table)
    with atomic(path) as draft:
        figure.savefig(draft, dpi=style["dpi"], metadata=_METADATA[style["format"]])


def panels(
    figure: Figure,
    table: pd.DataFrame,
    titles: pd.Series,
    columns: int = 4,
    inches: tuple[float, float] = PANEL_INCHES,
) -> Iterator[tuple[Axes, pd.DataFrame]]:
    """A titled panel for each value of ``titles``, with its rows of the table."""
    groups = table.groupby(titles, sort=False)
    columns = min(columns, len(groups))
    rows = ceil(len(groups) / columns)
    figure.set_size_inches(max(inches[0] * columns, 8), inches[1] * rows + 0.9)
    for number, (title, part) in enumerate(groups, start=1):
        yield figure.add_subplot(rows, columns, number, title=title), part


def colours(names: Sequence[Any] | pd.Series) -> dict[Any, Any]:
    """One colour for each name, the same in every panel."""
    distinct = list(dict.fromkeys(names))
    return dict(zip(distinct, sns.color_palette(n_colors=len(distinct)), strict=True))


def finish(figure: Figure, title: str, legend_columns: int = 8) -> None:
    """Title the figure, and gather the panels' legends into one."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if legend := axes.get_legend():
            legend.remove()
    figure.suptitle(title)
    if entries:
        figure.legend(
            entries.values(),
            list(entries),
            loc="outside lower center",
            ncols=legend_columns,
            frameon=False,
        )
