"""The default defence: find groups, weigh them, and say which labels would settle the rest."""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from polysieve.defence import asking, doubt, grouping
from polysieve.defence.concepts import Concept
from polysieve.defence.crowds import SELECTIVITY, Settings, find_crowds
from polysieve.defence.findings import Finding, Tables
from polysieve.defence.fitting import repeatable
from polysieve.defence.oddities import LEAST_GROUP, absurd_rows, far_misfits, floods, overshoot
from polysieve.defence.pool import MOST_CLASSES, Pool, fitted_rows
from polysieve.defence.preparing import Coded
from polysieve.defence.relabelling import LEAST_TRUSTED, mend_labels
from polysieve.defence.result import MeasuredError
from polysieve.defence.screens.screen import screen

LEAST_ROWS = 2 * LEAST_GROUP
# The parts that can be switched off, to measure what each earns.
PARTS = (
    *("reconciling", "repeats", "screens", "boosting", "leverage"),
    *("gate", "outside", "fringe", "originals", "counts"),
)
# Most real tables with honest labels stay below this share of wrong-looking ones.
MANY_DOUBTED = 0.08

_log = logging.getLogger("polysieve.defence")


class Defence:
    """One run. Its public arrays have an entry for each input row."""

    def __init__(
        self, tables: Tables, pool: Pool, coded: Coded, settings: Settings, seed: int
    ) -> None:
        self._tables, self._pool, self._coded = tables, pool, coded
        self._settings, self._seed = settings, seed
        # Labels that are all alike say no more than none do.
        self._labels = coded.labels if np.ptp(coded.codes) else None
        self._trusted, self._spare = asking.set_aside(coded.trusted)
        self.findings: list[Finding] = []
        self.keep, self._grouped = np.ones(pool.inputs, bool), np.zeros(pool.inputs, bool)
        self.ratio, self.label_doubt = np.ones(pool.inputs), np.full(pool.inputs, np.nan)
        self.clean_rows = float(pool.inputs)
        self.suggested: dict[int, int] = {}
        self.wrong_share: float | None = None
        self._questions = np.empty(0, dtype=int)

    def run(self, infinite: np.ndarray) -> None:
        """`infinite` marks the input rows that hold something which is no finite number."""
        with repeatable():
            beyond = overshoot(self._pool, infinite)
            self._add(absurd_rows(self._pool, beyond))
            self._add(floods(self._pool))
            screening = self._labels is not None and "screens" not in self._settings.without
            screened = screen(self._tables, self._stream(0)) if screening else []
            self._add(finding for finding in screened if finding.settled)
            self._pool = _overlapping(self._pool)
            if len(rows := np.flatnonzero(self.keep)) >= LEAST_ROWS:
                searched = self._tables, self._pool, rows, self._labels, self._trusted
                crowds = find_crowds(*searched, self._settings, self._stream(1))
                self._add(crowds.findings)
                self.clean_rows, self.ratio = len(rows) * crowds.clean_share, crowds.ratio
                self._questions = crowds.questions
            # What the screens could not decide may have been weighed with a crowd since.
            self._add(f for f in screened if not f.settled and self._grouped[f.rows].mean() < 0.5)
            if self._labels is not None and self.keep.any():
                self._check_labels(self._labels, beyond)

    @property
    def review(self) -> np.ndarray:
        rows = self._questions[~np.isin(self._questions, self._coded.trusted)]
        first = np.sort(np.unique(rows, return_index=True)[1])
        return rows[first][: asking.QUESTIONS] - self._pool.inputs

    @property
    def unchecked(self) -> str:
        """Why finding nothing would mean nothing."""
        pool, selectivity = self._pool, self._settings.selectivity
        if pool.inputs < LEAST_ROWS:
            return f"with under {LEAST_ROWS} rows, only extreme values can be noticed"
        own, other = np.split(pool.cell, [pool.inputs])
        if len(own) == len(other) and np.array_equal(np.bincount(own), np.bincount(other)):
            return "the reference holds the very rows of the input"
        if self.keep.all() and (self.clean_rows < 0.05 * pool.inputs or not np.ptp(other)):
            return "the two tables hardly overlap, so poison would not stand out"
        if selectivity > SELECTIVITY and not self.findings:
            return f"regions up to {selectivity:g} times as dense as clean data are not examined"
        return ""

    def measure(self, keep: np.ndarray) -> MeasuredError | None:
        """The errors, on the spare trusted labels, of models of the kept rows and of all."""
        if self._labels is None or not len(self._spare):
            return None
        spare, errors = self._pool.take(self._spare), []
        with repeatable():
            for mask in (keep, np.ones_like(keep)):
                concept = self._learn(np.flatnonzero(mask), self._labels, self._trusted[:0])
                errors.append(concept.forecast(spare).distance(self._labels[self._spare]).mean())
        return MeasuredError(
            len(self._spare), *(float(self._coded.unit * error) for error in errors)
        )

    def _check_labels(self, given: np.ndarray, beyond: np.ndarray) -> None:
        _log.info("Checking each label against the other rows")
        pool, own = self._pool, slice(self._pool.inputs)
        classes = given.dtype.kind != "f" and len(self._coded.names) <= MOST_CLASSES
        rows, labels = np.flatnonzero(self.keep), given.copy()
        if classes and len(self._trusted) >= LEAST_TRUSTED and len(rows) >= LEAST_ROWS:
            self._mend(rows, labels)
        forecast = self._learn(rows, labels, self._trusted).forecast(pool.take(own))
        self.label_doubt = doubt.label_doubt(forecast, given[own])
        self.wrong_share = doubt.wrong_share(forecast, given[own], np.flatnonzero(self.keep))
        self._add(far_misfits(beyond, given[own], forecast.allows(given[own]) >= 0.5))
        if classes and (self.wrong_share or 0) >= MANY_DOUBTED:
            references = np.flatnonzero(~pool.is_input)
            more = asking.any_rows(references, self._coded.trusted, self._stream(2))
            self._questions = np.append(self._questions, more)

    def _mend(self, rows: np.ndarray, labels: np.ndarray) -> None:
        """Drop the rows whose labels the trusted ones show false, and correct `labels`."""
        pool, rng = self._pool, self._stream(3)
        sample = np.append(fitted_rows(rows, rng), fitted_rows(self._trusted, rng))
        if not (mended := mend_labels(pool.take(sample), labels[sample], pool.take(rows), rng)):
            return
        false = rows[mended.labels != labels[rows]]
        # Labels that would leave one class standing were not mended but misread.
        if len(np.unique(labels[np.setdiff1d(rows, false)])) < 2:
            return
        labels[rows] = mended.labels
        self.suggested = dict(zip(false.tolist(), labels[false].tolist(), strict=True))
        # A row that an earlier group kept now goes, and stays in that group.
        note = " Trusted labels show some labels in it to be false, and those rows go."
        for number, group in enumerate(self.findings):
            if len(more := np.intersect1d(group.rows, false)):
                dropped = np.union1d(group.dropped, more)
                self.findings[number] = replace(
                    group, dropped=dropped, evidence=group.evidence + note
                )
        self.keep[false] = False
        self._add(grouping.mislabelled_groups(self._tables, false[~self._grouped[false]], mended))

    def _learn(self, rows: np.ndarray, labels: np.ndarray, trusted: np.ndarray) -> Concept:
        rng = self._stream(4)
        sample = np.append(fitted_rows(rows, rng), fitted_rows(trusted, rng))
        return doubt.learn(self._pool.take(sample), labels[sample], rng)

    def _add(self, findings: Iterable[Finding]) -> None:
        for finding in list(findings):
            rows, dropped = (part[~self._grouped[part]] for part in (finding.rows, finding.dropped))
            if len(rows):
                self.findings.append(replace(finding, rows=rows, dropped=dropped))
                self._grouped[rows], self.keep[dropped] = True, False

    def _stream(self, step: int) -> np.random.Generator:
        """Each step draws from its own stream, so that a change in one leaves the others alone."""
        return np.random.default_rng([self._seed, step])


def _overlapping(pool: Pool) -> Pool:
    """Without the columns in which the tables lie apart, as those would hide all else."""
    rows, reference = (part[:: 1 + len(part) // 10_000] for part in np.split(pool.Z, [pool.inputs]))
    inside = ((rows >= reference.min(axis=0)) & (rows <= reference.max(axis=0))).mean(axis=0) > 0.02
    return pool if inside.all() or not inside.any() else replace(pool, Z=pool.Z[:, inside])
