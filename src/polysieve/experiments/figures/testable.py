"""The figure of the tester of Theorem 4.8."""

import pandas as pd
from matplotlib.figure import Figure

from polysieve.experiments.figures.style import MARKS, finish, mark_values, worst_curves
from polysieve.experiments.tables.runs import ERRORS


def testable(figure: Figure, table: pd.DataFrame) -> None:
    """Acceptance above, and below it the error beyond opt + ε, which soundness holds to τ."""
    titles = table["marginal"] + ", τ = " + table["tau"].astype(str)
    groups = table.groupby(titles, sort=False)
    figure.set_size_inches(max(7, 1.9 * len(groups)), 4.8)
    grid = figure.subplots(2, len(groups), squeeze=False, sharex="col", sharey="row")
    names = ["excess_unfiltered", "excess_norm_clip", "excess_on_acceptance"]
    for (above, below), (title, rows) in zip(grid.T, groups, strict=True):
        tau, rates = rows["tau"].iloc[0], rows.groupby("distance")["acceptance_rate"]
        above.fill_between(
            rates.min().index, rates.min(), rates.max(), alpha=0.2, label="range over shifts"
        )
        above.plot(rates.mean(), **MARKS["error"])
        above.axvline(tau, color="black", linestyle=":", label="τ")
        above.set(title=title, ylim=(-0.05, 1.05))
        excess = rows[["distance", *names]].set_axis(["distance", *ERRORS], axis=1)
        worst_curves(below, excess, "distance", ERRORS)
        below.axhline(tau, color="black", linestyle=":")
        below.set(xlabel="distance")
        mark_values(below, rows["distance"])
    grid[0, 0].set(ylabel="share of inputs accepted")
    grid[1, 0].set(ylabel="worst error − opt − ε")
    finish(
        figure, "The tester must accept up to distance τ, and err at most opt + ε + τ if it accepts"
    )
