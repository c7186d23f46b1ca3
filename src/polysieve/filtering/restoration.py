"""Decide whether the common label of a crowded region is true or false.

Counts cannot say: a flood may carry false labels, or true ones that hide a few lies (the decoy).
So the label model is settled from both assumptions, and from neither. The better concept predicts
the labels of the calm rows, which lie outside the floods.
"""

import numpy as np
from scipy.special import expit

from polysieve.filtering.crowding import Crowding
from polysieve.filtering.label_model import Reading, read_labels
from polysieve.filtering.logistic import model_degree
from polysieve.filtering.pool import Pool, at_most

_FITTED_ROWS = 8_000
_TURNS = 3
# A row counts as calm with a weight that falls as this power of its crowding.
_CALM = 6
# Above this crowding, false labels can outnumber true ones.
_DEEP = np.log(2.5)
_LEAST_FLOOD = 30
# Evidence in standard errors. Overruling a region's majority is the costlier mistake.
_TRUE_AT, _FALSE_AT, _SURE_AT = -1.5, 1.8, 3.0
_ONE_SIDED, _WIDE = 0.9, 0.12
_LEAST_SKILL = 0.2
_AGREES = 0.12
_FAR_BETTER = 0.08
_FILLED = 0.4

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
    return np.sum(beliefs, axis=0) if beliefs else None


class _Search:
    def __init__(
        self, pool: Pool, crowding: Crowding, calm_level: float, rng: np.random.Generator
    ) -> None:
        self.pool, self.crowding, self.calm_level, self.rng = pool, crowding, calm_level, rng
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
        return self._choose(false, neutral, true, self._skill(first))

    def _choose(self, false: Reading, neutral: Reading, true: Reading, skill: float) -> _Mixture:
        evidence, intricate = self._evidence(false, true)
        by_label = np.bincount(self.pool.classes, self.flood * (self.flood > 0.5))
        one_sided, wide = by_label.max() > _ONE_SIDED * by_label.sum(), self.flood.mean() > _WIDE
        # Where the neutral reading lies: 0 sides with `false`, and 1 with `true`.
        lean = self.flood - self.outnumbered
        low, stance, high = (lean @ (each.belief > 0) for each in (false, neutral, true))
        stance = (stance - low) / max(high - low, 1)

        if wide and intricate:
            # Were the flood false, the outnumbered rows would be clean, and so fill the region.
            if (self.flood + self.outnumbered) @ (false.belief > 0) < self.flood.sum() * _FILLED:
                return [(1, true)]
            # Such a concept can look simpler with a part of it flipped, so both signs must agree.
            if evidence > 1.5 * _SURE_AT and stance < 0.5:
                return [(1, false)]
            agreed = high - low < _FILLED * self.flood.sum()
            return [(1, true)] if agreed or (evidence < _TRUE_AT and stance > 0.5) else []
        if wide and one_sided and _TRUE_AT < evidence < _SURE_AT:
            # Across a wide flood of one label the calm rows may err either way, so hedge.
            share = float(np.interp(evidence, [1, _SURE_AT], [0.4, 0.7]))
            return [(1 - share, true), (share, false)]
        # Calm rows that show no concept are poisoned too, and cannot vouch for a flood.
        spoiled = not one_sided and skill < _LEAST_SKILL
        # Where it agrees, the neutral reading is the more accurate.
        if evidence > _FALSE_AT or (evidence > 0 and stance < 0.75) or spoiled:
            return [(1, neutral if stance < _AGREES else false)]
        return [(1, true if evidence <= _TRUE_AT and stance < 1 - _AGREES else neutral)]

    def _settle(self, trust: np.ndarray, false_floods: bool) -> list[Reading]:
        turns = []
        for _ in range(_TURNS):
            trusted = np.flatnonzero(self.chance < trust)
            turns.append(read_labels(self.pool, self.crowding, trusted, false_floods, self.rng))
            trust = turns[-1].trust
        return turns

    def _evidence(self, false: Reading, true: Reading) -> tuple[float, bool]:
        """By how many standard errors the first concept predicts more calm labels.

        The polynomial judges, since it cannot bend around a flood, unless trees are far better.
        Also returns whether the judge can bend, as trees and a high degree can.
        """
        right = np.array([false.margins > 0, true.margins > 0], dtype=float)
        by_trees, by_polynomial = (self.calm @ right / self.calm.sum()).max(axis=0)
        trees_judge = by_trees > by_polynomial + _FAR_BETTER
        gain = self.calm * (right[0] - right[1])[:, 0 if trees_judge else 1]
        intricate = trees_judge or model_degree(self.pool.Z.shape[1]) > 2
        return float(gain.sum() / max(np.linalg.norm(gain), 1)), intricate

    def _skill(self, reading: Reading) -> float:
        """Balanced accuracy on the calm rows, scaled so that a constant guess scores 0."""
        weight = np.bincount(self.pool.classes, self.calm)
        present = weight > 0.01 * weight.sum()
        hits = [np.bincount(self.pool.classes, self.calm * (m > 0)) for m in reading.margins.T]
        recall = max((right[present] / weight[present]).mean() for right in hits)
        guess = 1 / max(present.sum(), 2)
        return float((recall - guess) / (1 - guess))
