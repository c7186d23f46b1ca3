"""The CPU time of the learner of Theorem 4.2 as the dimension rises, and its fitted exponent."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.averages import average
from polysieve.experiments.tables.errors import SECONDS

CURVE = ["marginal", "concept", "clean_rows", "adversary", "eta", "degree"]


def timings(frame: pd.DataFrame) -> pd.DataFrame:
    runs = frame.assign(seconds=frame[SECONDS].sum(axis=1))
    keys = [*CURVE, "dimension", "features", "filter_features"]
    table = average(runs, keys, ["error", *SECONDS, "seconds"])
    for _, curve in table.groupby(CURVE):
        table.loc[curve.index, "fitted_exponent"] = power_law(curve)[0]
    return table


def power_law(curve: pd.DataFrame) -> tuple[float, float]:
    """The exponent and factor of the least-squares line through log seconds against log d."""
    if curve["dimension"].nunique() < 2:
        return np.nan, np.nan
    exponent, offset = np.polyfit(np.log(curve["dimension"]), np.log(curve["seconds"]), 1)
    return exponent, np.exp(offset)
