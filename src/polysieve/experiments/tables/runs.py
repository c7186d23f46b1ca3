"""Reading measurements, setting methods side by side, and averaging over seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polysieve.theory.intervals import mean_interval

INTERVAL = "_ci"
SECONDS = ["filter_seconds", "regress_seconds"]
ERRORS = ["error_unfiltered", "error_norm_clip", "error"]
# The column that each method's error takes, beside the theorem's own `error`.
RIVALS = {
    "none": "error_unfiltered",
    "norm_clip": "error_norm_clip",
    "oracle": "error_oracle",
    "clean": "error_clean",
}


def read_frame(path: str) -> pd.DataFrame:
    """Only an empty cell is missing: "none" names an attack and a defence."""
    return pd.read_csv(path, keep_default_na=False, na_values=["", "nan"], dtype={"theorem": str})


def read_runs(
    sources: Sequence[dict[str, str]], measurements: Sequence[str], timings: Sequence[str] = ()
) -> pd.DataFrame:
    """``sources`` names the scenario and table that each file comes from."""
    pairs = zip(measurements, sources, strict=True)
    runs = pd.concat(
        [read_frame(path).assign(**source) for path, source in pairs], ignore_index=True
    )
    return runs.join(pd.concat(map(read_frame, timings), ignore_index=True)) if timings else runs


def side_by_side(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each run of the theorem's learner, with every other method's error on that case."""
    same = ["scenario", "case", "degree"]
    # Under label noise the theorem's learner is the one with no filter.
    own = runs["method"] == np.where(runs["table"] == "label_noise", "none", "theorem")
    errors = runs[runs["method"].isin(RIVALS)].pivot(index=same, columns="method", values="error")
    fits = runs.groupby(same).agg(features=("features", "max"), least=("input_error", "min"))
    table = (
        runs[own].drop(columns="features").join(errors.rename(columns=RIVALS).join(fits), on=same)
    )
    # Any member of the class bounds opt_total from above. Real data has no concept, so its class
    # is the polynomial threshold functions of the learner's degree.
    return table.assign(opt_total=table["opt_total"].fillna(table["least"])).reset_index(drop=True)


def average(
    frame: pd.DataFrame, keys: Sequence[str], measures: Sequence[str], count: str = "seeds"
) -> pd.DataFrame:
    """A row for each value of ``keys``, in order of appearance, with each measure's mean.

    The half width of its 95% interval follows in a column of the same name plus ``_ci``.
    """
    values = frame[list(measures)].to_numpy(dtype=float)
    groups = frame.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy()
    numbers, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    means = [
        [part for column in values[groups == number].T for part in _measured(column)]
        for number in numbers
    ]
    columns = [name + suffix for name in measures for suffix in ("", INTERVAL)]
    labels = frame.iloc[first][list(keys)].reset_index(drop=True).assign(**{count: sizes})
    return labels.join(pd.DataFrame(means, columns=columns, dtype=float))


def _measured(values: np.ndarray) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    return mean_interval(known) if len(known) else (np.nan, np.nan)
