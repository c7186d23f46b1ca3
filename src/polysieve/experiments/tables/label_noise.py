"""Table 4: agnostic learning by L1 polynomial regression alone (Theorem A.3)."""

import pandas as pd

from polysieve.experiments.tables import errors
from polysieve.experiments.tables.stated import with_stated

KEYS = [*errors.PROBLEM, *errors.LEARNER, "noise", "noise_rate"]


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    runs = errors.with_bound(with_stated(frame, "label_noise"))
    return errors.against_bound(runs, KEYS, ["opt"], filtered=False)


def timings(frame: pd.DataFrame) -> pd.DataFrame:
    return errors.time_rows(with_stated(frame, "label_noise"))
