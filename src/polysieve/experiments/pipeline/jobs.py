"""What every rule's script needs: its log, and a loop over its samples or cases."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TextIO, TypeVar

from polysieve.experiments.pipeline.archive import Record, archive_writer

T = TypeVar("T")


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


def for_each(
    function: Callable[[str], T], keys: Iterable[str], processes: int = 1
) -> Iterator[tuple[str, T]]:
    """Each key with its result, in order, from as many processes as the rule has threads."""
    keys, run = list(keys), partial(_run, function)
    if processes == 1:
        return zip(keys, map(run, keys), strict=True)
    from joblib import Parallel, delayed, parallel_config

    # Threads inside BLAS would reorder sums, and results would depend on the number of cores.
    with parallel_config("loky", inner_max_num_threads=1):
        results = Parallel(processes, return_as="generator")(map(delayed(run), keys))
    return zip(keys, results, strict=True)


def write_each(
    function: Callable[[str], dict[str, Record]], keys: Iterable[str], outputs: Any, processes: int
) -> None:
    """``function(key)`` returns a record for each of the rule's named outputs."""
    with ExitStack() as stack:
        add = {name: stack.enter_context(archive_writer(path)) for name, path in outputs.items()}
        for key, records in for_each(function, keys, processes):
            for name, record in records.items():
                add[name](key, record)


def _run(function: Callable[[str], T], key: str) -> T:
    print(key, flush=True)
    try:
        return function(key)
    except Exception as error:
        error.add_note(f"(at {key})")
        raise
