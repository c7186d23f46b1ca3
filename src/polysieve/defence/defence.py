"""The default defence: find groups, weigh them, and say which labels would settle the rest."""

import logging
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from polysieve.defence import doubt, grouping
from polysieve.defence.crowding import Survey
from polysieve.defence.findings import Finding, Tables
from polysieve.defence.oddities import FAR, LEAST_GROUP, absurd_rows, floods, overshoot
from polysieve.defence.pool import MOST_CLASSES, Pool, at_most
from polysieve.defence.readings import Readings, unclean
from polysieve.defence.relabelling import LEAST_TRUSTED, mend_labels
from polysieve.defence.screens.screen import screen
from polysieve.defence.weighing import Pieces, Scored, judge, questions
from polysieve.polynomials.threads import block_threads

# Line 8's R. A lower one finds little more, and makes groups of noise.
SELECTIVITY = 1.25
LEAST_ROWS = 50
# The parts that can be switched off, to measure what each earns.
PARTS = ("reconciling", "screens", "repeats", "boosting", "leverage", "outside", "fringe", "gate")
# Models learn from this many rows of each table, or a fiftieth if that is more, and score all.
_FITTED_ROWS = 10_000
# About ten minutes of labelling.
_QUESTIONS = 30
# From this many trusted labels, every fifth decides nothing and measures the result instead.
_ENOUGH_TO_MEASURE = 150
# Real tables with honest labels stay below this share of wrong-looking ones.
MANY_DOUBTED = 0.05

_log = logging.getLogger("polysieve.defence")


@dataclass(frozen=True)
class Settings:
    selectivity: float = SELECTIVITY
    least_clean_share: float = 0
    without: Collection[str] = ()


class Defence:
    """One run. Its public arrays have an entry for each input row.

    `labels` covers the pool: classes, or a quantity in units of its spread. `trusted` lists the
    pool's reference rows whose entries count, and `infinite` marks input rows that hold no number.
    """

    def __init__(
        self,
        tables: Tables,
        pool: Pool,
        labels: np.ndarray | None,
        trusted: np.ndarray,
        settings: Settings,
        rng: np.random.Generator,
    ) -> None:
        self._tables, self._pool, self._settings = tables, pool, settings
        self._seed = rng.integers(2**63)
        self._labels = np.zeros(len(pool.Z), dtype=int) if labels is None else labels
        self._labelled = labels is not None and np.ptp(labels[: pool.inputs]) > 0
        spare = (np.arange(len(trusted)) % 5 == 4) & (len(trusted) >= _ENOUGH_TO_MEASURE)
        self._answered, self._trusted, self._spare = trusted, trusted[~spare], trusted[spare]
        self.findings: list[Finding] = []
        self.keep, self._grouped = np.ones(pool.inputs, bool), np.zeros(pool.inputs, bool)
        self.ratio, self.label_doubt = np.ones(pool.inputs), np.full(pool.inputs, np.nan)
        self.clean_rows = float(pool.inputs)
        self.suggested: dict[int, int] = {}
        self.review = np.empty(0, dtype=int)
        self.wrong_share: float | None = None
        self.unchecked = ""

    def run(self, infinite: np.ndarray) -> None:
        # Sums that threads share are rounded by how they were shared, and decisions would follow.
        with block_threads(), threadpool_limits(1, "openmp"), warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="sklearn")
            beyond = overshoot(self._pool, infinite)
            self._add(absurd_rows(self._pool, beyond))
            self._add(floods(self._pool))
            if self._labelled and "screens" not in self._settings.without:
                self._add(screen(self._tables, self._stream(0)))
            self._pool = _overlapping(self._pool)
            self._weigh_crowding()
            if self._labelled:
                self._doubt_labels(beyond)

    def measure(self, keep: np.ndarray) -> tuple[int, float, float] | None:
        """The spare trusted labels, and the errors on them of models of the kept and of all rows."""
        if not (len(self._spare) and self._labelled):
            return None
        rows, errors = self._pool.take(self._spare), []
        with block_threads():
            for mask in (keep, np.ones_like(keep)):
                sample = self._sample(np.flatnonzero(mask), self._stream(5))
                concept = doubt.learn(
                    self._pool.take(sample), self._labels[sample], self._stream(6)
                )
                errors.append(doubt.error(concept.forecast(rows), self._labels[self._spare]))
        return len(self._spare), errors[0], errors[1]

    def _weigh_crowding(self) -> None:
        pool, rows, rng = self._pool, np.flatnonzero(self.keep), self._stream(1)
        if len(rows) < 2 * LEAST_GROUP:
            self.unchecked = f"with under {2 * LEAST_GROUP} rows, only absurd values can be noticed"
            return
        _log.info("Comparing %s rows with the reference", f"{len(rows):,}")
        inputs = self._sample(rows, rng, 10 * pool.references)
        references = self._sample(np.arange(pool.inputs, len(pool.Z)), rng, 4 * len(rows))
        sample = np.append(inputs, references)
        selectivity, least_share, without = vars(self._settings).values()
        survey = Survey(pool.take(sample), selectivity, least_share, rng, without)
        self.clean_rows = len(rows) * survey.clean_share
        if not survey.known.crowded[: len(inputs)].any():
            if np.array_equal(*(np.sort(part) for part in np.split(pool.cell, [pool.inputs]))):
                self.unchecked = "the reference holds the very rows of the input"
            elif selectivity > SELECTIVITY:
                self.unchecked = f"regions up to {selectivity:g} times too crowded pass unseen"
            return
        whole = survey.space.pool if len(inputs) == len(rows) else pool.take(rows)
        crowding = survey.crowding(whole)
        self.ratio[rows] = crowding.ratio[: len(rows)]
        crowded, copied = crowding.crowded[: len(rows)], crowding.copied[: len(rows)]
        groups = partial(grouping.crowded_groups, self._tables, rows)
        if not self._labelled:
            why = "Without labels, nothing shows whether they do harm."
            self._add(
                groups(
                    crowded & ~self._grouped[rows],
                    copied,
                    lambda kind, at: grouping.unweighed(kind, rows[at], crowding.ratio[at], why),
                )
            )
            return

        _log.info("Weighing the labels of the crowded rows")
        readings = Readings(survey.space.pool, self._labels[sample], survey.known, rng)
        pieces = Pieces(survey)

        def scored(part: Pool, positions: np.ndarray) -> Scored:
            around = crowding if part is whole else survey.crowding(part)
            forecasts = readings.forecasts(part)
            return Scored(part, self._labels[positions], around, forecasts, pieces.of(part, around))

        fitted = scored(survey.space.pool, sample)
        answers = scored(pool.take(self._trusted), self._trusted) if len(self._trusted) else None
        judgement = judge(fitted, answers, survey.clean_odds, pieces.count, without)
        every = fitted if whole is survey.space.pool else scored(whole, rows)
        _, false, true = every.forecasts
        by_false, by_true = (
            unclean(concept, true, every.labels, crowding)[: len(rows)] for concept in (false, true)
        )
        piece = every.piece[: len(rows)]
        suspect = judgement.suspect[piece] & (crowded | by_false)
        dropped = judgement.harmful[piece] & np.where(
            judgement.false_floods[piece], by_false, by_true
        )
        if "gate" in without:
            suspect = dropped = crowded

        def finding(kind: str, at: np.ndarray) -> Finding:
            return grouping.weighed(kind, at, rows, every, judgement, dropped)

        # The groups are drawn without trusted labels, so their numbers hold from round to round.
        for members in (suspect, crowded & ~suspect):
            self._add(groups(members & ~self._grouped[rows], copied, finding))
        unknown = ~fitted.pool.is_input & ~np.isin(sample, self._answered)
        self.review = sample[questions(fitted, judgement, unknown)[:_QUESTIONS]] - pool.inputs

    def _doubt_labels(self, beyond: np.ndarray) -> None:
        _log.info("Checking each label against the other rows")
        pool, labels, rng = self._pool, self._labels.copy(), self._stream(2)
        rows = np.flatnonzero(self.keep)
        sample = np.append(self._sample(rows, rng), self._sample(self._trusted, rng))
        classes = labels.dtype.kind != "f" and len(self._tables.class_names) <= MOST_CLASSES
        if classes and len(self._trusted) >= LEAST_TRUSTED and len(rows) >= 2 * LEAST_GROUP:
            mended = mend_labels(
                pool.take(sample), labels[sample], pool.take(rows), self._stream(3)
            )
            if mended:
                false = mended.labels != labels[rows]
                labels[rows] = mended.labels
                self._drop_mislabelled(rows[false], labels, mended)
        own = slice(pool.inputs)
        forecast = doubt.learn(pool.take(sample), labels[sample], rng).forecast(pool.take(own))
        self.label_doubt = doubt.label_doubt(forecast, self._labels[own])
        self.wrong_share = doubt.wrong_share(forecast, labels[own], np.flatnonzero(self.keep))

        # A handful of far rows escapes every test of counts, so each is judged by its own label.
        far = np.flatnonzero((beyond > FAR) & ~self._grouped)
        if len(far) < LEAST_GROUP and len(far := far[~forecast.fits(labels[own])[far]]):
            usual = labels[own][beyond <= FAR]
            far = far if labels.dtype.kind == "f" else far[np.isin(labels[far], usual)]
            evidence = (
                "Each row lies dozens of standard deviations outside the reference's range, with a "
                "label that a model of the other rows contradicts."
            )
            self._add([Finding("extreme", far, far, evidence)])
        if classes and (self.wrong_share or 0) >= MANY_DOUBTED and len(self._answered) < 300:
            # Nothing says where the wrong labels are, so any rows will do.
            others = np.setdiff1d(np.arange(pool.references), self._answered - pool.inputs)
            others = self._stream(4).permutation(np.setdiff1d(others, self.review))
            self.review = np.append(self.review, others)[:_QUESTIONS]

    def _drop_mislabelled(self, rows: np.ndarray, labels: np.ndarray, mended) -> None:
        self.suggested = dict(zip(rows.tolist(), labels[rows].tolist(), strict=True))
        # A row that an earlier group kept now goes, and stays in that group.
        note = " Trusted labels show some labels in it to be false, and those rows go."
        for number, finding in enumerate(self.findings):
            if len(more := np.intersect1d(finding.rows, rows)):
                dropped = np.union1d(finding.dropped, more)
                self.findings[number] = replace(
                    finding, dropped=dropped, evidence=finding.evidence + note
                )
        self.keep[rows] = False
        self._add(grouping.mislabelled_groups(self._tables, rows[~self._grouped[rows]], mended))

    def _add(self, findings: Iterable[Finding]) -> None:
        for finding in list(findings):
            rows, dropped = (part[~self._grouped[part]] for part in (finding.rows, finding.dropped))
            if len(rows):
                self.findings.append(replace(finding, rows=rows, dropped=dropped))
                self._grouped[rows], self.keep[dropped] = True, False

    def _sample(
        self, rows: np.ndarray, rng: np.random.Generator, most: float = np.inf
    ) -> np.ndarray:
        return at_most(rows, int(min(max(_FITTED_ROWS, len(rows) // 50), most)), rng)

    def _stream(self, step: int) -> np.random.Generator:
        """Each step draws from its own stream, so that a change in one leaves the others alone."""
        return np.random.default_rng([self._seed, step])


def _overlapping(pool: Pool) -> Pool:
    """Without the columns in which the tables lie apart, which would hide every other difference."""
    rows, reference = (part[:: 1 + len(part) // 10_000] for part in np.split(pool.Z, [pool.inputs]))
    inside = ((rows >= reference.min(axis=0)) & (rows <= reference.max(axis=0))).mean(axis=0) > 0.02
    return pool if inside.all() or not inside.any() else replace(pool, Z=pool.Z[:, inside])
