"""Time and peak memory. As a program, it runs a command and prints what that used."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from statistics import median
from typing import Any

# Quick calls repeat for this long, and the median counts.
REPEAT_SECONDS = 1.0


def timed(
    call: Callable[[], Any], clock: Callable[[], float] = time.process_time
) -> tuple[float, Any]:
    """Seconds of CPU time, unless another clock is given, and the result."""
    ends = [clock()]
    while len(ends) == 1 or ends[-1] - ends[0] < REPEAT_SECONDS:
        result = call()
        ends.append(clock())
    return median(end - start for start, end in pairwise(ends)), result


def _run(command: list[str]) -> None:
    """A child's peak starts at its parent's size, so the parent must be this small program."""
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    elapsed, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    # macOS counts bytes, and other systems KiB.
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([usage.ru_utime + usage.ru_stime, elapsed, peak / 1e9, done.stdout]))
    sys.exit(done.returncode)


if __name__ == "__main__":
    _run(sys.argv[1:])
