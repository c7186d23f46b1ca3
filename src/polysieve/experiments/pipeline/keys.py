"""Expanding a scenario into samples and cases, and the keys that they are stored under.

A sample is one entry of ``data`` with one replicate. A case is a sample under one attack. Keys
spell out their settings and seed the random streams, so adding an entry changes no other.
"""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

Entry = dict[str, Any]


def grid(*entries: Mapping[str, Any]) -> list[Entry]:
    """Every combination of each entry's lists, however deep: ``{a: {k: [1, 2]}}`` gives two."""
    return [
        dict(zip(entry, values, strict=True))
        for entry in entries
        for values in product(*map(_choices, entry.values()))
    ]


def label(entry: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={_spell(value)}" for name, value in sorted(entry.items()))


def with_parameters(name: str, parameters: Mapping[str, Any] | None) -> str:
    """A concept, shift or adversary as the tables name it, such as ``intersection(k=2)``."""
    return name + _spell(parameters) if parameters else name


def by_label(entries: Iterable[Entry]) -> dict[str, Entry]:
    return {label(point): point for point in grid(*entries)}


def samples(data: Iterable[Entry], seeds: int) -> dict[str, tuple[Entry, int]]:
    points = product(by_label(data).items(), range(seeds))
    return {f"{name}/{seed}": (point, seed) for (name, point), seed in points}


def cases(sample_keys: Iterable[str], attacks: Iterable[Entry]) -> dict[str, Entry]:
    points = product(sample_keys, by_label(attacks).items())
    return {f"{sample}/{name}": attack for sample, (name, attack) in points}


def sample_of(case: str) -> str:
    return case.rsplit("/", 1)[0]


def _choices(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return grid(value)
    return value if isinstance(value, list) else [value]


def _spell(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"({label(value)})"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
