"""Processes, memory and run time for a job, from the size of its problem.

The estimates are generous on purpose: a cluster kills a job that outgrows what it asked for.
"""

import gzip
from functools import cache
from math import ceil
from pathlib import Path
from typing import NamedTuple

from polysieve.experiments.pipeline.locations import dataset_path
from polysieve.experiments.pipeline.plan import grid
from polysieve.experiments.pipeline.scenarios import Scenario, UserData
from polysieve.polynomials.basis import check_size, feature_count
from polysieve.polynomials.rows import STORED_ENTRIES

STAGES = (
    "generate",
    "contaminate",
    "adapt",
    "reference",
    "filter",
    "regress",
    "baseline",
    "evaluate",
)
# Python with its libraries, and on a cluster the two Snakemake processes that wrap a job.
INTERPRETER_MB = 700
FLOPS = 1e10
# A job gets a further process for each such stretch of estimated work.
SECONDS_A_PROCESS = 900
MOST_PROCESSES = 8


class Needs(NamedTuple):
    processes: int
    mem_mb: int
    minutes: int


def usable_cores() -> int:
    """Counts a container's CPU quota, which the number of processors does not."""
    from joblib import cpu_count

    return cpu_count()


def needs(scenario: Scenario | UserData, stage: str, memory_limit_mb: int) -> Needs:
    megabytes, seconds = _estimate(scenario, stage)
    wanted = 1 if isinstance(scenario, UserData) else ceil(seconds / SECONDS_A_PROCESS)
    processes = max(1, min(wanted, MOST_PROCESSES, int(memory_limit_mb // megabytes)))
    return Needs(processes, ceil(processes * megabytes), ceil(5 + 3 * seconds / processes / 60))


def check_memory(scenario: Scenario | UserData, memory_limit_mb: int) -> None:
    for stage in STAGES:
        if (megabytes := _estimate(scenario, stage)[0]) > memory_limit_mb:
            raise ValueError(
                f"its {stage} job needs about {megabytes:,.0f} MB, and memory_limit_mb is "
                f"{memory_limit_mb:,}. Lower the rows, dimension or degree, or raise the limit."
            )


def _estimate(scenario: Scenario | UserData, stage: str) -> tuple[float, float]:
    """The megabytes of one process, and the seconds of the whole job."""
    if isinstance(scenario, UserData):
        paths = [Path(scenario.settings[key]) for key in ("train", "reference")]
        on_disk = sum(path.stat().st_size for path in paths if path.is_file()) / 1e6
        return 2 * INTERPRETER_MB + 12 * on_disk, 60 + 10 * on_disk
    settings = scenario.settings
    megabytes = seconds = 0.0
    for data in grid(*settings["data"]):
        columns = data.get("dimension") or _columns(data["dataset"])
        binary = columns if data.get("marginal") == "cube" else 0
        for attack in grid(*settings["attacks"]):
            rows = settings["rows"] * attack.get("Q", 1)
            held = rows + settings["reference_rows"] + settings["test_rows"]
            features, work = _work(scenario, stage, rows, columns, binary)
            matrix = 8e-6 * min(held * features, 2 * STORED_ENTRIES)
            megabytes = max(
                megabytes, 8e-6 * (held * (8 * columns + 40) + 6 * features**2) + 2 * matrix
            )
            seconds += settings["seeds"] * (work + 3e-7 * held * columns)
    return INTERPRETER_MB + megabytes, seconds


def _work(
    scenario: Scenario, stage: str, rows: float, columns: int, binary: int
) -> tuple[int, float]:
    """The features that one case holds at a stage, and its seconds."""
    if stage in ("generate", "contaminate", "reference", "evaluate"):
        return 0, 0
    reference_rows = scenario.settings["reference_rows"]
    if not scenario.theorem:
        fits = {"adapt": 60, "filter": 5, "regress": 2 * len(scenario.methods), "baseline": 2}[
            stage
        ]
        return feature_count(columns, 2), fits * (0.2 + 1e-6 * (rows + reference_rows) * columns)
    degrees, passes = scenario.regression_degrees, 20 * rows
    if stage == "filter":
        factor = {"4.2": 2, "A.3": 0}.get(scenario.theorem, 1)
        degrees = [factor * point["degree"] for point in grid(scenario.settings["filter"])]
        passes = rows + reference_rows
    check_size(columns, max(degrees), binary)
    counts = [feature_count(columns, degree, binary) for degree in degrees]
    return max(counts), sum(passes * count**2 for count in counts) / FLOPS


@cache
def _columns(dataset: str) -> int:
    with gzip.open(dataset_path(dataset)) as file:
        return file.readline().count(b",")
