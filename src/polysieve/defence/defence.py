"""The default defence on encoded rows: cut crowded regions, then give back their clean share."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from polysieve.defence.crowding import Crowding
from polysieve.defence.pool import Pool
from polysieve.defence.regions import Region, Survey
from polysieve.defence.restoration import believe

SELECTIVITY = 1.25
LEAST_ROWS = 50
# Crowding is a noisy estimate, so labels keep more than their due count; rare ones most of all.
_COMMON_SLACK, _RARE_SLACK = 1.1, 2.2
# A flood gets nothing back in this most crowded share of the reference: the hole is harmless.
_CORE_SHARE, _CORE_DUE = 0.03, 0.8
# The share of the clean rows, least crowded first, that is taken to be free of poison.
_CALM_SHARE = 0.2

_log = logging.getLogger("polysieve.filtering")


@dataclass(frozen=True)
class Outcome:
    """The arrays have one entry per input row."""

    keep: np.ndarray
    belief: np.ndarray  # the chance that the label is true
    surplus: np.ndarray  # the share of rows like this one that the reference does not explain
    regions: list[Region]
    m: float
    separable: bool


def defend(
    pool: Pool,
    unfamiliar: np.ndarray,
    least_clean: float,
    selectivity: float,
    rng: np.random.Generator,
) -> Outcome:
    """`unfamiliar` marks the rows of the pool that hold a value which the encoder did not know."""
    survey = Survey(pool, least_clean, selectivity)
    survey.cut_extremes()
    survey.cut_unfamiliar(unfamiliar)
    survey.cut_copies()
    survey.cut_crowded(rng)
    outcome = _give_back(survey, rng)
    if outcome.keep.sum() < min(LEAST_ROWS, pool.inputs / 2):
        everything = np.ones(pool.inputs, dtype=bool)
        return replace(outcome, keep=everything, regions=[], m=pool.inputs, separable=False)
    return outcome


def _give_back(survey: Survey, rng: np.random.Generator) -> Outcome:
    """Thin each label to its due count, then drop the survivors whose label is not believed."""
    pool, copies, inputs = survey.pool, survey.copies, slice(survey.pool.inputs)
    crowding, labelled = _relative_crowding(survey), pool.reference_class > 1
    copied, crowded, free = survey.inside("copies"), survey.inside("density"), survey.free
    level, common = crowding.regional if labelled else crowding.level, crowding.majority > 0
    slack = np.where(copied | (not labelled), 1, np.where(common, _COMMON_SLACK, _RARE_SLACK))
    due = np.minimum(slack * np.exp(-level) / np.maximum(crowding.label_share, 1e-3), 1)
    edge, top = np.quantile(level[~pool.is_input], [1 - _CORE_SHARE, 1])
    due *= free | copied | (crowded & (level <= top))
    turn = np.where(copied, (copies.rank + 0.5) / copies.same_class, rng.random(len(due)))
    keep = (free | (turn < due))[inputs]

    belief, separable = np.ones(pool.inputs), survey.separable
    if labelled and (keep & ~free[inputs]).any():
        _log.info("Weighing the labels inside the cuts")
        rows = np.flatnonzero(keep)
        calm_level = np.quantile(crowding.level[inputs], _CALM_SHARE * survey.m / pool.inputs)
        odds = believe(pool.take(rows), crowding.take(rows), calm_level, rng)
        if odds is None:
            # Either label may be the true one, so the vote is left as it stands.
            keep, separable = keep | (crowded & (due > 0))[inputs], False
        else:
            belief[rows] = expit(odds)
            keep &= free[inputs] | (belief > 0.5)
    keep &= ~(crowded & (level > edge) & common & (due < _CORE_DUE))[inputs]
    surplus = 1 - np.minimum(np.exp(-crowding.score), due)[inputs]
    return Outcome(keep, belief, surplus, survey.regions, survey.m, separable)


def _relative_crowding(survey: Survey) -> Crowding:
    """In logs of input rows per clean row, and by exact counts among the copies."""
    crowding, copied, ratio = survey.crowding, survey.inside("copies"), survey.clean_per_reference
    crowding.put(copied, Crowding.of_cells(survey.copies, ratio).take(copied))
    return replace(
        crowding, score=crowding.score - np.log(ratio), regional=crowding.regional - np.log(ratio)
    )
