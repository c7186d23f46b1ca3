"""Looking up a definition by the name that a configuration gives it."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


def look_up(registry: Mapping[str, T], name: str, kind: str) -> T:
    """Return the named entry, or say which names exist."""
    if name not in registry:
        raise ValueError(f"Unknown {kind} {name!r}. Choose one of: {', '.join(registry)}.")
    return registry[name]
