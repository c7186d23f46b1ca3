"""Table 2: learning under bounded contamination (Theorem 4.2 and Definition 5.1)."""

import pandas as pd

from polysieve.experiments.tables import errors
from polysieve.experiments.tables.stated import with_stated

KEYS = [*errors.PROBLEM, *errors.LEARNER, "model", "noise", "noise_rate", "adversary", "eta"]


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    runs = errors.with_bound(with_stated(frame, "bounded"))
    return errors.against_bound(runs, KEYS, errors.REMOVALS)


def timings(frame: pd.DataFrame) -> pd.DataFrame:
    return errors.time_rows(with_stated(frame, "bounded"))
