"""The command line from start to exit, on CSV files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.problems import COLUMNS, Poisoned, kept_shares, poisoned, write_files
from benchmarks.processes import SOURCE, command, release
from benchmarks.table import Row, duration, times

_TABLES = "train.csv --reference reference.csv"
COMMANDS = {
    "clean": f"clean {_TABLES} --label y --out cleaned --overwrite",
    "verify": f"verify cleaned {_TABLES}",
    "fit": f"fit {_TABLES} --label y --out model.npz --overwrite",
    "predict": "predict model.npz train.csv --out predictions.csv --overwrite",
    "test": f"test {_TABLES} --label y --tau 0.2",
    "--help": "--help",
}


@contextmanager
def files(tables: Poisoned, y_ref: np.ndarray | None = None) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        write_files(Path(folder), tables, y_ref)
        yield Path(folder)


def kept_cells(shares: dict[str, float]) -> dict[str, str]:
    return {"Clean rows kept": f"{shares['clean']:.1%}", "Bad rows kept": f"{shares['bad']:.1%}"}


def against_release() -> Iterator[Row]:
    with files(poisoned(1_000_000, COLUMNS)) as folder, release() as old_source:
        old = None
        for version, source in (("Release 0.1", old_source), ("This version", SOURCE)):
            if source is None:
                continue
            cost = command(folder, COMMANDS["clean"], source)
            decisions = pd.read_csv(folder / "cleaned/rows.csv", usecols=["decision"])["decision"]
            cells = {"Version": version, "Time": duration(cost.seconds)}
            cells["Memory"] = f"{cost.gigabytes:.2f} GB"
            cells |= kept_cells(kept_shares(decisions.to_numpy() == "keep"))
            if old is None:
                old = cost
                yield Row(cells)
                continue
            speed, memory = old.seconds / cost.seconds, cost.gigabytes / old.gigabytes
            cells |= {"Speed against 0.1": times(speed), "Memory against 0.1": times(memory)}
            yield Row(cells, goal="2 × in half the memory", reached=speed >= 2 and memory <= 0.5)


def each_command() -> Iterator[Row]:
    for rows in (3_000, 100_000):
        with files(poisoned(rows, COLUMNS)) as folder:
            cells = {
                f"`{name}`": duration(command(folder, arguments).seconds)
                for name, arguments in COMMANDS.items()
            }
        yield Row({"Rows in each file": f"{rows:,}"} | cells)
