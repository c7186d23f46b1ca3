"""An entry of ``scenarios``, and the slice of it that each rule sees.

A job reruns when its slice changes, so each gets the smallest that serves it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from polysieve.experiments.pipeline.catalogue import COMPUTED, SOURCES, TABLES
from polysieve.experiments.pipeline.keys import Entry, grid

ADAPTIVE = "adaptive"
# The method name of the paper's own filter. Any other method is a defence.
THEOREM = "theorem"
_SIZES = ("seeds", "rows", "reference_rows", "test_rows")
_SECTIONS = ("filter", "regression", "peers", "resources")


@dataclass(frozen=True)
class Scenario:
    """``settings`` has the top-level ones filled in."""

    name: str
    table: str
    settings: Mapping[str, Any]

    @classmethod
    def from_config(cls, entry: Entry, config: Mapping[str, Any]) -> "Scenario":
        settings = {name: config[name] for name in ("seed", *_SIZES)}
        settings |= {"attacks": [{"adversary": "none"}], **entry}
        settings |= {name: config[name] | entry.get(name, {}) for name in _SECTIONS}
        settings["peers"] |= TABLES[entry["table"]].peers or {}
        read = ("degree", *TABLES[entry["table"]].filter_keys)
        settings["filter"] = {name: settings["filter"][name] for name in read}
        return cls(entry["name"], entry["table"], settings)

    @property
    def theorem(self) -> str | None:
        return TABLES[self.table].theorem

    @property
    def data(self) -> list[Entry]:
        return grid(*self.settings["data"])

    @property
    def attacks(self) -> list[Entry]:
        return grid(*self.settings["attacks"])

    @property
    def adaptive(self) -> bool:
        return any(attack.get("adversary") == ADAPTIVE for attack in self.attacks)

    @property
    def differs(self) -> bool:
        return any("difference" in attack for attack in self.attacks)

    @property
    def datasets(self) -> list[str]:
        return sorted({data["dataset"] for data in self.data if "dataset" in data})

    @property
    def defences(self) -> dict[str, Entry]:
        """By method name: a defence, and each of the settings that it runs with."""
        entries = TABLES[self.table].rivals if self.theorem else self.settings["peers"]["defences"]
        defences = {}
        for entry in entries:
            named: Entry = {"name": entry} if isinstance(entry, str) else entry
            variants = grid(named.get("settings", {}))
            defences[named["name"]] = {
                "defence": named.get("defence", named["name"]),
                # The adaptive attack searches against the first.
                "variants": variants[:1] if self.adaptive else variants,
            }
        return defences

    @property
    def methods(self) -> list[str]:
        """What decides which rows to keep, one job each."""
        return [THEOREM] * (self.theorem not in (None, "A.3")) + list(self.defences)

    @property
    def learners(self) -> list[Entry]:
        if not self.theorem:
            return [{"learner": name} for name in self.settings["peers"]["learners"]]
        given = self.settings["regression"]["degree"]
        degrees = {given or point["degree"] for point in grid(self.settings["filter"])}
        return [{"learner": "l1", "degree": degree} for degree in sorted(degrees)]

    @property
    def regresses_at_filter_degree(self) -> bool:
        return bool(self.theorem) and not self.settings["regression"]["degree"]

    @property
    def case_count(self) -> int:
        return self.settings["seeds"] * len(self.data) * len(self.attacks)

    def sampling(self, *sizes: str) -> Entry:
        """The arguments of `Sampler`, for a rule that draws parts of these sizes."""
        # Real data is mapped through the reference part, whose size then matters to every part.
        names = {*sizes, *(["reference_rows"] if self.datasets else [])}
        # A wide table is drawn whole, and cut in proportion to its input.
        names |= {"rows" for data in self.data if "wide" in data}
        return {
            **{name: self.settings[name] for name in ("seed", "seeds", "data")},
            "scenario": self.name,
            "sizes": {name: self.settings[name] for name in sorted(names)},
            "normal_scores": bool(self.theorem),
        }


def sources(table: str, scenarios: Iterable[Scenario]) -> list[dict[str, str]]:
    """The scenarios whose measurements make up a table."""
    tables = SOURCES.get(table, (table,))
    return [{"scenario": s.name, "table": s.table} for s in scenarios if s.table in tables]


def table_names(scenarios: Iterable[Scenario], config: Mapping[str, Any]) -> list[str]:
    """The tables that a configuration gives."""
    return [n for n in TABLES if (config[n] if n in COMPUTED else sources(n, scenarios))]


def largest_runs(scenarios: Iterable[Scenario]) -> dict[str, dict[str, float]]:
    """For each theorem with a sample size, the most rows that any scenario gives it."""
    return {
        theorem: {
            size: max(
                (
                    data.get(size, scenario.settings[size])
                    for scenario in scenarios
                    if scenario.theorem == theorem
                    for data in scenario.data
                ),
                default=float("nan"),
            )
            for size in ("rows", "reference_rows")
        }
        for theorem in ("3.2", "4.2", "4.4", "4.8")
    }
