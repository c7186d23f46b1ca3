"""Timing calls, and sparing the work that cases and settings share without hiding its cost."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

T = TypeVar("T")
_spared_seconds = 0.0


def timed(function: Callable[..., T], *args: Any, **kwargs: Any) -> tuple[T, float]:
    """A call's result and its CPU seconds, which other jobs on the machine barely affect.

    Work that was `remembered` counts as if it had been done again, as it would be for a user.
    """
    start = time.process_time() + _spared_seconds
    return function(*args, **kwargs), time.process_time() + _spared_seconds - start


def remembered(most: int) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Like ``lru_cache``, for arguments that are tables. It keeps the `most` newest results."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        results: dict[str, tuple[T, float]] = {}

        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> T:
            import joblib

            global _spared_seconds
            if (key := joblib.hash((args, kwargs), "sha1")) in results:
                _spared_seconds += results[key][1]
            else:
                if len(results) == most:
                    del results[next(iter(results))]
                results[key] = timed(function, *args, **kwargs)
            return results[key][0]

        return call

    return decorate
