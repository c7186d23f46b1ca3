"""Pages for the tables that are computed and not sampled."""

import pandas as pd

from polysieve.experiments.tables.pages import Sheet, plain_page
from polysieve.experiments.tables.status import counts

QUANTITIES = {
    "l2_squared_error": "squared L2 error",
    "l1_error": "L1 error",
    "sandwich_gap": "sandwiching gap",
}


def degrees(table: pd.DataFrame) -> Sheet:
    """A row for each concept, with its values listed as degree: value."""
    keys = ["concept", "marginal", "dimension"]
    cells = table.assign(
        cell=table["degree"].astype(str)
        + ":\N{NO-BREAK SPACE}"
        + table["value"].map("{:.3f}".format)
    )
    page = cells.pivot_table("cell", keys, "quantity", ", ".join, sort=False).reset_index()
    page["concept"] = page["concept"].str.replace(
        r"\(|;", lambda m: " (" if m[0] == "(" else ", ", regex=True
    )
    names = {"concept": "Concept", "marginal": "Marginal", "dimension": "$d$"}
    names |= {name: title[0].upper() + title[1:] for name, title in QUANTITIES.items()}
    return Sheet(table, page.reindex(columns=list(names)).rename(columns=names))


def constants(table: pd.DataFrame) -> Sheet:
    columns = {"theorem": "Theorem", "setting": "Setting", "degree": r"$\ell$", "R": "$R$"}
    powers = {
        "log10_B": "$B$",
        "log10_m": "Rows asked",
        "log10_m_run": "Rows run",
        "log10_m_ref": "Reference asked",
        "log10_m_ref_run": "Reference run",
        "log10_required_degree": "Degree asked",
    }
    spelled = table[list(powers)].map("$10^{{{:.1f}}}$".format, na_action="ignore")
    return Sheet(table, plain_page(table, columns).join(spelled.rename(columns=powers)))


def lower_bounds(table: pd.DataFrame) -> Sheet:
    where = table["construction"] + ": " + table["setting"]
    half_width = (table["high"] - table["value"]).where(lambda width: width > 0)
    interval = half_width.map(" ± {:.2g}".format, na_action="ignore").astype(object)
    shown = table.assign(
        setting=where.mask(where == where.shift(), ""),
        value=table["value"].map("{:.4g}".format) + interval.fillna(""),
    )
    page = plain_page(shown, ["setting", "quantity", "role", "value", "expected", "status"])
    return Sheet(table, page, [f"Checks: {counts(table['status'], ('pass', 'FAIL'))}."])
