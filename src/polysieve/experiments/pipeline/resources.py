"""What a scenario's jobs ask for: memory from the size of their arrays, time as measured."""

import gzip
from functools import cache
from math import ceil
from typing import NamedTuple

from polysieve.experiments.pipeline.keys import grid
from polysieve.experiments.pipeline.locations import dataset_path
from polysieve.experiments.pipeline.scenarios import THEOREM, Scenario
from polysieve.polynomials.basis import check_size, feature_count
from polysieve.polynomials.rows import STORED_ENTRIES

# Python with its libraries, and on a cluster the two Snakemake processes that wrap a job.
INTERPRETER_MB = 700
# The most columns of a generated wide table.
WIDE = 2_000
START_MINUTES = 5
# A cluster kills a job that outlasts its request, and its nodes may be slower than ours.
TIME_MARGIN = 3


class Needs(NamedTuple):
    threads: int
    mem_mb: int
    runtime: int


def needs(scenario: Scenario, memory_limit_mb: int) -> Needs:
    """Raises if one process alone would not fit."""
    megabytes, given = _megabytes(scenario), scenario.settings["resources"]
    if megabytes > memory_limit_mb:
        raise ValueError(
            f"a job needs about {megabytes:,.0f} MB, and memory_limit_mb is "
            f"{memory_limit_mb:,}. Lower the rows, dimension or degree, or raise the limit."
        )
    threads = min(given["threads"], int(memory_limit_mb // megabytes))
    seconds = scenario.case_count * given["seconds_per_case"] / threads
    return Needs(
        threads, ceil(threads * megabytes), ceil(START_MINUTES + TIME_MARGIN * seconds / 60)
    )


def _megabytes(scenario: Scenario) -> float:
    """The largest case's rows, its matrix of features, and a few Gram matrices."""
    ratio, numbers = max(attack.get("Q", 1) for attack in scenario.attacks), 0.0
    for data in scenario.data:
        sizes = {**scenario.settings, **data}
        columns = _columns(data["dataset"]) if "dataset" in data else data.get("dimension", WIDE)
        rows = ratio * sizes["rows"] + sizes["reference_rows"] + sizes["test_rows"]
        features = _features(scenario, columns, columns if data.get("marginal") == "cube" else 0)
        matrix = min(rows * features, 2 * STORED_ENTRIES)
        numbers = max(numbers, rows * (8 * columns + 40) + 2 * matrix + 6 * features**2)
    return INTERPRETER_MB + 8e-6 * numbers


def _features(scenario: Scenario, columns: int, binary: int) -> int:
    if not scenario.theorem:
        return columns
    degree = max(learner["degree"] for learner in scenario.learners)
    if THEOREM in scenario.methods:
        factor = 2 if scenario.theorem == "4.2" else 1
        filtered = factor * max(point["degree"] for point in grid(scenario.settings["filter"]))
        # The filter holds a quadratic as a d × d matrix, and not as features.
        degree = max(degree, filtered) if filtered > 2 else degree
    check_size(columns, degree, binary)
    return feature_count(columns, degree, binary)


@cache
def _columns(dataset: str) -> int:
    with gzip.open(dataset_path(dataset)) as file:
        return file.readline().count(b",")
