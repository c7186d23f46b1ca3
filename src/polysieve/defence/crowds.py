"""Find the crowded rows, weigh them on a sample, and carry the decisions over to every row."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from polysieve.defence import grouping
from polysieve.defence.asking import questions
from polysieve.defence.crowding import Crowding, Survey
from polysieve.defence.evidence import Scored
from polysieve.defence.findings import Finding, Tables
from polysieve.defence.oddities import LEAST_GROUP
from polysieve.defence.pool import Pool, fitted_rows
from polysieve.defence.readings import Readings
from polysieve.defence.weighing import Pieces, decide, judge
from polysieve.polynomials.rows import row_slices
from polysieve.polynomials.threads import map_blocks

# Line 8's R. A lower one finds little more, and makes groups of noise.
SELECTIVITY = 1.25
_NEAR_TREES = 3

_log = logging.getLogger("polysieve.defence")


@dataclass(frozen=True)
class Settings:
    selectivity: float = SELECTIVITY
    least_clean_share: float = 0
    without: Collection[str] = ()


@dataclass
class Crowds:
    clean_share: float
    ratio: np.ndarray  # for each input row
    findings: list[Finding] = field(default_factory=list)
    questions: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))  # in the pool


def find_crowds(
    tables: Tables,
    pool: Pool,
    rows: np.ndarray,
    labels: np.ndarray | None,
    trusted: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
) -> Crowds:
    """Search these input `rows`. `labels` covers the pool, and is known for the `trusted` rows."""
    _log.info("Comparing %s rows with the reference", f"{len(rows):,}")
    # Each table must keep enough of the sample for a leaf to hold rows of both.
    inputs = fitted_rows(rows, rng, 10 * pool.references)
    sample = np.append(inputs, fitted_rows(np.flatnonzero(~pool.is_input), rng, 4 * len(rows)))
    survey = Survey(
        pool.take(sample), settings.selectivity, settings.least_clean_share, rng, settings.without
    )
    crowds = Crowds(survey.clean_share, np.ones(pool.inputs, dtype=np.float32))
    if survey.known.crowded[: len(inputs)].any():
        search = _Search(tables, pool, rows, sample, survey, Pieces(survey))
        if labels is None:
            search.name(crowds)
        else:
            search.weigh(crowds, labels, trusted, settings.without, rng)
    return crowds


@dataclass(frozen=True)
class _Search:
    """What follows a survey that found crowded rows. `name` and `weigh` fill in the `Crowds`."""

    tables: Tables
    pool: Pool
    rows: np.ndarray
    sample: np.ndarray  # the surveyed positions in the pool
    survey: Survey
    pieces: Pieces

    def name(self, crowds: Crowds) -> None:
        rows, whole = self._candidates(self.pieces.real)
        if not len(rows):
            return
        crowding = self.survey.crowding(whole)
        crowds.ratio[rows] = crowding.ratio[: len(rows)]
        real = crowding.crowded & self.pieces.real[self.pieces.of(whole, crowding)]
        for group, at in self._groups(rows, crowding, real, LEAST_GROUP):
            crowds.findings.append(grouping.unweighed(group, crowding.ratio[at]))

    def weigh(
        self,
        crowds: Crowds,
        labels: np.ndarray,
        trusted: np.ndarray,
        without: Collection[str],
        rng: np.random.Generator,
    ) -> None:
        _log.info("Weighing the labels of the crowded rows")
        survey, pieces, fitted = self.survey, self.pieces, self.survey.space.pool
        readings = Readings(fitted, labels[self.sample], survey.known, rng)

        def scored(part: Pool, positions: np.ndarray) -> Scored:
            around, forecasts = survey.crowding(part), readings.forecasts(part)
            return Scored(part, labels[positions], around, forecasts, pieces.of(part, around))

        known = scored(fitted, self.sample)
        answers = scored(self.pool.take(trusted), trusted) if len(trusted) else None
        judgement = judge(known, answers, survey.clean_odds, pieces.real, without)
        crowds.questions = self.sample[questions(known, judgement)]

        rows, whole = self._candidates(pieces.real | judgement.suspect)
        if not len(rows):
            return
        every = known if whole is fitted else scored(whole, rows)
        crowding = every.crowding
        crowds.ratio[rows] = crowding.ratio[: len(rows)]
        suspect, dropped = decide(every, judgement)
        if "gate" in without:
            suspect = dropped = crowding.crowded
        harmless = crowding.crowded & pieces.real[every.piece] & ~suspect
        # The groups are drawn without trusted labels, so their numbers hold from round to round.
        for members, least in (suspect, 1), (harmless, LEAST_GROUP):
            for group, at in self._groups(rows, crowding, members, least):
                finding = grouping.weighed(self.tables, group, at, every, judgement, dropped)
                crowds.findings.append(finding)

    def _candidates(self, wanted: np.ndarray) -> tuple[np.ndarray, Pool]:
        """The input rows that may lie in a wanted piece, and a pool that begins with them."""
        fitted, known = self.survey.space.pool, self.survey.known
        if fitted.inputs == len(self.rows):
            return self.rows, fitted
        marked = known.crowded & wanted[self.pieces.of(fitted, known)]
        rows = self.rows[_near(fitted, marked, self.pool)[self.rows]]
        return rows, self.pool.take(rows)

    def _groups(
        self, rows: np.ndarray, crowding: Crowding, members: np.ndarray, least: int
    ) -> list[tuple[Finding, np.ndarray]]:
        """The members' groups of at least this size, each with its places among the `rows`."""
        members, copied = members[: len(rows)], crowding.copied[: len(rows)]
        dense, copies = rows[members & ~copied], rows[members & copied]
        found = grouping.crowded_groups(self.tables, dense, copies)
        return [(g, np.searchsorted(rows, g.rows)) for g in found if len(g.rows) >= least]


def _near(sample: Pool, marked: np.ndarray, pool: Pool) -> np.ndarray:
    """The input rows that may be like the `marked` ones; it spares the rest the costly models."""
    inputs = pool.Z[: pool.inputs]
    # One tree cuts close by the sample's marked rows, and would miss the fringe just past them.
    forest = ExtraTreesRegressor(_NEAR_TREES, min_samples_leaf=20, random_state=0)
    trees = forest.fit(sample.Z, marked).estimators_

    def near(part: slice) -> np.ndarray:
        return np.any([tree.predict(inputs[part], check_input=False) for tree in trees], axis=0)

    blocks = map_blocks(near, row_slices(*inputs.shape))
    return np.concatenate(list(blocks)) | (pool.copies[: pool.inputs] > 1)
