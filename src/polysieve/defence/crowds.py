"""Find the crowded rows, weigh them on a sample, and carry the decisions over to every row."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from polysieve.defence import grouping
from polysieve.defence.asking import questions
from polysieve.defence.chance import exceeds
from polysieve.defence.crowding import Survey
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
    fitted = pool.take(sample)
    survey = Survey(fitted, settings.selectivity, settings.least_clean_share, rng, settings.without)
    crowds = Crowds(survey.clean_share, np.ones(pool.inputs, dtype=np.float32))
    if not survey.known.crowded[fitted.is_input].any():
        return crowds
    pieces = Pieces(survey)
    piece = pieces.of(fitted, survey.known)
    real = wanted = _really_crowded(survey, piece, pieces.count)
    if labels is not None:
        _log.info("Weighing the labels of the crowded rows")
        readings = Readings(fitted, labels[sample], survey.known, rng)

        def scored(part: Pool, positions: np.ndarray) -> Scored:
            around, forecasts = survey.crowding(part), readings.forecasts(part)
            return Scored(part, labels[positions], around, forecasts, pieces.of(part, around))

        known = scored(fitted, sample)
        answers = scored(pool.take(trusted), trusted) if len(trusted) else None
        judgement = judge(known, answers, survey.clean_odds, pieces.count, settings.without)
        crowds.questions, wanted = sample[questions(known, judgement)], real | judgement.suspect

    whole = fitted
    if len(inputs) < len(rows):
        rows = rows[_near(fitted, survey.known.crowded & wanted[piece], pool)[rows]]
        whole = pool.take(rows)
    if not len(rows):
        return crowds
    every = None
    if labels is not None:
        every = known if whole is fitted else scored(whole, rows)
    crowding, own = every.crowding if every else survey.crowding(whole), slice(len(rows))
    piece = (every.piece if every else pieces.of(whole, crowding))[own]
    crowded, copied = crowding.crowded[own], crowding.copied[own]
    crowds.ratio[rows] = crowding.ratio[own]

    def groups(members: np.ndarray, least: int) -> list[tuple[Finding, np.ndarray]]:
        found = grouping.crowded_groups(tables, rows[members & ~copied], rows[members & copied])
        return [(g, np.searchsorted(rows, g.rows)) for g in found if len(g.rows) >= least]

    if every is None:
        for group, at in groups(crowded & real[piece], LEAST_GROUP):
            crowds.findings.append(grouping.unweighed(group, crowding.ratio[at]))
        return crowds
    suspect, dropped = (mask[own] for mask in decide(every, judgement))
    if "gate" in settings.without:
        suspect = dropped = crowded
    # The groups are drawn without trusted labels, so their numbers hold from round to round.
    for group, at in groups(suspect, 1) + groups(crowded & real[piece] & ~suspect, LEAST_GROUP):
        crowds.findings.append(grouping.weighed(group, at, every, judgement, dropped))
    return crowds


def _really_crowded(survey: Survey, piece: np.ndarray, count: int) -> np.ndarray:
    """The pieces that are crowded beyond chance, and not just swept in with a flood elsewhere."""
    pool = survey.space.pool
    draws, scale = pool.draws * survey.known.crowded, SELECTIVITY * survey.clean_odds
    counts = (np.bincount(piece, draws * table, count) for table in (pool.is_input, ~pool.is_input))
    return np.array([exceeds(own, other, scale) for own, other in zip(*counts, strict=True)])


def _near(sample: Pool, marked: np.ndarray, pool: Pool) -> np.ndarray:
    """The input rows that may be like the `marked` ones; it spares the rest the costly models."""
    inputs = pool.Z[: pool.inputs]
    # One tree cuts close by the sample's marked rows, and would miss the fringe just past them.
    forest = ExtraTreesRegressor(_NEAR_TREES, min_samples_leaf=20, random_state=0)
    trees = forest.fit(sample.Z, marked).estimators_

    def near(part: slice) -> np.ndarray:
        return sum(tree.predict(inputs[part], check_input=False) for tree in trees) > 0

    blocks = map_blocks(near, row_slices(*inputs.shape))
    return np.concatenate(list(blocks)) | (pool.copies[: pool.inputs] > 1)
