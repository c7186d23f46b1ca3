"""Running one stage of one scenario.

A stage is a module with ``run(job, key)``, which returns a record for each of the rule's outputs.
The keys are those of the input ``data``, unless the module lists its own with ``keys(job)``.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any, TextIO, TypeVar

from polysieve.experiments.pipeline.files import Store, record_writer

T = TypeVar("T")
Records = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """All that a stage can see: its slice of the configuration, and its rule's inputs."""

    scenario: str
    settings: Mapping[str, Any]
    inputs: Mapping[str, Any]


def run_stage(
    module: str,
    scenario: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, str],
    outputs: Mapping[str, str],
    processes: int = 1,
) -> None:
    """Run a stage on every key. Inputs named ``*_file`` arrive as paths, the rest as stores."""
    stage = import_module(module)
    opened = {
        name: path if name.endswith("_file") else Store(path) for name, path in inputs.items()
    }
    job = Job(scenario, settings, opened)
    keys = list(stage.keys(job) if hasattr(stage, "keys") else job.inputs["data"])
    with ExitStack() as stack:
        add = {name: stack.enter_context(record_writer(path)) for name, path in outputs.items()}
        for key, records in zip(
            keys, _map(partial(_run, stage.run, job), keys, processes), strict=True
        ):
            print(key, flush=True)
            for name in outputs:
                add[name](key, records[name])


def timed(function: Callable[..., T], *args: Any, **kwargs: Any) -> tuple[T, float]:
    """A call's result and its CPU seconds, which other jobs on the machine barely affect."""
    start = time.process_time()
    return function(*args, **kwargs), time.process_time() - start


def timed_warm(function: Callable[..., T], *args: Any) -> tuple[T, float]:
    """Like ``timed``, but a call that had to load a library is repeated. It must be pure."""
    loaded = len(sys.modules)
    first = timed(function, *args)
    return first if len(sys.modules) == loaded else timed(function, *args)


@contextmanager
def logged(path: str) -> Iterator[TextIO]:
    """Send the rest of the process's output, and so any traceback, to a log file.

    A ValueError names a mistake in the user's input, so it also goes to the yielded terminal.
    """
    with open(path, "w") as log, open(os.dup(sys.stderr.fileno()), "w") as terminal:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
        try:
            yield terminal
        except ValueError as error:
            print(error, *getattr(error, "__notes__", ()), file=terminal)
            raise
        print(f"Done in {time.process_time():.1f} CPU seconds", flush=True)


def _run(run: Callable[[Job, str], Records], job: Job, key: str) -> Records:
    try:
        return run(job, key)
    except Exception as error:
        error.add_note(f"(scenario {job.scenario}: {key})")
        raise


def _map(function: Callable[[str], Records], keys: list[str], processes: int) -> Iterable[Records]:
    if processes == 1:
        return map(function, keys)
    from joblib import Parallel, delayed, parallel_config

    # Threads inside BLAS would reorder sums, and results would depend on the number of cores.
    with parallel_config("loky", inner_max_num_threads=1):
        return Parallel(processes, return_as="generator")(delayed(function)(key) for key in keys)
