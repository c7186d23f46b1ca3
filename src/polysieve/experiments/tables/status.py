"""Holding a learner's error against its theorem's bound."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polysieve.experiments.tables.runs import INTERVAL, average

IDLE = "filter did nothing"
STATUSES = ("holds", IDLE, "vacuous", "emptied", "within noise", "MISSED")
REMOVALS = ["clean_removed", "clean_lost", "bad_removed", "certified"]
# Shares of the input's clean rows, and of its poison.
EMPTIED_ABOVE, IDLE_BELOW = 0.9, 0.01
_JUDGED = {
    "status": "error",
    "status_unfiltered": "error_unfiltered",
    "status_norm_clip": "error_norm_clip",
}


def with_bound(frame: pd.DataFrame) -> pd.DataFrame:
    """Add each run's model of contamination, and its bound with the measured ε."""
    adds, replaces, noisy = frame["Q"] > 1, frame["eta"] > 0, frame["noise_rate"] > 0
    model = np.select(
        [adds & replaces, adds, replaces & noisy, replaces, noisy],
        ["hybrid", "heavy", "agnostic", "bounded", "label noise"],
        "clean",
    )
    # Replaced rows are errors in opt_total, and their originals may be errors too: hence one η.
    heavy = frame["Q"] * frame["opt_total"] + frame["eta"]
    slack = np.where(adds, heavy, 2 * frame["eta"] + frame["opt"])
    return frame.assign(model=model, bound=slack + frame["error_clean"])


def against_bound(
    runs: pd.DataFrame, keys: Sequence[str], context: Sequence[str] = ()
) -> pd.DataFrame:
    """Mean errors, the bound, and a status for each error. ``context`` names further measures."""
    judged = {status: error for status, error in _JUDGED.items() if error in runs}
    excess = {status: runs[error] - runs["bound"] for status, error in judged.items()}
    errors = [*judged.values(), "error_clean", "error_constant", "bound"]
    table = average(runs.assign(**excess), keys, [*errors, *judged, *context])
    # A bound that the constant classifier meets says nothing of a learner.
    vacuous = table["bound"] >= table["error_constant"]
    for status in judged:
        verdicts = verdict(table, status)
        table[status] = np.where(
            vacuous & (verdicts != "MISSED") & (verdicts != ""), "vacuous", verdicts
        )
    if "clean_lost" in context:
        table["status"] = with_filter_state(table, table["status"])
    return table.drop(columns=[status + INTERVAL for status in judged])


def verdict(table: pd.DataFrame, excess: str) -> np.ndarray:
    """Judge the mean of a measure less its bound. The pairing by seed keeps the interval narrow."""
    mean = table[excess]
    cases = [mean.isna(), mean <= 1e-12, mean <= table[excess + INTERVAL]]
    return np.select(cases, ["", "holds", "within noise"], "MISSED")


def with_filter_state(table: pd.DataFrame, status: pd.Series | np.ndarray) -> np.ndarray:
    """A bound is no credit to a filter that removed nothing, or nearly everything."""
    emptied = table["clean_lost"] > EMPTIED_ABOVE
    return np.select([emptied, idle(table) & (status == "holds")], ["emptied", IDLE], status)


def idle(table: pd.DataFrame) -> pd.Series:
    return table[["clean_lost", "bad_removed"]].max(axis=1) < IDLE_BELOW


def counts(statuses: pd.Series, names: Sequence[str] = STATUSES) -> str:
    """Every status is named, with its count, even if that is 0."""
    return ", ".join(f"{name} {(statuses == name).sum()}" for name in names)


def headline(table: pd.DataFrame, learner: str, epsilons: pd.Series | None = None) -> str:
    """The count of each status over all rows, and what the filter's own ε would change."""
    unaided = [name for name in STATUSES if name not in (IDLE, "emptied")]
    own = counts(table["status"], STATUSES if "clean_lost" in table else unaided)
    text = f"All {len(table)} rows of the CSV, with ε as measured on clean data. {learner}: {own}."
    for column, name in (("status_unfiltered", "No filter"), ("status_norm_clip", "Norm clip")):
        if column in table:
            text += f" {name}: {counts(table[column], unaided)}."
    if epsilons is not None:
        epsilon = epsilons.min()
        over = table["error"] > table["bound"] - table["error_clean"] + epsilon
        text += f" With the ε = {epsilon:g} that the learner was given, it exceeds the bound in"
        text += (
            f" {over.sum()}. Whatever the status, its filter did nothing in {idle(table).sum()}."
        )
    return text
