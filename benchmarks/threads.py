"""Elapsed time on two threads against one. It needs two idle cores."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.commands import COMMANDS, files
from benchmarks.problems import COLUMNS, poisoned
from benchmarks.processes import Cost, command, job
from benchmarks.table import Row, duration, times

# Two timings of the same work differ by this much.
_NOISE = 0.05
JOBS = {
    "Algorithm 1, degree 4, d = 6, 5,000 rows": ("far_cluster", 5_000, 6, 4),
    "Algorithm 1, degree 2, d = 200": ("hidden_direction", 200),
    "Algorithm 1 and L1 regression, 1,000,000 rows": ("filter_and_regress", 1_000_000),
    "L1 regression, 5,000 × 66": ("l1", 5_000, 2),
    "L1 regression, 10,000 × 286": ("l1", 10_000, 3),
    "L1 regression, 20,000 × 1,001": ("l1", 20_000, 4),
}


def two_against_one() -> Iterator[Row]:
    for work, arguments in JOBS.items():
        yield _compared(work, partial(job, *arguments))
    for rows in (3_000, 1_000_000):
        with files(poisoned(rows, COLUMNS)) as folder:
            run = partial(command, folder, COMMANDS["clean"])
            # Nearly all of a small command's time is Python's start, on one thread.
            yield _compared(f"`polysieve clean`, {rows:,} rows", run, large=rows > 3_000)


def _compared(work: str, run: Callable[..., Cost], large: bool = True) -> Row:
    # A shared machine only ever slows a run down, so each side's quicker turn counts.
    turns = [[run(threads=threads).elapsed for threads in (1, 2)] for _ in range(2)]
    one, two = map(min, zip(*turns, strict=True))
    cells = {"Work": work, "One thread": duration(one), "Two threads": duration(two)}
    cells["Speed"] = times(one / two)
    if large and one > 1:
        return Row(cells, goal="1.6 ×", reached=one / two >= 1.6)
    return Row(cells, goal="no slower", reached=one / two >= 1 - _NOISE)
