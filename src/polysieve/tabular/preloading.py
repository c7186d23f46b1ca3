"""Read the files while scikit-learn is imported, as each can take over a second."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

import pyarrow as pa

from polysieve.polynomials.threads import Result, block_threads, side_by_side
from polysieve.tabular.call_stack import with_room


def while_importing(module: str, read: Callable[[], Result]) -> Result:
    """Importing is Python's work and reading is mostly Arrow's, so two threads can share them."""
    with block_threads():
        found, _ = side_by_side(read, partial(with_room, partial(import_module, module)))
    pa.default_memory_pool().release_unused()  # only now what the threads held
    return found
