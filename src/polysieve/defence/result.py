"""What the default defence reports about a table."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from polysieve.defence.differences import Difference
from polysieve.defence.rules import Rule
from polysieve.filtering.certificate import Certificate

Verdict = Literal["clean", "differs", "filtered", "inseparable"]
Kind = Literal["extreme", "unfamiliar", "copies", "density", "trigger", "direction", "labels"]
Decision = Literal["keep", "drop", "trim"]


@dataclass(frozen=True)
class Group:
    """Input rows that the reference, or its trusted labels, do not explain."""

    number: int
    """From 1. It does not change when a decision is overridden."""
    description: str
    """In the user's columns."""
    rows: np.ndarray
    """Positions in the input. No row is in two groups."""
    evidence: str
    """Why the group is, or is not, held to be harmful."""
    decision: Decision
    """"trim" drops some of the rows, and keeps those that pass for the region's clean ones."""
    kind: Kind
    dropped: np.ndarray
    """The positions among `rows` that went."""
    settled: bool = True
    """False if the data allow the opposite decision too; trusted labels would settle it."""
    overridden: bool = False
    rule: Rule | None = None
    """The conditions behind the description, if a short rule fits the rows."""


@dataclass(frozen=True)
class MeasuredError:
    """Shares of trusted labels that a model gets wrong, each held out of the choice."""

    labels: int
    cleaned: float
    unfiltered: float


@dataclass(frozen=True)
class Round:
    """One cut: the rows whose score exceeds `threshold`, each then removed or restored.

    Each passes line 8's test, `input_tail >= selectivity * reference_tail`. The input tail is the
    cut's rows per estimated clean row, and the reference tail is its share of the reference.
    """

    kind: Kind
    label: object
    """The label that all removed rows share, or None."""
    threshold: float
    selectivity: float
    input_tail: float
    reference_tail: float
    removed: np.ndarray
    """Positions of the rows that were cut and not given back."""
    restored: np.ndarray
    """Positions of the rows that were cut and then given back as the region's clean share."""
    scores: np.ndarray
    """One per input row; -inf where an earlier round had taken the row."""
    reference_scores: np.ndarray


@dataclass(frozen=True)
class FilterResult:
    """The outcome of `PolynomialFilter.filter`; arrays hold one entry per input row."""

    weight: np.ndarray
    """1 for a kept row and 0 for a dropped one, so `keep` alone carries the certificate."""
    suspicion: np.ndarray
    """From 0 to 1; dropped rows score 0.5 or more, kept rows less."""
    round: np.ndarray
    """The round that dropped the row, counted from 1; 0 for a kept row."""
    reason: np.ndarray
    """Why the row was dropped, in words; empty for a kept row."""
    rounds: list[Round]
    certificate: Certificate
    contamination_ratio: float
    """Q, input rows per clean row: as given, or else estimated."""
    degree: int
    clean_loss: float
    """The share of clean rows lost and not made up for: that of the reference, scored out of
    sample, which lies in the cuts, less the rows given back."""
    verdict: Verdict
    group: np.ndarray
    """The number of the row's group; 0 for none."""
    groups: list[Group]
    label_doubt: np.ndarray
    """From 0 to 1, the chance that the label is wrong; NaN without labels. It drops no row."""
    differences: list[Difference] = field(default_factory=list)
    """The columns in which the kept rows differ from the reference."""
    review: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Positions of the reference rows to label next, best first; empty if none would help."""
    wrong_label_share: float | None = None
    """The share of kept rows whose label contradicts a confident model of the other rows."""
    trusted_labels: int = 0
    measured: MeasuredError | None = None
    unchecked: str = ""
    """Why finding nothing means nothing here, such as too few rows; empty if it does."""

    @property
    def keep(self) -> np.ndarray:
        return self.weight > 0
