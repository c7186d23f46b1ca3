"""Fitted state as a flat dictionary of plain arrays, which needs no pickle."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of `prefixed`; entries under other prefixes are left out."""
    start = f"{prefix}."
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


def flatten(record: Any) -> dict[str, np.ndarray]:
    """The fields of a dataclass of arrays and of other such dataclasses."""
    arrays: dict[str, np.ndarray] = {}
    for field in fields(record):
        value = getattr(record, field.name)
        arrays |= (
            prefixed(field.name, flatten(value)) if is_dataclass(value) else {field.name: value}
        )
    return arrays


def restore(kind: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The inverse of `flatten`."""
    return kind(
        **{
            field.name: restore(field.type, section(field.name, arrays))
            if is_dataclass(field.type)
            else np.asarray(arrays[field.name])
            for field in fields(kind)
        }
    )
