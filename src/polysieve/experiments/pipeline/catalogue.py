"""The tables that a configuration gives, and where each stands in the report."""

from collections.abc import Iterable, Mapping
from typing import Any

from polysieve.experiments.pipeline.scenarios import THEOREMS, Scenario, UserData

CLAIMS = {
    "overview": "1. Overview",
    "bounded": "2. Bounded contamination",
    "heavy": "3. Heavy contamination",
    "label_noise": "4. Label noise",
    "testable": "5. Testable learning",
    "filter_guarantee": "6. The filter",
    "lower_bounds": "7. Lower bounds",
    "degrees": "8. Degree and cost",
    "constants": "8. Degree and cost",
    "error_against_degree": "8. Degree and cost",
    "cost_against_dimension": "8. Degree and cost",
    "peers": "9. The default defence",
}
COMPUTED = ("degrees", "constants", "lower_bounds")
_OVERVIEW_SOURCES = ("label_noise", "bounded", "heavy")
TIMED = ("overview", *_OVERVIEW_SOURCES, "peers", "cost_against_dimension")
# It holds nothing but times, so it has no part in the tables that reproduce.
ONLY_TIMED = "cost_against_dimension"


class Catalogue:
    def __init__(self, scenarios: Iterable[Scenario | UserData], config: Mapping[str, Any]) -> None:
        self._scenarios = [scenario for scenario in scenarios if isinstance(scenario, Scenario)]
        self._config = config
        self.names = [
            name for name in CLAIMS if (config[name] if name in COMPUTED else self.sources(name))
        ]
        self.tables = [name for name in self.names if name != ONLY_TIMED]
        self.timings = [name for name in self.names if name in TIMED]

    def sources(self, table: str) -> list[dict[str, str]]:
        """The scenarios whose measurements make up a table."""
        tables = _OVERVIEW_SOURCES if table == "overview" else (table,)
        return [
            {"scenario": s.name, "table": s.table} for s in self._scenarios if s.table in tables
        ]

    def settings(self, table: str) -> dict[str, Any]:
        """The arguments of a computed table."""
        shared = {
            "constants": {"runs": self._largest_runs()},
            "lower_bounds": {name: self._config[name] for name in ("seed", "seeds")},
        }
        return {table: self._config[table], **shared.get(table, {})}

    def _largest_runs(self) -> dict[str, dict[str, float]]:
        """For each theorem with a sample size, the most rows that any scenario gives it."""
        return {
            theorem: {
                size: max(
                    (s.settings[size] for s in self._scenarios if s.theorem == theorem),
                    default=float("nan"),
                )
                for size in ("rows", "reference_rows")
            }
            for theorem in sorted(set(THEOREMS.values()) - {"A.3"})
        }
