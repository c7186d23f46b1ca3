"""Holding a learner's error against its theorem's bound: what Tables 1 to 4 have in common."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polysieve.experiments.tables.averages import INTERVAL, average, verdict
from polysieve.experiments.tables.stated import STATED

PROBLEM = ["concept_class", "marginal", "concept", *STATED, "dimension", "clean_rows"]
LEARNER = ["degree", "features"]
REMOVALS = ["clean_removed", "bad_removed", "certified"]
SECONDS = ["filter_seconds", "regress_seconds"]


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
    frame: pd.DataFrame, keys: Sequence[str], context: Sequence[str] = (), filtered: bool = True
) -> pd.DataFrame:
    """Mean errors, the bound, and a status for each error. ``context`` names further measures."""
    judged = {"status": "error"} | ({"status_unfiltered": "error_unfiltered"} if filtered else {})
    excess = {status: frame[error] - frame["bound"] for status, error in judged.items()}
    errors = [*judged.values(), "error_clean", "error_constant", "bound"]
    table = average(frame.assign(**excess), keys, [*errors, *judged, *context])
    # A bound that the constant classifier meets says nothing of a learner.
    vacuous = table["bound"] >= table["error_constant"]
    for status in judged:
        verdicts = verdict(table, status)
        table[status] = np.where(vacuous & (verdicts != "MISSED"), "vacuous", verdicts)
    return table.drop(columns=[status + INTERVAL for status in judged])


def time_rows(frame: pd.DataFrame, keys: Sequence[str] = ()) -> pd.DataFrame:
    """Each problem's stated run time beside its CPU seconds, averaged over attacks and seeds."""
    return average(frame, [*PROBLEM, *keys, *LEARNER], ["error", *SECONDS], count="runs")
