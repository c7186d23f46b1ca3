"""The command line from start to exit, on a small and a large pair of CSV files."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import Line, timed
from benchmarks.problems import poisoned

COMMANDS = {
    "clean": "train.csv --reference reference.csv --label y --out cleaned --overwrite",
    "verify": "cleaned train.csv --reference reference.csv",
    "fit": "train.csv --reference reference.csv --label y --out model.npz --overwrite",
    "predict": "model.npz train.csv --out predictions.csv --overwrite",
    "test": "train.csv --reference reference.csv --label y --tau 0.2",
}


def run() -> Iterator[Line]:
    bare, started = _seconds(".", "-c", "pass"), _seconds(".", "-m", "polysieve", "--help")
    yield Line("`polysieve --help`", f"{started:.2g} s; an empty Python program takes {bare:.2g} s")
    for rows in (3_000, 300_000):
        X, y, X_ref = poisoned(rows, 12)
        with tempfile.TemporaryDirectory() as folder:
            _table(X).assign(y=y.astype(int)).to_csv(Path(folder, "train.csv"), index=False)
            _table(X_ref).to_csv(Path(folder, "reference.csv"), index=False)
            seconds = {
                name: _seconds(folder, "-m", "polysieve", name, *arguments.split())
                for name, arguments in COMMANDS.items()
            }
        measured = "; ".join(f"`{name}` {value:.1f} s" for name, value in seconds.items())
        yield Line(f"Commands, {rows:,} + {rows:,} rows, 12 columns", measured)


def _table(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X.round(5)).add_prefix("x")


def _seconds(folder: str, *arguments: str) -> float:
    command = [sys.executable, *arguments]
    return timed(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))[0]
