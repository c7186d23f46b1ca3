"""A bound on a model's error on the reference's population, whatever the poison is.

If m of the input's rows are a sample of that population, then for any set A,
error ≤ (share of the reference in A) + (input rows outside A that the model gets wrong) / m.
docs/error-bound.md has the derivation.
"""

from dataclasses import dataclass
from math import ceil, floor, log
from typing import NamedTuple

import numpy as np

from polysieve.defence.bound.sample import Densities, Sample
from polysieve.defence.bound.trusted import TrustedLabels

_Z_95 = 1.645
# The likelihood-ratio statistic that sets two strata apart. Chance seldom passes 15.
_DISTINCT = 20.0
# Thinner than this share of the average, the input is absent from a stratum, not clean in it.
_ABSENT = 0.05
# The floor is read no lower than this far up the reference. What lies below is a gap in the input.
_FLOOR_SHARE = 0.2
_DOUBTFUL = 0.4
_RATIO_STEPS = (1.25, 1.5, 2, 3, 5)


@dataclass(frozen=True)
class ErrorBound:
    """The error on the reference's population is at most `value`, with 95% confidence."""

    value: float = 1.0
    rows: int = 0
    clean_rows: int = 0
    """m, the number of the input's `rows` that are assumed to be a sample of that population."""
    contested: float = 0.0
    """The share of the reference where labels against the model are as dense as clean rows."""
    uncovered: float = 0.0
    """The share of the reference that the input lacks rows for."""
    by_ratio: tuple[tuple[float, float], ...] = ()
    """(Q, bound) if only one row in Q is clean, from the assumed Q upwards."""
    from_labels_alone: bool = False
    """Whether the trusted labels gave the bound, so that it assumes nothing of the input."""
    withheld: str = ""
    """Why there is no bound below 1; empty if there is one."""
    model: str = "the model"
    doubted: float = 0.0
    """The share of the kept rows' labels that look wrong, if it is high; otherwise 0."""

    def sentence(self) -> str:
        if self.withheld:
            return f"No bound on the error of {self.model} can be given: {self.withheld}."
        claim = (
            f"With 95% confidence, {self.model} errs on at most {_percent(self.value)} of rows "
            "like the reference's"
        )
        if self.from_labels_alone:
            return f"{claim}, provided that the trusted labels are right and typical of them."
        text = (
            f"{claim}, provided that at least {self.clean_rows:,} of the {self.rows:,} input rows "
            "are a random sample of such rows with unaltered labels, whatever the others are."
        )
        if self.contested >= 0.01:
            text += f" Labels conflict over {self.contested:.0%} of the reference."
        if self.uncovered >= 0.01:
            text += f" The input lacks rows for {self.uncovered:.0%} of the reference."
        if max(self.contested, self.uncovered) >= 0.01:
            text += " That counts as error, except where trusted labels show otherwise."
        if self.doubted:
            text += (
                f" About {self.doubted:.0%} of the labels look wrong. The bound takes that for "
                "noise which future labels will have too; if they were altered, add that share."
            )
        return text

    def ratio_sentence(self) -> str:
        """How the bound moves with Q; empty if it does not depend on Q."""
        if self.withheld or self.from_labels_alone:
            return ""
        shown = self.by_ratio[1::2]
        steps = [
            f"{_percent(bound)} if {1 / ratio:.0%} are clean (contamination ratio {ratio:.2f})"
            for ratio, bound in shown[: 1 + sum(bound < 1 for _, bound in shown)]
        ]
        return (
            "Poison that is distributed like the reference cannot be counted, so fewer rows may "
            f"be clean. The bound is {'; '.join(steps)}. Add the share of any clean rows that were "
            "relabelled or removed."
        )


def _percent(share: float) -> str:
    """Rounded up, as a bound must be."""
    return f"{ceil(share * 1000 - 1e-9) / 10:g}%"


class Mistakes(NamedTuple):
    """What the models of the folds did with the sample's rows, each held out."""

    wrong: np.ndarray  # False where the label is unknown
    trusted: np.ndarray  # marks the reference rows whose label is known
    vouching: np.ndarray  # and those of them that may speak in the model's favour
    drift: float  # the share of the reference on which the delivered model departs from them


def bound_mistakes(
    sample: Sample, mistakes: Mistakes, densities: Densities, least_ratio: float = 1.0
) -> ErrorBound:
    """`least_ratio` is a Q that the user vouches for. A larger one in the data overrides it."""
    ledger = _Ledger(sample, mistakes, densities)
    by_labels = ledger.from_labels_alone()
    if not ledger.clean:
        reason = "held-out input rows hardly cover the reference"
        return ErrorBound(
            by_labels, from_labels_alone=by_labels < 1, withheld=reason * (by_labels == 1)
        )
    clean = min(ledger.clean, sample.is_input.sum() / least_ratio)
    ratio = sample.is_input.sum() / clean
    values = np.maximum.accumulate([ledger.bound(clean / step) for step in (1, *_RATIO_STEPS)])
    if ledger.labels.contradict(values[0]):
        values[:] = 1
        reason = "the trusted labels contradict the input's more often than a clean sample could"
    else:
        reason = "labels conflict, or the input lacks rows, over nearly all of the reference"
    values = np.minimum(values, by_labels)
    contested, thin = ledger.regions(clean)
    lacking = ledger.reference @ thin - ledger.input @ thin / clean
    return ErrorBound(
        value=float(values[0]),
        rows=sample.input_rows,
        clean_rows=floor(sample.input_rows / ratio + 1e-6),
        contested=float(ledger.reference @ contested),
        uncovered=max(float(lacking), 0.0),
        by_ratio=tuple(
            zip((ratio * np.array([1, *_RATIO_STEPS])).tolist(), values.tolist(), strict=True)
        ),
        from_labels_alone=bool(values[0] == by_labels < 1),
        withheld=reason if values[0] >= 1 else "",
    )


class _Ledger:
    """The sample's masses, in strata of like crowding and of like density of mistakes.

    `reference` sums to 1. `clean` estimates m from the stratum `floor`, or is 0 if none serves.
    """

    def __init__(self, sample: Sample, mistakes: Mistakes, densities: Densities) -> None:
        self.sample, self.mistakes = sample, mistakes
        self.input, counted = sample.mass * sample.is_input, sample.mass * ~sample.is_input
        self.references = counted.sum()
        self.reference = counted / self.references
        self.wrong = sample.label_mass * mistakes.wrong
        self.wrong_density = self._density(self.wrong, densities.wrong, densities)
        self.density = self._density(self.input, densities.input, densities)

        present = np.unique(self.density[self.density > _ABSENT * self.input.sum()])
        reached = np.cumsum([self.reference @ (self.density == level) for level in present])
        levels = present[reached >= _FLOOR_SHARE]
        self.clean = min(float(levels[0]), self.input.sum()) if len(levels) else 0.0
        self.floor = self.density == (levels[0] if len(levels) else np.nan)
        local = densities.wrong / np.maximum(densities.reference, 1e-9) * self.references
        hardness = np.minimum(local / (self.clean or self.input.sum() or 1), 1)
        self.labels = TrustedLabels(
            sample, mistakes.trusted, mistakes.vouching, mistakes.wrong, hardness
        )

    def _density(self, mass: np.ndarray, near: np.ndarray, densities: Densities) -> np.ndarray:
        """For each row, the mass per unit of reference among rows like it.

        Held-out rows that the training rows copy lie nearer to them than the reference's rows do.
        They fall in strata of their own, and so do not pass for the reference.
        """
        nearness = self._by_stratum(mass, -densities.distance) / max(mass.sum(), 1e-9)
        near = near * np.minimum(nearness, 1 / _ABSENT)
        return self._by_stratum(mass, near / np.maximum(near + densities.reference, 1e-9))

    def _by_stratum(self, mass: np.ndarray, score: np.ndarray) -> np.ndarray:
        """The same in runs of the score, split only where the mass rises with it beyond chance."""
        from sklearn.tree import DecisionTreeClassifier

        is_input, clump = self.sample.is_input, self.sample.clump
        weight = mass + self.reference * self.references
        table_clump = 2 * clump + is_input
        draws = weight / np.maximum(np.bincount(table_clump, weight)[table_clump], 1)
        tree = DecisionTreeClassifier(
            criterion="entropy",
            min_impurity_decrease=_DISTINCT / (2 * log(2) * draws.sum()),
            monotonic_cst=[1],
            random_state=0,
        )
        stratum = tree.fit(score[:, None], is_input, sample_weight=weight).apply(score[:, None])
        share = np.bincount(stratum, self.reference)
        return (np.bincount(stratum, mass) / np.maximum(share, 1e-12))[stratum]

    def regions(self, clean: float) -> tuple[np.ndarray, np.ndarray]:
        """Where mistakes are as dense as clean rows, and where else the input is thinner."""
        contested = self.wrong_density >= clean
        return contested, ~contested & ~self.floor & (self.density < clean)

    def bound(self, clean: float) -> float:
        """The least of the bounds that differ in what they leave to the trusted labels."""
        contested, thin = self.regions(clean)
        choices = [contested]
        if self.mistakes.vouching.any():
            # Labels can also clear a region where mistakes are dense, but short of clean rows.
            doubtful = self.wrong_density >= _DOUBTFUL * clean
            choices += [doubtful, contested | thin, doubtful | thin]
        return min(1.0, *(self._bound(clean, given_up, thin & ~given_up) for given_up in choices))

    def from_labels_alone(self) -> float:
        return min(
            1.0,
            self.labels.error_at_most(np.ones(len(self.wrong), dtype=bool)) + self.mistakes.drift,
        )

    def _bound(self, clean: float, given_up: np.ndarray, thin: np.ndarray) -> float:
        # In a thin stratum, the reference counts as error except for the rows that are right.
        by_reference = self.reference * (self.labels.error_at_most(given_up) * given_up + thin)
        by_input = (self.wrong * ~given_up - self.input * thin) / clean
        # m is a ratio of two counts in the floor, and their errors pass into the bound.
        through_m = (
            by_input.sum()
            * self.floor
            * (
                self.reference / (self.reference @ self.floor)
                - self.input / (self.input @ self.floor)
            )
        )
        influence = by_reference + by_input + through_m
        for table in (self.input, self.reference):
            influence -= table * (influence @ (table > 0)) / table.sum()
        deviation = np.linalg.norm(np.bincount(self.sample.clump, influence))
        # The last term keeps a margin where there are few mistakes, or none.
        repeats = np.bincount(self.sample.clump, self.input)
        rare = _Z_95**2 * (repeats @ repeats / repeats.sum()) / clean
        estimate = by_reference.sum() + by_input.sum() + self.mistakes.drift
        return float(max(estimate, 0) + _Z_95 * deviation + rare)
