"""Tolerant testable learning (Theorem 4.8 and Corollary 4.9)."""

import numpy as np
import pandas as pd

from polysieve.experiments.tables.averages import INTERVAL, average, verdict

KEYS = ["marginal", "concept", "dimension", "clean_rows", "degree", "features", "noise"]
KEYS += ["noise_rate", "tau", "shift", "distance"]


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    bound = frame["opt"] + frame["tau"] + frame["error_clean"]
    # A rejection returns no classifier, so it has no error.
    error = frame["error"].where(frame["accepted"] == 1)
    runs = frame.assign(
        acceptance_rate=frame["accepted"],
        error_on_acceptance=error,
        bound=bound,
        soundness=error - bound,
    )
    measures = ["acceptance_rate", "removed", "error_on_acceptance", "error_unfiltered"]
    table = average(
        runs, KEYS, [*measures, "error_clean", "error_constant", "opt", "bound", "soundness"]
    )
    complete = np.where(table["acceptance_rate"] == 1, "holds", "MISSED")
    return table.assign(
        soundness=np.where(table["acceptance_rate"] > 0, verdict(table, "soundness"), "rejected"),
        completeness=np.where(table["distance"] <= table["tau"], complete, "beyond tau"),
    ).drop(columns="soundness" + INTERVAL)
