"""Which code each stage of a scenario runs, and which settings it is allowed to see.

A job reruns when either changes, so each stage gets the smallest slice that serves it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from polysieve.experiments.pipeline.plan import Entry, grid

PACKAGE = "polysieve.experiments"
ADAPTIVE = "adaptive"
# The result of the filtering paper that each table's learner follows.
THEOREMS = {
    "bounded": "4.2",
    "heavy": "4.4",
    "label_noise": "A.3",
    "testable": "4.8",
    "filter_guarantee": "3.2",
    "error_against_degree": "4.2",
    "cost_against_dimension": "4.2",
}
# The filter settings that a theorem reads besides the degree.
_PRINTED = ("epsilon", "rule", "solver")
_FILTER_KEYS = {"A.3": (), "3.2": (*_PRINTED, "R"), "4.8": (*_PRINTED, "tau")}
_SIZES = ("seeds", "rows", "reference_rows", "test_rows")
_SECTIONS = ("filter", "regression", "peers")


class Stage(NamedTuple):
    """``modules`` starts with the one to run; the others are those that it imports by name."""

    modules: tuple[str, ...]
    settings: dict[str, Any]


def _stage(module: str, *imported: str, **settings: Any) -> Stage:
    return Stage(tuple(f"{PACKAGE}.{name}" for name in (module, *imported)), settings)


@dataclass(frozen=True)
class Scenario:
    """An entry of ``scenarios``, with the top-level settings filled in."""

    name: str
    table: str
    settings: Mapping[str, Any]

    @classmethod
    def from_config(cls, entry: Entry, config: Mapping[str, Any]) -> "Scenario":
        settings = {name: config[name] for name in ("seed", *_SIZES)}
        settings |= {"attacks": [{"adversary": "none"}], **entry}
        settings |= {name: config[name] | entry.get(name, {}) for name in _SECTIONS}
        read = ("degree", *_FILTER_KEYS.get(THEOREMS.get(entry["table"], ""), _PRINTED))
        settings["filter"] = {name: settings["filter"][name] for name in read}
        return cls(entry["name"], entry["table"], settings)

    @property
    def theorem(self) -> str | None:
        return THEOREMS.get(self.table)

    @property
    def methods(self) -> list[str]:
        """The filters to run, one job each."""
        return ["printed"] if self.theorem else self.settings["peers"]["defences"]

    @property
    def adaptive(self) -> bool:
        return any(attack["adversary"] == ADAPTIVE for attack in grid(*self.settings["attacks"]))

    @property
    def datasets(self) -> list[str]:
        return sorted(
            {data["dataset"] for data in grid(*self.settings["data"]) if "dataset" in data}
        )

    @property
    def regression_degrees(self) -> list[int]:
        given = self.settings["regression"]["degree"]
        return sorted({given or point["degree"] for point in grid(self.settings["filter"])})

    def stage(self, name: str, method: str = "") -> Stage:
        if name in ("generate", "reference"):
            sizes = ["rows", "test_rows"] if name == "generate" else ["reference_rows"]
            # Real data is mapped through the reference part, whose size then matters to both.
            sizes += ["reference_rows"] if self.datasets else []
            settings = self._slice("seed", "seeds", "data", *sizes)
            return _stage(f"sampling.{name}", normal_scores=bool(self.theorem), **settings)
        if name in ("contaminate", "adapt"):
            return _stage(f"sampling.{name}", **self._slice("seed", "attacks"))
        return self._paper_stage(name) if self.theorem else self._comparison_stage(name, method)

    def _paper_stage(self, name: str) -> Stage:
        settings: dict[str, dict[str, Any]] = {
            "filter": {"theorem": self.theorem, **self._slice("filter")},
            "regress": self._slice("regression"),
            "baseline": {"degrees": self.regression_degrees},
            "evaluate": {},
        }
        module = "evaluate_guarantee" if (name, self.theorem) == ("evaluate", "3.2") else name
        return _stage(f"paper.{module}", **settings[name])

    def _comparison_stage(self, name: str, method: str) -> Stage:
        if name == "filter":
            return _stage(
                "comparison.filter", f"peers.{method}", defence=method, **self._slice("seed")
            )
        learners, defences = (
            {"learners": self.settings["peers"]["learners"]},
            {"defences": self.methods},
        )
        settings = {"regress": learners | defences, "baseline": learners, "evaluate": defences}
        return _stage(f"comparison.{name}", **settings[name])

    def _slice(self, *names: str) -> dict[str, Any]:
        return {name: self.settings[name] for name in names}


@dataclass(frozen=True)
class UserData:
    """An entry of ``user_data``. It takes the same rules, with the default defence."""

    name: str
    settings: Mapping[str, Any]
    methods = ("ours",)
    adaptive = False

    def stage(self, name: str, method: str = "") -> Stage:
        reading = ("label", "read")
        used = {
            "generate": reading,
            "reference": ("reference", "read"),
            "filter": (*reading, "filter"),
            "regress": ("regression",),
        }
        return _stage(
            f"user.{name}", **{key: self.settings.get(key, {}) for key in used.get(name, ())}
        )
