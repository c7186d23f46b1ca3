"""Find the crowded rows, weigh them on a sample, and carry the decisions over to every row."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from polysieve.defence import grouping
from polysieve.defence.asking import questions
from polysieve.defence.chance import exceeds
from polysieve.defence.crowding import Survey
from polysieve.defence.evidence import Scored
from polysieve.defence.findings import Finding, Tables
from polysieve.defence.oddities import LEAST_GROUP
from polysieve.defence.pool import Pool, fitted_rows
from polysieve.defence.readings import Readings, unclean
from polysieve.defence.weighing import Pieces, judge

# Line 8's R. A lower one finds little more, and makes groups of noise.
SELECTIVITY = 1.25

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
    fitted = pool.take(sample)
    survey = Survey(fitted, settings.selectivity, settings.least_clean_share, rng, settings.without)
    crowds = Crowds(survey.clean_share, np.ones(pool.inputs, dtype=np.float32))
    if not survey.known.crowded[fitted.is_input].any():
        return crowds
    whole = fitted
    if len(inputs) < len(rows):
        rows = rows[survey.may_be_crowded(pool.take(slice(pool.inputs)))[rows]]
        whole = pool.take(rows)
    crowding, pieces, own = survey.crowding(whole), Pieces(survey), slice(len(rows))
    crowds.ratio[rows] = crowding.ratio[own]
    piece = pieces.of(whole, crowding)[own]
    crowded = crowding.crowded[own] & _really_crowded(survey, pieces)[piece]

    def groups(members: np.ndarray) -> list[tuple[Finding, np.ndarray]]:
        parts = rows[members & ~crowding.copied[own]], rows[members & crowding.copied[own]]
        return [(g, np.searchsorted(rows, g.rows)) for g in grouping.crowded_groups(tables, *parts)]

    if labels is None:
        crowds.findings = [grouping.unweighed(g, crowding.ratio[at]) for g, at in groups(crowded)]
        return crowds

    _log.info("Weighing the labels of the crowded rows")
    readings = Readings(fitted, labels[sample], survey.known, rng)

    def scored(part: Pool, positions: np.ndarray) -> Scored:
        around = crowding if part is whole else survey.crowding(part)
        forecasts = readings.forecasts(part)
        return Scored(part, labels[positions], around, forecasts, pieces.of(part, around))

    known = scored(fitted, sample)
    answers = scored(pool.take(trusted), trusted) if len(trusted) else None
    judgement = judge(known, answers, survey.clean_odds, pieces.count, settings.without)
    every = known if whole is fitted else scored(whole, rows)
    _, false, true = every.forecasts
    overrun = judgement.overrun[every.piece]
    by_false, by_true = (
        unclean(each, true, every.labels, crowding, overrun)[own] for each in (false, true)
    )
    suspect = judgement.suspect[piece] & (crowding.crowded[own] | by_false)
    dropped = judgement.harmful[piece] & np.where(judgement.false_floods[piece], by_false, by_true)
    if "gate" in settings.without:
        suspect = dropped = crowding.crowded[own]
    # The groups are drawn without trusted labels, so their numbers hold from round to round.
    harmless = [part for part in groups(crowded & ~suspect) if len(part[1]) >= LEAST_GROUP]
    for group, at in groups(suspect) + harmless:
        crowds.findings.append(grouping.weighed(group, at, every, judgement, dropped))
    crowds.questions = sample[questions(known, judgement)]
    return crowds


def _really_crowded(survey: Survey, pieces: Pieces) -> np.ndarray:
    """The pieces that are crowded beyond chance, and not just swept in with a flood elsewhere."""
    pool, crowding = survey.space.pool, survey.known
    piece, draws = pieces.of(pool, crowding), pool.draws * crowding.crowded
    inputs, references = (
        np.bincount(piece, draws * table, pieces.count) for table in (pool.is_input, ~pool.is_input)
    )
    scale = SELECTIVITY * survey.clean_odds
    return np.array([exceeds(*counts, scale) for counts in zip(inputs, references, strict=True)])
