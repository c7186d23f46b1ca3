"""Both parts of Theorem 3.2."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.averages import INTERVAL, average, verdict

KEYS = ["marginal", "concept", "dimension", "clean_rows", "adversary", "eta", "Q", "rule"]
KEYS += ["filter_degree", "filter_features", "R", "epsilon"]


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    allowed = frame["removed"] / frame["R"] + frame["epsilon"] / 2
    runs = frame.assign(
        clean_removed_bound=allowed,
        part_1=frame["clean_removed"] - allowed,
        largest_sum=frame["sum"],
        largest_sum_unfiltered=frame["sum_unfiltered"],
        part_2=frame["sum"] - frame["epsilon"],
    )
    first = ["clean_removed", "clean_removed_bound", "part_1"]
    second = ["largest_sum_unfiltered", "largest_sum", "part_2"]
    table = average(runs, KEYS, ["rounds", "certified", "bad_removed", *first, *second])
    return table.assign(
        part_1=np.where(table["clean_removed_bound"] >= 1, "vacuous", verdict(table, "part_1")),
        part_2=verdict(table, "part_2"),
    ).drop(columns=["part_1" + INTERVAL, "part_2" + INTERVAL])
