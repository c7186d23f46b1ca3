"""Blocks of rows, shared among as many threads as the BLAS library was given.

BLAS threads speed up only the products in a pass over the rows, and slow small products down.
Whole blocks run the rest in parallel too, and their results do not depend on the thread count.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from math import inf
from threading import Lock
from typing import Any, TypeVar

import scipy.linalg  # noqa: F401  (its own BLAS must be loaded before `_blas` looks)
from threadpoolctl import ThreadpoolController

Block = TypeVar("Block")
Result = TypeVar("Result")

# On a smaller matrix, waking the threads costs more than they save.
_LEAST_ENTRIES = 2**22

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)
# The BLAS thread count belongs to the whole process, so one caller at a time may change it.
_borrowed = Lock()


@contextmanager
def block_threads(entries: float = inf) -> Iterator[None]:
    """Inside, BLAS runs on one thread and `map_blocks` has the threads that it gave up.

    `entries` is the size of the matrix to be worked on, if known.
    """
    with ExitStack() as stack:
        threads = max((library.num_threads for library in _blas().lib_controllers), default=1)
        if threads > 1 and _borrowed.acquire(blocking=False):
            stack.callback(_borrowed.release)
            stack.enter_context(_blas().limit(limits=1))
            if entries >= _LEAST_ENTRIES:
                # Libraries save and restore the filters, and in threads may restore each other's.
                stack.enter_context(warnings.catch_warnings())
                pool = stack.enter_context(ThreadPoolExecutor(threads))
                stack.callback(_pool.reset, _pool.set(pool))
        yield


def map_blocks(work: Callable[[Block], Result], blocks: Iterable[Block]) -> Iterator[Result]:
    """`map`, in order, and in parallel inside `block_threads`."""
    blocks, pool = list(blocks), _pool.get()
    return pool.map(work, blocks) if pool and len(blocks) > 1 else map(work, blocks)


def side_by_side(*tasks: Callable[[], Any]) -> list[Any]:
    """Each task's result. Inside `block_threads` they run at once, and share its threads.

    One task's Python then fills the time that another leaves idle. The first runs in this thread.
    """
    if not _pool.get() or len(tasks) < 2:
        return [task() for task in tasks]
    with ThreadPoolExecutor(len(tasks) - 1) as aside:
        started = [aside.submit(copy_context().run, task) for task in tasks[1:]]
        return [tasks[0](), *(each.result() for each in started)]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
