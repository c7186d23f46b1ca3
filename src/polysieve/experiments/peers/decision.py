"""What a defence hands back, and sparing it the work that its settings share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")
_REMEMBERED = 8


class Decision(NamedTuple):
    """All but ``weight`` is optional. In ``suggested`` and ``known``, NaN stands for no label."""

    weight: np.ndarray
    doubt: np.ndarray | None = None
    """Ranks the rows by how wrong their labels look."""
    suggested: np.ndarray | None = None
    """Labels with which dropped rows come back."""
    known: np.ndarray | None = None
    """The labels of reference rows that the defence was told."""


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """A cache of the last few calls, for arguments that are tables."""
    results: dict[str, T] = {}

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> T:
        import joblib

        if (key := joblib.hash((args, kwargs))) not in results:
            if len(results) == _REMEMBERED:
                del results[next(iter(results))]
            results[key] = function(*args, **kwargs)
        return results[key]

    return call
