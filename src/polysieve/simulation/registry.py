"""Looking up a definition by the name that a configuration gives it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

T = TypeVar("T")


def look_up(registry: Mapping[str, T], name: str, kind: str) -> T:
    """Return the named entry, or say which names exist."""
    if name not in registry:
        raise ValueError(f"Unknown {kind} {name!r}. Choose one of: {', '.join(registry)}.")
    return registry[name]


def check_parameters(definition: Callable[..., object], given: Iterable[str], name: str) -> None:
    """Refuse a parameter that is not among the definition's optional arguments."""
    arguments = inspect.signature(definition).parameters.values()
    known = [argument.name for argument in arguments if argument.default is not argument.empty]
    for key in given:
        if key not in known:
            raise ValueError(
                f"{name!r} has no parameter {key!r}. It takes: {', '.join(known) or 'nothing'}."
            )
