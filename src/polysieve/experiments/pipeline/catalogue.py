"""The tables: what runs for each, which module builds it, and where it stands in the report."""

from typing import NamedTuple


class TableKind(NamedTuple):
    """``module`` names a file of both ``tables/`` and ``figures/``, with a function of the table's
    name. A table with a ``theorem`` measures that learner of the paper, and one without measures
    the scenario's ``peers``.
    """

    claim: str
    module: str
    theorem: str | None = None
    filter_keys: tuple[str, ...] = ()
    """The `filter` settings that it reads besides the degree."""
    rivals: tuple[str, ...] = ("none", "norm_clip")
    """The defences that stand beside the theorem's filter."""
    baselines: tuple[str, ...] = ("clean",)
    timed: bool = False
    peers: dict[str, list[str]] | None = None
    """What it measures whatever the scenario's `peers` say."""


_DEFENCE = "9. The default defence"
_FILTER = ("epsilon", "rule", "solver")
_BOUNDED, _HEAVY, _COST = "2. Bounded contamination", "3. Heavy contamination", "8. Degree and cost"

TABLES = {
    "overview": TableKind("1. Overview", "paper", timed=True),
    "dimension": TableKind(_BOUNDED, "sweeps", "4.2", _FILTER),
    "bounded": TableKind(_BOUNDED, "paper", "4.2", _FILTER, timed=True),
    "heavy": TableKind(_HEAVY, "paper", "4.4", _FILTER, timed=True),
    "heavy_sweep": TableKind(_HEAVY, "sweeps", "4.4", (*_FILTER, "R"), ("none",)),
    "label_noise": TableKind("4. Label noise", "paper", "A.3", (), ("none",), timed=True),
    "testable": TableKind("5. Testable learning", "testable", "4.8", (*_FILTER, "tau")),
    "filter_guarantee": TableKind("6. The filter", "sweeps", "3.2", (*_FILTER, "R"), ("none",)),
    "lower_bounds": TableKind("7. Lower bounds", "theory"),
    "degrees": TableKind(_COST, "theory"),
    "constants": TableKind(_COST, "theory"),
    "error_against_degree": TableKind(
        _COST, "sweeps", "4.2", _FILTER, ("none",), ("clean", "oracle")
    ),
    "cost_against_dimension": TableKind(_COST, "sweeps", "4.2", _FILTER, ("none",), timed=True),
    "peers": TableKind(_DEFENCE, "peers", baselines=("oracle",), timed=True),
    "ablation": TableKind(_DEFENCE, "defence", baselines=("oracle",)),
    "trusted_labels": TableKind(_DEFENCE, "defence", baselines=("oracle",)),
    "error_bound": TableKind(
        _DEFENCE, "defence", baselines=(), peers={"defences": ["none"], "learners": ["bounded"]}
    ),
    "backdoors": TableKind(_DEFENCE, "defence", baselines=("oracle",)),
}
# These need no scenario: each has a section of the configuration, and a rule of its own.
COMPUTED = ("degrees", "constants", "lower_bounds")
# It holds nothing but times, so it has no part in the tables that reproduce.
ONLY_TIMED = "cost_against_dimension"
# A table that draws on the scenarios of others.
SOURCES = {"overview": ("label_noise", "bounded", "heavy")}
