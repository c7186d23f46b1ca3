"""Time and memory of each feature at a usual size, and at ten times that."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import problems
from benchmarks.commands import COMMANDS, files
from benchmarks.processes import Cost, command, job
from benchmarks.table import Row, duration, times

_poisoned = partial(problems.poisoned, dimension=problems.COLUMNS)
# Each feature's usual rows, its function in `jobs`, its tables and its command.
FEATURES = {
    "Review and trusted labels": (
        10_000,
        "trusted_labels",
        _poisoned,
        COMMANDS["clean"] + " --reference-labels",
    ),
    "Error bound": (10_000, "error_bound", _poisoned, COMMANDS["fit"]),
    f"{problems.WIDE_COLUMNS} columns": (2_000, "wide_table", problems.wide, COMMANDS["clean"]),
    "Regression": (10_000, "regression", problems.numeric_target, COMMANDS["fit"]),
}


def of_features() -> Iterator[Row]:
    for feature, (rows, name, tables, arguments) in FEATURES.items():
        yield _growth(feature, "Python", rows, partial(job, name))
        by_command = partial(_by_command, tables, arguments)
        yield _growth(feature, f"`{arguments.split()[0]}`", rows, by_command)


def _by_command(tables: Callable[[int], problems.Poisoned], arguments: str, rows: int) -> Cost:
    y_ref = problems.trusted_labels(rows) if "--reference-labels" in arguments else None
    with files(tables(rows), y_ref) as folder:
        return command(folder, arguments)


def _growth(feature: str, way: str, rows: int, run: Callable[[int], Cost]) -> Row:
    usual, large = run(rows), run(10 * rows)
    slower, larger = large.seconds / usual.seconds, large.gigabytes / usual.gigabytes
    cells = {
        "Feature": feature,
        "Through": way,
        "Rows in each table": f"{rows:,} → {10 * rows:,}",
        "Time": f"{duration(usual.seconds)} → {duration(large.seconds)} ({times(slower)})",
        "Memory": f"{usual.gigabytes:.2f} → {large.gigabytes:.2f} GB ({times(larger)})",
    }
    return Row(cells, goal="at most 10 ×", reached=max(slower, larger) <= 10)
