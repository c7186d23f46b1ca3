"""What the default defence reports about a table."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from polysieve.defence.comparing.differences import Difference
from polysieve.defence.describing.rules import Rule
from polysieve.filtering.certificate import Certificate

Verdict = Literal["clean", "differs", "filtered", "inseparable"]
Kind = Literal["extreme", "copies", "density", "trigger", "direction", "labels"]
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
    """A model's error on trusted labels that decided nothing: a share, or a mean distance."""

    labels: int
    cleaned: float
    unfiltered: float


@dataclass(frozen=True)
class FilterResult:
    """The outcome of `PolynomialFilter.filter`; arrays hold one entry per input row."""

    weight: np.ndarray
    """1 for a kept row and 0 for a dropped one, so `keep` alone carries the certificate."""
    suspicion: np.ndarray
    """From 0 to 1; dropped rows score 0.5 or more, kept rows less."""
    reason: np.ndarray
    """Why the row was dropped, in words; empty for a kept row."""
    certificate: Certificate
    contamination_ratio: float
    """Q, input rows per clean row: as given, or else estimated."""
    degree: int
    verdict: Verdict
    group: np.ndarray
    """The number of the row's group; 0 for none."""
    groups: list[Group]
    label_doubt: np.ndarray
    """From 0 to 1, how ill the label fits the other rows; NaN without labels. It drops no row."""
    suggested: dict[int, object] = field(default_factory=dict)
    """By position, the labels that trusted ones point to, for the rows that they showed false."""
    differences: list[Difference] = field(default_factory=list)
    """The columns in which the kept rows differ from the reference."""
    review: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    """Positions of the reference rows to label next, best first; empty if none would help."""
    wrong_label_share: float | None = None
    """The share of wrong labels among the kept rows, judged where a model is surest."""
    trusted_labels: int = 0
    measured: MeasuredError | None = None
    unchecked: str = ""
    """Why finding nothing means nothing here, such as too few rows; empty if it does."""

    @property
    def keep(self) -> np.ndarray:
        return self.weight > 0

    @property
    def round(self) -> np.ndarray:
        """The number of the group that a dropped row went with; 0 for a kept row."""
        return np.where(self.keep, 0, self.group)

    @property
    def rounds(self) -> list[Group]:
        """The groups that lost rows."""
        return [group for group in self.groups if len(group.dropped)]
