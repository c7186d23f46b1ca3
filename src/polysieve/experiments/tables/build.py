"""From the scenarios' measurements to a table."""

from collections.abc import Sequence
from importlib import import_module

import pandas as pd

_TEXT = {"theorem": str}


def read_frame(path: str) -> pd.DataFrame:
    """Only an empty cell is missing: "none" names an attack and a defence."""
    return pd.read_csv(path, keep_default_na=False, na_values=["", "nan"], dtype=_TEXT)


def build_table(
    module: str,
    sources: Sequence[dict[str, str]],
    measurements: Sequence[str],
    timings: Sequence[str],
) -> pd.DataFrame:
    """Summarise the measurements or, if their times are given, the times.

    ``sources`` names the scenario and table that each file comes from.
    """
    frames = [
        read_frame(path).assign(**source)
        for path, source in zip(measurements, sources, strict=True)
    ]
    frame = pd.concat(frames, ignore_index=True)
    if not timings:
        return import_module(module).summarise(frame)
    seconds = pd.concat(map(read_frame, timings), ignore_index=True)
    return import_module(module).timings(frame.join(seconds))
