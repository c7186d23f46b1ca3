"""Table 3: learning under heavy contamination (Theorem 4.4 and Remark 4.6)."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables import errors
from polysieve.experiments.tables.stated import with_stated

KEYS = [*errors.PROBLEM, *errors.LEARNER, "model", "noise", "noise_rate", "adversary", "Q", "eta"]


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    runs = errors.with_bound(with_stated(frame, "heavy"))
    table = errors.against_bound(runs, KEYS, [*errors.REMOVALS, "opt_total"])
    # One member's error bounds the class's least error from above, and meets it at zero.
    return table.assign(opt_total_is=np.where(table["opt_total"] == 0, "exact", "upper bound"))


def timings(frame: pd.DataFrame) -> pd.DataFrame:
    return errors.time_rows(with_stated(frame, "heavy"), ["Q"])
