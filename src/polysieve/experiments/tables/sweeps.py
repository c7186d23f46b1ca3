"""The paper's filter as one thing varies: the dimension, the degree, R, or a sample's size."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.pages import Sheet, plain_page
from polysieve.experiments.tables.runs import ERRORS, INTERVAL, SECONDS, average, side_by_side
from polysieve.experiments.tables.status import (
    IDLE_BELOW,
    REMOVALS,
    against_bound,
    counts,
    headline,
    verdict,
    with_bound,
    with_filter_state,
)

_PROBLEM = ["marginal", "concept", "dimension", "clean_rows", "noise", "noise_rate"]
_METHOD = ["degree", "features", "filter_features", "reference_rows", "rule"]
_CURVE = ["marginal", "concept", "clean_rows", "adversary", "eta", "degree"]


def dimension(frame: pd.DataFrame) -> Sheet:
    runs = with_bound(side_by_side(frame))
    table = against_bound(runs, [*_PROBLEM, "adversary", "eta", *_METHOD], REMOVALS)
    columns = {
        "concept": "Concept",
        "marginal": "Marginal",
        "eta": "$\\eta$",
        "dimension": "$d$",
        "error_unfiltered_tight": "No filter, tight",
        "error_norm_clip_tight": "Norm clip, tight",
        "error_tight": "Theorem 4.2, tight",
        "error_unfiltered": "No filter, worst",
        "error_norm_clip": "Norm clip, worst",
        "error": "Theorem 4.2, worst",
    }
    page = tight_and_worst(table)[list(columns)].astype({"eta": str}).rename(columns=columns)
    return Sheet(table, page, [headline(table, "Theorem 4.2", runs["epsilon"])])


def tight_and_worst(table: pd.DataFrame) -> pd.DataFrame:
    """Each method's worst error over the attacks, and its error against the tight cluster."""
    keys = ["concept", "degree", "marginal", "eta", "dimension"]
    tight = table["adversary"].str.match(r"hidden_direction(?!.*distance)")
    errors = table[ERRORS].join(table[ERRORS].where(tight, axis=0).add_suffix("_tight"))
    worst = errors.join(table["error_clean"]).groupby([table[key] for key in keys]).max()
    return worst.reset_index().sort_values(keys, ascending=[True, True, False, True, True])


def heavy_sweep(frame: pd.DataFrame) -> Sheet:
    runs = with_bound(side_by_side(frame))
    table = against_bound(
        runs, [*_PROBLEM, "adversary", "Q", "eta", *_METHOD, "epsilon", "R"], REMOVALS
    )
    sizes = ["concept", "marginal", "adversary", "Q", "clean_rows", "reference_rows"]
    acts, emptied = table["bad_removed"] >= IDLE_BELOW, table["status"] == "emptied"
    by_size = table.assign(acts=table["R"].where(acts), emptied=table["R"].where(emptied))
    by_size = by_size.groupby(sizes, sort=False)
    best = table.loc[by_size["error"].idxmin()].set_index(sizes)
    page = pd.DataFrame(
        {
            "Empties up to $R$": by_size["emptied"].max().map("{:g}".format, na_action="ignore"),
            "Acts up to $R$": by_size["acts"].max().map("{:g}".format, na_action="ignore"),
            "Clean data": best["error_clean"],
            "No filter": best["error_unfiltered"],
            "Best $R$": best["R"].map("{:g}".format),
            "Its error": best["error"],
        }
    ).reset_index()
    problem = page["concept"] + ", " + page["marginal"] + ", " + page["adversary"]
    start = {"Problem": problem.mask(problem == problem.shift(), ""), "$Q$": page["Q"]}
    start |= {
        "Clean rows": page["clean_rows"],
        "Reference rows": page["reference_rows"].astype(int),
    }
    page = pd.DataFrame(start).join(page.drop(columns=sizes))
    return Sheet(table, page, [headline(table, "Theorem 4.4", runs["epsilon"])])


def error_against_degree(frame: pd.DataFrame) -> Sheet:
    runs = with_bound(side_by_side(frame))
    keys = [*_PROBLEM, "adversary", "eta", *_METHOD]
    table = against_bound(runs, keys, ["error_oracle", *REMOVALS])
    groups = table.groupby(
        ["concept", "marginal", "dimension", "adversary", "eta", "degree"], sort=False
    )
    first = table.assign(best=groups["error"].transform("min")).loc[groups.head(1).index]
    columns = {
        "concept": "Concept",
        "marginal": "Marginal",
        "adversary": "Attack",
        "degree": "$\\ell$",
        "error_clean": "Clean data",
        "error_unfiltered": "No filter",
        "error": "Theorem 4.2",
        "best": "Best threshold and reference",
        "error_oracle": "Perfect filter",
        "status": "Status",
    }
    page = first[list(columns)].rename(columns=columns)
    return Sheet(table, page, [headline(table, "Theorem 4.2", runs["epsilon"])])


def filter_guarantee(frame: pd.DataFrame) -> Sheet:
    """Both parts of Theorem 3.2."""
    runs = side_by_side(frame)
    allowed = runs["removed"] / runs["R"] + runs["epsilon"] / 2
    runs = runs.assign(
        clean_removed_bound=allowed,
        part_1=runs["clean_removed"] - allowed,
        largest_sum=runs["sum"],
        largest_sum_unfiltered=runs["sum_unfiltered"],
        part_2=runs["sum"] - runs["epsilon"],
    )
    keys = ["marginal", "concept", "dimension", "clean_rows", "adversary", "eta", "Q", "rule"]
    keys += ["reference_rows", "filter_degree", "filter_features", "R", "epsilon"]
    first = ["clean_lost", "clean_removed", "clean_removed_bound", "part_1"]
    second = ["largest_sum_unfiltered", "largest_sum", "part_2"]
    table = average(runs, keys, ["rounds", "certified", "bad_removed", *first, *second])
    part_1 = np.where(table["clean_removed_bound"] >= 1, "vacuous", verdict(table, "part_1"))
    table = table.assign(
        part_1=with_filter_state(table, part_1),
        part_2=with_filter_state(table, verdict(table, "part_2")),
    ).drop(columns=["part_1" + INTERVAL, "part_2" + INTERVAL])
    columns = {
        "marginal": "Marginal",
        "adversary": "Attack",
        "filter_degree": "Degree",
        "R": "$R$",
        "clean_removed": "Clean removed",
        "clean_removed_bound": "Allowed",
        "part_1": "Part 1",
        "largest_sum_unfiltered": "Sum before",
        "largest_sum": "Sum after",
        "part_2": "Part 2",
    }
    page = table[list(columns)].astype({"filter_degree": int}).rename(columns=columns)
    page["$R$"] = page["$R$"].map("{:g}".format)
    note = f"Part 1: {counts(table['part_1'])}. Part 2: {counts(table['part_2'])}."
    return Sheet(table, page, [f"With the filter's own ε. {note}"])


def cost_against_dimension_timings(frame: pd.DataFrame) -> Sheet:
    runs = side_by_side(frame)
    runs = runs.assign(seconds=runs[SECONDS].sum(axis=1))
    keys = [*_CURVE, "dimension", "features", "filter_features"]
    table = average(runs, keys, ["error", *SECONDS, "seconds"])
    for _, curve in table.groupby(_CURVE):
        table.loc[curve.index, "fitted_exponent"] = power_law(curve)[0]
    shown = ["marginal", "concept", "degree", "dimension", "filter_features", *SECONDS]
    return Sheet(table, plain_page(table, [*shown, "fitted_exponent"]))


def power_law(curve: pd.DataFrame) -> tuple[float, float]:
    """The exponent and factor of the least-squares line through log seconds against log d."""
    if curve["dimension"].nunique() < 2:
        return np.nan, np.nan
    exponent, offset = np.polyfit(np.log(curve["dimension"]), np.log(curve["seconds"]), 1)
    return exponent, np.exp(offset)
