"""What the default defence reports about a table."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from polysieve.filtering.certificate import Certificate

Verdict = Literal["clean", "filtered", "inseparable"]
Kind = Literal["extreme", "unfamiliar", "copies", "density"]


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

    @property
    def keep(self) -> np.ndarray:
        return self.weight > 0
