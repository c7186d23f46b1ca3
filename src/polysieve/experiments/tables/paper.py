"""Tables 1 to 4 of the paper, each row beside our measurement of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from polysieve.experiments.tables.pages import Sheet, plain_page
from polysieve.experiments.tables.runs import INTERVAL, SECONDS, average, side_by_side
from polysieve.experiments.tables.stated import MARGINALS, STATED, papers_rows, with_stated
from polysieve.experiments.tables.status import (
    IDLE,
    REMOVALS,
    against_bound,
    counts,
    headline,
    with_bound,
)
from polysieve.theory.stated_bounds import THIS_PAPER

PROBLEM = ["concept_class", "marginal", "concept", *STATED, "dimension", "clean_rows"]
LEARNER = ["degree", "features"]
_ATTACKED = [
    *PROBLEM,
    *LEARNER,
    "reference_rows",
    "rule",
    "model",
    "noise",
    "noise_rate",
    "adversary",
]
# The paper fixes Q for Table 1. It leaves the rates open, and we take that of its ε.
RATE, HEAVY_RATIO = 0.1, 2
_MODELS = {"label noise": "label_noise", "bounded": "bounded", "heavy": "heavy"}
_RIVALS = {"error_unfiltered": "No filter", "error_norm_clip": "Norm clip"}
_ERRORS = ["error", *_RIVALS, "error_clean", "error_constant", "bound"]


def overview(frame: pd.DataFrame) -> Sheet:
    keys = [*PROBLEM, *LEARNER, "model", "attack"]
    runs = _overview_runs(frame).reindex(columns=[*keys, *_ERRORS, *REMOVALS])
    table = against_bound(runs, keys, REMOVALS).drop(columns="other_stated_bounds")
    # No filter runs under label noise, so there is none to call idle.
    unfiltered = table["model"] == "label noise"
    table["status"] = table["status"].mask(unfiltered, table["status_unfiltered"])
    page, rows = _Page(), papers_rows("overview")
    order = {name: place for place, name in enumerate(rows["concept_class"].unique())}
    for _, row in rows.sort_values(
        "concept_class", key=lambda c: c.map(order), kind="stable"
    ).iterrows():
        model = row["noise"].replace("_", " ")
        time = row["time"] + " (lower bound)" * (row["kind"] == "lower")
        cells = {"Noise": model.replace("heavy", "2-heavy"), "Run time": time}
        page.add(row, cells, table[table["model"] == model], "Paper's learner")
    return page.sheet(
        table, "All rows of the CSV, with ε as measured: " + counts(table["status"]) + "."
    )


def bounded(frame: pd.DataFrame) -> Sheet:
    runs = _runs(frame, "bounded")
    table = against_bound(runs, [*_ATTACKED, "eta"], REMOVALS)
    shown, rate = _nearest(table[table["model"] == "bounded"], "eta")
    page = _Page()
    for _, row in papers_rows("bounded").iterrows():
        cells = {"Run time": row["time"], "Error": f"${row['error']}$", "Source": row["cited"]}
        page.add(row, cells, shown if row["source"] == THIS_PAPER else shown[:0], "Theorem 4.2")
    return page.sheet(
        table, f"The page shows η = {rate:g}.", headline(table, "Theorem 4.2", runs["epsilon"])
    )


def heavy(frame: pd.DataFrame) -> Sheet:
    runs = _runs(frame, "heavy")
    table = against_bound(runs, [*_ATTACKED, "Q", "eta"], [*REMOVALS, "opt_total"])
    # One member's error bounds the class's least error from above, and meets it at zero.
    table["opt_total_is"] = np.where(table["opt_total"] == 0, "exact", "upper bound")
    shown, page = table[table["model"] == "heavy"], _Page()
    exact = {"concept_class": "decision_tree", "marginal": "cube", "law": MARGINALS["cube"]}
    exact |= {"title": "Decision trees of depth ℓ (sandwiching gap 0)", "time": ""}
    for row in [*papers_rows("heavy").to_dict("records"), exact]:
        for place, Q in enumerate(sorted({shown["Q"].min(), shown["Q"].max()})):
            cells = {"Run time": "" if place else row["time"], "$Q$": f"{Q:g}"}
            page.add(row, cells, shown[shown["Q"] == Q], "Theorem 4.4")
    return page.sheet(table, headline(table, "Theorem 4.4", runs["epsilon"]))


def label_noise(frame: pd.DataFrame) -> Sheet:
    runs = _runs(frame, "label_noise").drop(columns="error_unfiltered")
    table = against_bound(runs, [*PROBLEM, *LEARNER, "noise", "noise_rate"], ["opt"])
    (shown, rate), page = _nearest(table, "noise_rate"), _Page()
    for _, pair in papers_rows("label_noise").groupby("concept_class", sort=False):
        times = (pair["time"] + " " + pair["cited"]).tolist()
        cells = dict(zip(("Upper bound", "Lower bound"), times, strict=True))
        page.add(pair.iloc[0], cells, shown, "L1 regression")
    return page.sheet(
        table, f"The page shows noise at rate {rate:g}.", headline(table, "L1 regression")
    )


def overview_timings(frame: pd.DataFrame) -> Sheet:
    return _timings(_overview_runs(frame), ["model"])


def bounded_timings(frame: pd.DataFrame) -> Sheet:
    return _timings(_runs(frame, "bounded"))


def heavy_timings(frame: pd.DataFrame) -> Sheet:
    return _timings(_runs(frame, "heavy"), ["Q"])


def label_noise_timings(frame: pd.DataFrame) -> Sheet:
    return _timings(_runs(frame, "label_noise"))


def less_forced_error(table: pd.DataFrame) -> pd.DataFrame:
    """Heavy rows with Q·opt_total taken off errors and bound, so that attacks can be compared."""
    forced = (table["bound"] - table["error_clean"]).where(
        table["model"].isin(["heavy", "hybrid"]), 0
    )
    columns = [name for name in ("bound", "error", *_RIVALS) if name in table]
    return table.assign(**{name: table[name] - forced for name in columns})


class _Page:
    """Collects the paper's rows, each with the worst of the measured rows of its class."""

    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []
        self.instances: dict[str, None] = {}
        self.widest = 0.0

    def add(self, row: Any, cells: dict[str, str], measured: pd.DataFrame, learner: str) -> None:
        cells = {"Concept class": row["title"], "Marginal": row["law"], **cells}
        same = measured[
            (measured["concept_class"] == row["concept_class"])
            & (measured["marginal"] == row["marginal"])
        ]
        if same.empty:
            self.rows.append(cells)
            return
        same = less_forced_error(same) if "model" in same else same
        worst = same.loc[(same["error"] - same["bound"]).idxmax()]
        instance = ["concept", "dimension", "degree"]
        attacks = same[(same[instance] == worst[instance]).all(axis=1)]
        rivals = {title: attacks[name].max() for name, title in _RIVALS.items() if name in attacks}
        # The worst attack is often one that slips through, though the filter stopped others.
        stopped_others = worst["status"] == IDLE and (attacks["status"] == "holds").any()
        result = {
            "Bound": worst["bound"],
            **rivals,
            learner: worst["error"],
            "Status": "holds" if stopped_others else worst["status"],
        }
        self.rows.append(cells | result)
        where = f"{worst['concept']} on {row['law']} with d = {worst['dimension']}"
        self.instances[f"{where}, ℓ = {worst['degree']:g}"] = None
        self.widest = np.fmax(self.widest, worst["error" + INTERVAL])

    def sheet(self, table: pd.DataFrame, *notes: str) -> Sheet:
        page = pd.DataFrame(self.rows)
        named = ["Concept class", "Marginal"]
        page.loc[(page[named] == page[named].shift()).all(axis=1), "Marginal"] = ""
        page["Concept class"] = page["Concept class"].mask(lambda names: names == names.shift(), "")
        measured = f"Measured on {'; '.join(self.instances) or 'none of these classes'}."
        interval = f"The learner's 95% intervals on this page are at most ± {self.widest:.3f}."
        return Sheet(table, page, [*notes, f"{measured} {interval}"])


def _runs(frame: pd.DataFrame, table: str) -> pd.DataFrame:
    return with_bound(with_stated(side_by_side(frame), table))


def _overview_runs(frame: pd.DataFrame) -> pd.DataFrame:
    runs = with_bound(side_by_side(frame))
    runs = with_stated(runs.assign(noise_model=runs["model"].map(_MODELS).fillna("")), "overview")
    rates = runs[["noise_rate", "eta", "Q"]].apply(tuple, axis=1)
    chosen = rates.isin([(RATE, 0, 1), (0, RATE, 1), (0, 0, HEAVY_RATIO)])
    runs = runs[chosen & (runs["stated_run_time"] != "") & (runs["noise_model"] == runs["table"])]
    # A concept that ran under fewer models than another of its class adds nothing to compare.
    models = runs.groupby("concept")["model"].transform("nunique")
    runs = runs[models == models.groupby(runs["concept_class"]).transform("max")]
    runs = runs.assign(
        attack=runs["adversary"].where(runs["model"] != "label noise", runs["noise"] + "_noise"),
        order=runs["model"].map(list(_MODELS).index),
    )
    return runs.sort_values(["concept_class", "concept", "order"], kind="stable")


def _nearest(table: pd.DataFrame, column: str) -> tuple[pd.DataFrame, float]:
    """The rows whose rate is nearest to RATE, and that rate."""
    rate = min(table[column], key=lambda rate: abs(rate - RATE), default=RATE)
    return table[table[column] == rate], rate


def _timings(runs: pd.DataFrame, keys: Sequence[str] = ()) -> Sheet:
    """Each problem's stated run time beside its CPU seconds, averaged over attacks and seeds."""
    table = average(runs, [*PROBLEM, *keys, *LEARNER], ["error", *SECONDS], count="runs")
    shown = ["concept", "marginal", "stated_run_time", "dimension", *keys, *LEARNER, *SECONDS]
    return Sheet(table, plain_page(table, shown))
