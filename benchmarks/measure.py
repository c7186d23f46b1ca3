"""Timing, memory and the lines that a benchmark prints."""

import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from statistics import median
from typing import Any

import numpy as np

# Quick calls repeat for this long, and the median counts.
REPEAT_SECONDS = 1.0


@dataclass(frozen=True)
class Line:
    """`agrees` is False when an answer is wrong, which fails the run. A missed target does not."""

    work: str
    measured: str
    target: str = ""
    met: bool = True
    agrees: bool = True

    def __str__(self) -> str:
        target = self.target and f"{self.target}: {'met' if self.met else 'MISSED'}"
        measured = self.measured + ("" if self.agrees else "; ANSWERS DIFFER")
        return f"| {self.work} | {measured} | {target} |"


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """Wall-clock seconds, and the result."""
    seconds: list[float] = []
    while sum(seconds) < REPEAT_SECONDS:
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return median(seconds), result


def isolated(call: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Peak gigabytes of a fresh process that makes the call, and the result."""
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(_with_peak, call, *arguments).result()


def _with_peak(call: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    result = call(*arguments)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9, result


def multiply_rate() -> float:
    """Double-precision floating-point operations a second, in a large matrix product."""
    matrix = np.ones((2, 2000, 2000))
    return 2 * 2000**3 / timed(lambda: matrix[0] @ matrix[1])[0]
