"""The run times that the paper states, put beside the rows that measure them."""

import pandas as pd

from polysieve.theory.stated_bounds import THIS_PAPER, stated_bounds

STATED = ["stated_run_time", "other_stated_bounds"]
MARGINALS = {"gaussian": r"$\mathcal{N}_d$", "cube": r"$\mathrm{Unif}_d$"}
# A concept that is not listed here is a class of its own.
_CLASSES = {
    "halfspace": "intersection",
    "halfspace_function": "function_of_halfspaces",
    **dict.fromkeys(("majority", "tribes", "monotone_dnf"), "monotone"),
    **dict.fromkeys(("ball", "ellipsoid", "polytope", "slab"), "convex"),
}


def with_class(frame: pd.DataFrame) -> pd.DataFrame:
    names = frame["concept"].str.split("(").str[0].replace(_CLASSES)
    return frame.assign(concept_class=names.where(frame["marginal"] != "real", "real data"))


def with_stated(frame: pd.DataFrame, table: str) -> pd.DataFrame:
    """Add the first bound that the paper's table gives for each row, and cite its other ones."""
    bounds = stated_bounds().query("table == @table")
    keys = ["concept_class", "marginal", *(["noise_model"] if table == "overview" else [])]
    stated = [
        (*key, _brief(rows.iloc[0]), "; ".join(_cited(row) for _, row in rows.iloc[1:].iterrows()))
        for key, rows in bounds.rename(columns={"noise": "noise_model"}).groupby(keys)
    ]
    merged = with_class(frame).merge(pd.DataFrame(stated, columns=keys + STATED), "left", on=keys)
    return merged.fillna(dict.fromkeys(STATED, ""))


def papers_rows(table: str) -> pd.DataFrame:
    """The rows of the paper's table, in its order, with their cells as it prints them.

    A result of the paper for two marginals gets two rows, since we measure each.
    """
    bounds = stated_bounds().query("table == @table")
    cells = bounds.assign(
        title=bounds["description"].str[0].str.upper() + bounds["description"].str[1:],
        law=bounds["marginal"].map(MARGINALS),
        time="$" + bounds["run_time"] + "$",
        cited=bounds["source"].str.removeprefix("prior work "),
    )
    prior = cells["source"] != THIS_PAPER
    same = ["concept_class", "noise", "run_time"]
    cells.loc[prior, "law"] = cells[prior].groupby(same)["law"].transform(" or ".join)
    return cells[~(prior & cells.duplicated(same))]


def _brief(bound: pd.Series) -> str:
    kind = " (lower bound)" if bound["kind"] == "lower" else ""
    source = "" if bound["source"] == THIS_PAPER else f", {bound['source']}"
    return f"${bound['run_time']}${kind}{source}"


def _cited(bound: pd.Series) -> str:
    return f"error ${bound['error']}$ in time {_brief(bound)}"
