"""Read the files while scikit-learn is imported, as each can take over a second."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from polysieve.polynomials.threads import Result, block_threads, side_by_side


def while_importing(module: str, read: Callable[[], Result]) -> Result:
    """Importing is Python's work and reading is mostly Arrow's, so two threads can share them."""
    with block_threads():
        return side_by_side(read, partial(import_module, module))[0]
