"""Table 1: four classes under three models of noise, from the runs of the other tables."""

import pandas as pd

from polysieve.experiments.tables import errors
from polysieve.experiments.tables.stated import with_stated

# The paper fixes Q. It leaves the rates open, and we take that of its ε.
RATE = 0.1
HEAVY_RATIO = 2
MODELS = {"label noise": "label_noise", "bounded": "bounded", "heavy": "heavy"}


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    keys = [*errors.PROBLEM, *errors.LEARNER, "model", "attack"]
    return errors.against_bound(_runs(frame), keys).drop(columns="other_stated_bounds")


def timings(frame: pd.DataFrame) -> pd.DataFrame:
    return errors.time_rows(_runs(frame), ["model"]).drop(columns="other_stated_bounds")


def _runs(frame: pd.DataFrame) -> pd.DataFrame:
    runs = errors.with_bound(frame)
    runs = with_stated(runs.assign(noise_model=runs["model"].map(MODELS).fillna("")), "overview")
    rates = runs[["noise_rate", "eta", "Q"]].apply(tuple, axis=1)
    chosen = rates.isin([(RATE, 0, 1), (0, RATE, 1), (0, 0, HEAVY_RATIO)])
    runs = runs[chosen & (runs["stated_run_time"] != "") & (runs["noise_model"] == runs["table"])]
    # A concept that ran under fewer models than another of its class adds nothing to compare.
    models = runs.groupby("concept")["model"].transform("nunique")
    runs = runs[models == models.groupby(runs["concept_class"]).transform("max")]
    runs = runs.assign(
        attack=runs["adversary"].where(runs["model"] != "label noise", runs["noise"] + "_noise"),
        order=runs["model"].map(list(MODELS).index),
    )
    return runs.sort_values(["concept_class", "concept", "order"], kind="stable")
