"""Decide whether the common label of a crowded region is true or false.

Counts cannot say: a flood may carry false labels, or true ones that hide a few lies (the decoy).
So the label model is settled from both assumptions, and from neither. The calm rows, which lie
outside the floods, then choose.
"""

import numpy as np
from scipy.special import expit

from polysieve.defence.crowding import Crowding
from polysieve.defence.evidence import buries_class, continuity, preference, skill
from polysieve.defence.label_model import Reading, read_labels
from polysieve.defence.logistic import model_degree
from polysieve.defence.pool import Pool, at_most

_FITTED_ROWS = 8_000
_TURNS = 3
# A row counts as calm with a weight that falls as this power of its crowding.
_CALM = 6
# Above this crowding, false labels can outnumber true ones.
_DEEP = np.log(2.5)
_LEAST_FLOOD = 30
# Evidence in standard errors. Overruling a region's majority is the costlier mistake.
_TRUE_AT, _FALSE_AT = -1.5, 2.0
# Agreement of labels across a flood's border.
_UNEVEN, _SMOOTH = 0.58, 0.65
# The share of a flood that has one label, and the share of the thinned rows that it holds.
_ONE_SIDED, _WIDE = 0.9, 0.12
# How well calm rows predict their own labels, from 0 to 1.
_SPOILED, _MURKY = 0.2, 0.4
_AGREES = 0.12

# Readings to average, with their shares; none if the data cannot say.
_Mixture = list[tuple[float, Reading]]


def believe(
    pool: Pool, crowding: Crowding, calm_level: float, rng: np.random.Generator
) -> np.ndarray | None:
    """The log odds that each input row's label is true, or None if the data cannot say.

    The crowding's scores are relative to the clean density, and those up to `calm_level` are calm.
    """
    sample = at_most(np.arange(len(pool.Z)), _FITTED_ROWS, rng)
    search = _Search(pool.take(sample), crowding.take(sample), calm_level, rng)
    beliefs = []
    for share, reading in search.best():
        trusted = sample[search.chance < reading.trust]
        final = read_labels(pool, crowding, trusted, reading.false_floods, rng, sample)
        beliefs.append(share * final.belief)
    if not beliefs:
        return None
    # A true flood's own vote traces an intricate concept better than the model does.
    voted = search.by_vote & (crowding.level > np.log(2))
    return np.where(voted, 4 * crowding.majority, np.sum(beliefs, axis=0))


class _Search:
    def __init__(
        self, pool: Pool, crowding: Crowding, calm_level: float, rng: np.random.Generator
    ) -> None:
        self.pool, self.crowding, self.calm_level, self.rng = pool, crowding, calm_level, rng
        self.by_vote = False
        self.chance = rng.random(len(pool.Z))
        self.calm = np.exp(-_CALM * np.maximum(crowding.level - calm_level, 0))
        deep, common = expit(4 * (crowding.level - _DEEP)), expit(4 * crowding.majority)
        self.flood, self.outnumbered = deep * common, deep * (1 - common)

    def best(self) -> _Mixture:
        if self.calm_level > np.log(2):
            # Even the calmest rows have copies. Trust the rows that no copy agrees with.
            return [(1, self._settle(self.crowding.same_class_twin < 1, True)[-1])]
        first, *_, neutral = self._settle(self.calm, False)
        if np.count_nonzero(self.flood > 0.5) < _LEAST_FLOOD:
            return [(1, neutral)]
        false = self._settle(np.maximum(self.calm, self.outnumbered), True)[-1]
        true = self._settle(np.maximum(self.calm, self.flood), False)[-1]
        return self._choose(false, neutral, true, skill(self.pool, first, self.calm))

    def _choose(self, false: Reading, neutral: Reading, true: Reading, clarity: float) -> _Mixture:
        """`clarity` is how well the calm rows predict their own labels."""
        flood = self.flood > 0.5
        border = continuity(self.pool, (self.calm > 0.1) & ~flood, flood)
        evidence, trees_judge = preference(false, true, self.calm)
        by_label = np.bincount(self.pool.classes[flood], self.flood[flood])
        one_sided, wide = by_label.max() > _ONE_SIDED * by_label.sum(), self.flood.mean() > _WIDE
        # The neutral reading's stance runs from 0, with `false`, to 1, with `true`. Where it
        # sides with the chosen one it stands in, being the more accurate.
        lean = self.flood - self.outnumbered
        low, stance, high = (lean @ (each.belief > 0) for each in (false, neutral, true))
        stance = (stance - low) / max(high - low, 1)
        as_false = [(1.0, neutral if stance < _AGREES else false)]
        as_true = [(1.0, neutral if stance > 1 - _AGREES else true)]

        if buries_class(self.pool, self.calm, self.outnumbered):
            return [(1, false)]
        # Calm rows that show no concept are poisoned too, and cannot vouch for a flood.
        if clarity < _SPOILED and not one_sided:
            return as_false
        if clarity < _MURKY and border > _SMOOTH and evidence < _FALSE_AT:
            return []
        if wide and (trees_judge or model_degree(self.pool.Z.shape[1]) > 2):
            # An intricate concept can look simpler with a part flipped, so only the border tells.
            self.by_vote = border > _SMOOTH
            return as_false if border < _UNEVEN else as_true if border > _SMOOTH else []
        # The border must not overrule the calm rows: a true flood of one class ends where the
        # class does, so labels change there too.
        if evidence > _FALSE_AT:
            return as_false
        if evidence <= _TRUE_AT:
            return as_true
        if wide:
            # A flood of one label shows no concept of its own, so neither reading can be ruled out.
            return [(0.6, true), (0.4, false)] if one_sided else as_true
        hinted = border < _UNEVEN or (evidence > 0 and stance < 0.75)
        return as_false if hinted else [(1, neutral)]

    def _settle(self, trust: np.ndarray, false_floods: bool) -> list[Reading]:
        turns = []
        for _ in range(_TURNS):
            trusted = np.flatnonzero(self.chance < trust)
            turns.append(read_labels(self.pool, self.crowding, trusted, false_floods, self.rng))
            trust = turns[-1].trust
        return turns
