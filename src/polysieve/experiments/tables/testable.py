"""The tester of Theorem 4.8: its soundness and completeness on shifted inputs."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.pages import Sheet
from polysieve.experiments.tables.runs import INTERVAL, average, side_by_side
from polysieve.experiments.tables.stated import papers_rows
from polysieve.experiments.tables.status import counts, verdict


def testable(frame: pd.DataFrame) -> Sheet:
    table = _judged(side_by_side(frame))
    return Sheet(table, _page(table[table["tau"] == table["tau"].max()]), _notes(table))


def _judged(runs: pd.DataFrame) -> pd.DataFrame:
    bound = runs["opt"] + runs["tau"] + runs["error_clean"]
    # A rejection returns no classifier, so it has no error.
    runs = runs.assign(
        acceptance_rate=runs["accepted"],
        error_on_acceptance=runs["error"].where(runs["accepted"] == 1),
        bound=bound,
    )
    judged = {
        "soundness": "error_on_acceptance",
        "soundness_unfiltered": "error_unfiltered",
        "soundness_norm_clip": "error_norm_clip",
    }
    excess = {
        f"excess_{error.removeprefix('error_')}": runs[error] - bound + runs["tau"]
        for error in judged.values()
    }
    runs = runs.assign(
        **excess, **{status: runs[error] - bound for status, error in judged.items()}
    )
    keys = ["marginal", "concept", "dimension", "clean_rows", "degree", "features"]
    keys += ["reference_rows", "rule", "noise", "noise_rate", "tau", "shift", "distance"]
    measures = ["acceptance_rate", "removed", "certified", *judged.values(), "error_clean"]
    table = average(runs, keys, [*measures, "error_constant", "opt", "bound", *excess, *judged])
    for status in judged:
        table[status] = verdict(table, status)
    complete = np.where(table["acceptance_rate"] == 1, "holds", "MISSED")
    return table.assign(
        soundness=table["soundness"].replace("", "rejected"),
        completeness=np.where(table["distance"] <= table["tau"], complete, "beyond tau"),
    ).drop(columns=[status + INTERVAL for status in judged])


def _notes(table: pd.DataFrame) -> list[str]:
    broken = table[table["soundness_unfiltered"] == "MISSED"]
    outcomes = ("holds", "rejected", "within noise", "MISSED")
    return [
        f"The page shows τ = {table['tau'].max():g}. All {len(table)} rows of the CSV, with ε as "
        f"measured on clean data. Soundness: {counts(table['soundness'], outcomes)}. Completeness: "
        f"{counts(table['completeness'], ('holds', 'beyond tau', 'MISSED'))}.",
        f"The untested learner misses the bound in {len(broken)} rows, and with the norm clip in "
        f"{(table['soundness_norm_clip'] == 'MISSED').sum()}. On those {len(broken)}, the tester: "
        f"{counts(broken['soundness'], outcomes)}.",
        f"Corollary 4.9 states the run time {papers_rows('testable')['time'].item()}.",
    ]


def _page(table: pd.DataFrame) -> pd.DataFrame:
    def gravest(statuses: pd.Series) -> str:
        order = ("MISSED", "within noise", "holds", "rejected", "beyond tau")
        return next(status for status in order if status in set(statuses))

    def span(rates: pd.Series) -> str:
        return " to ".join(dict.fromkeys(f"{rate:.0%}" for rate in (rates.min(), rates.max())))

    columns = {
        "Accepted": ("acceptance_rate", span),
        "Untested": ("excess_unfiltered", "max"),
        "Norm clip": ("excess_norm_clip", "max"),
        "Theorem 4.8": ("excess_on_acceptance", "max"),
        "Soundness": ("soundness", gravest),
        "Completeness": ("completeness", gravest),
    }
    rows = table.groupby(["marginal", "distance"], sort=False).agg(**columns).reset_index()
    names = rows["marginal"].mask(rows["marginal"].duplicated(), "")
    start = {"Marginal": names, "Distance": rows["distance"].map("{:g}".format)}
    return pd.DataFrame(start).join(rows[list(columns)])
