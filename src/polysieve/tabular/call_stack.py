"""Room on Python's call stack. The command line starts here, so this imports nothing heavy."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def with_room(work: Callable[[], Result]) -> Result:
    """Call `work` from a frame so large that all deeper ones fit in the same piece of memory.

    CPython keeps frames in pieces of 16 KB, and maps and unmaps one for every call that crosses an
    edge. By the luck of its depth, importing scipy.stats loses up to 0.7 s that way.
    """
    return work()


with_room.__code__ = with_room.__code__.replace(co_stacksize=2**16)
