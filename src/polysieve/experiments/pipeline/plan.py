"""Expanding a scenario into samples and cases, and the keys that they are stored under.

A sample is one entry of ``data`` with one replicate. A case is a sample under one attack. Keys
spell out their settings and seed the random streams, so adding an entry changes no other.
"""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

Entry = dict[str, Any]


def grid(*entries: Mapping[str, Any]) -> list[Entry]:
    """Every combination of each entry's lists: ``{a: [1, 2], b: 3}`` gives two."""
    points = []
    for entry in entries:
        axes = [value if isinstance(value, list) else [value] for value in entry.values()]
        points += [dict(zip(entry, values, strict=True)) for values in product(*axes)]
    return points


def label(entry: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={_spell(value)}" for name, value in sorted(entry.items()))


def with_parameters(name: str, entry: Mapping[str, Any]) -> str:
    """A concept or adversary as the tables name it, such as ``intersection(k=2)``."""
    return name + _spell(entry["parameters"]) if entry.get("parameters") else name


def sample_keys(data: Iterable[Entry], seeds: int) -> list[str]:
    return [f"{name}/{seed}" for name in by_label(data) for seed in range(seeds)]


def case_keys(samples: Iterable[str], attacks: Iterable[Entry]) -> list[str]:
    return [f"{sample}/{attack}" for sample, attack in product(samples, by_label(attacks))]


def by_label(entries: Iterable[Entry]) -> dict[str, Entry]:
    return {label(point): point for point in grid(*entries)}


def split_sample(key: str, data: Iterable[Entry]) -> tuple[Entry, int]:
    name, seed = key.rsplit("/", 1)
    return by_label(data)[name], int(seed)


def sample_of(case: str) -> str:
    return case.rsplit("/", 1)[0]


def attack_of(case: str, attacks: Iterable[Entry]) -> Entry:
    return by_label(attacks)[case.rsplit("/", 1)[1]]


def _spell(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"({label(value)})"
    return f"{value:.12g}" if isinstance(value, float) else str(value)
