"""Settings of Python and its memory that suit a command, and that a library must leave alone."""

import atexit
import ctypes
import gc
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Importing pandas and scikit-learn makes half a million objects, and next to no garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# A thread that returns from numpy or Arrow waits this long for one that runs Python.
_SWITCH_SECONDS = 0.001
_M_ARENA_MAX = -8


@contextmanager
def tuned_interpreter() -> Iterator[None]:
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, what one has freed is of no use to the next.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)
        atexit.register(gc.freeze)  # or the exit would search all those objects, several times
