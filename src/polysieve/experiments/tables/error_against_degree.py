"""The learner of Theorem 4.2 as its degree rises, at fixed sample sizes."""

import pandas as pd

from polysieve.experiments.tables import errors

KEYS = ["marginal", "concept", "dimension", "clean_rows", "noise", "noise_rate", "adversary", "eta"]


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    keys = [*KEYS, *errors.LEARNER, "filter_features"]
    return errors.against_bound(errors.with_bound(frame), keys, errors.REMOVALS)
