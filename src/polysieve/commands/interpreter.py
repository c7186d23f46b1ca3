"""Settings of the Python interpreter that suit a command, and that a library must leave alone."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Importing pandas and scikit-learn makes half a million objects, and next to no garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
# A thread that returns from numpy or Arrow waits this long for one that runs Python.
_SWITCH_SECONDS = 0.0002


@contextmanager
def tuned_interpreter() -> Iterator[None]:
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)
        atexit.register(gc.freeze)  # or the exit would search all those objects, several times
