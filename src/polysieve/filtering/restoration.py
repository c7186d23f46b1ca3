"""Decide whether the common label of a crowded region is true or false.

Counts cannot say: a flood may carry false labels, or true ones that hide a few lies (the decoy).
So the label model is settled from both assumptions, and from neither. The better concept predicts
the labels of the calm rows, which lie outside the floods.
"""

import numpy as np
from scipy.special import expit

from polysieve.filtering.crowding import Crowding
from polysieve.filtering.label_model import Reading, read_labels
from polysieve.filtering.pool import Pool, at_most

_FITTED_ROWS = 8_000
_TURNS = 3
# Trust falls as this power of the crowding.
_CALM = 6
_DEEP = np.log(2.5)
_LEAST_FLOOD = 30
_ONE_SIDED = 0.9
# Overruling a region's majority is the costlier mistake, so it takes more standard errors.
_FALSE_AT, _TRUE_AT = 1.8, -1.5
_UNINFORMED = 0.2
_NEAR = 0.12
_HEDGE = 0.4
_WIDE = 0.12
_LEAN = 0
_HEDGE_UNTIL = 3
DEBUG = {}


def believe(
    pool: Pool, crowding: Crowding, calm_level: float, rng: np.random.Generator
) -> np.ndarray:
    """The log odds that each input row's label is true.

    The crowding's scores are relative to the clean density, and those up to `calm_level` are calm.
    """
    sample = at_most(np.arange(len(pool.Z)), _FITTED_ROWS, rng)
    search = _Search(pool.take(sample), crowding.take(sample), calm_level, rng)
    belief = np.zeros(len(pool.Z))
    for share, reading in search.best():
        trusted = sample[search.chance < reading.trust]
        final = read_labels(pool, crowding, trusted, reading.false_floods, rng, sample)
        belief += share * final.belief
    return belief


class _Search:
    def __init__(
        self, pool: Pool, crowding: Crowding, calm_level: float, rng: np.random.Generator
    ) -> None:
        self.pool, self.crowding, self.calm_level, self.rng = pool, crowding, calm_level, rng
        self.chance = rng.random(len(pool.Z))
        self.calm = np.exp(-_CALM * np.maximum(crowding.level - calm_level, 0))
        deep, common = expit(4 * (crowding.level - _DEEP)), expit(4 * crowding.majority)
        self.flood, self.outnumbered = deep * common, deep * (1 - common)

    def best(self) -> list[tuple[float, Reading]]:
        if self.calm_level > np.log(2):
            # Even the calmest rows have copies. Trust the rows that no copy agrees with.
            return [(1, self._settle(self.crowding.same_class_twin < 1, True)[-1])]
        first, *_, neutral = self._settle(self.calm, False)
        if np.count_nonzero(self.flood > 0.5) < _LEAST_FLOOD:
            return [(1, neutral)]
        false = self._settle(np.maximum(self.calm, self.outnumbered), True)[-1]
        true = self._settle(np.maximum(self.calm, self.flood), False)[-1]
        # 0 where the neutral reading believes as few flood rows as `false`, 1 as many as `true`.
        low, stance, high = (self.flood @ (each.belief > 0) for each in (false, neutral, true))
        stance = (stance - low) / max(high - low, 1)

        by_label = np.bincount(self.pool.classes, self.flood * (self.flood > 0.5))
        one_sided = by_label.max() > _ONE_SIDED * by_label.sum()
        evidence = self._evidence(false, true)
        DEBUG.update(
            z=evidence,
            w=self.flood.mean(),
            side=by_label.max() / by_label.sum(),
            st=stance,
            skill=self._skill(first),
        )
        # Calm rows can bridge a small flood, or one of several labels. Across a wide flood of one
        # label they may err either way, and a wrong overruling would cost the whole region.
        hedged = one_sided and self.flood.mean() > _WIDE
        if hedged and _TRUE_AT < evidence < _HEDGE_UNTIL:
            share = float(np.interp(evidence, [1, _HEDGE_UNTIL], [_HEDGE, 0.7]))
            return [(1 - share, true), (share, false)]
        if evidence > _FALSE_AT or (not one_sided and self._skill(first) < _UNINFORMED):
            return [(1, neutral if stance < _NEAR else false)]
        if evidence > _LEAN and stance < 0.5:
            return [(1, neutral if stance < _NEAR else false)]
        return [(1, true if evidence <= _TRUE_AT and stance < 1 - _NEAR else neutral)]

    def _settle(self, trust: np.ndarray, false_floods: bool) -> list[Reading]:
        turns = []
        for _ in range(_TURNS):
            trusted = np.flatnonzero(self.chance < trust)
            turns.append(read_labels(self.pool, self.crowding, trusted, false_floods, self.rng))
            trust = turns[-1].trust
        return turns

    def _evidence(self, false: Reading, true: Reading) -> float:
        """By how many standard errors the first concept predicts more calm labels.

        The polynomial judges, since it cannot bend around a flood, unless trees are far better.
        """
        right = np.array([false.margins > 0, true.margins > 0], dtype=float)
        by_trees, by_polynomial = (self.calm @ right / self.calm.sum()).max(axis=0)
        gain = self.calm * (right[0] - right[1])[:, 0 if by_trees > by_polynomial + 0.08 else 1]
        return float(gain.sum() / max(np.linalg.norm(gain), 1))

    def _skill(self, reading: Reading) -> float:
        """Balanced accuracy on the calm rows, scaled so that a constant guess scores 0."""
        weight = np.bincount(self.pool.classes, self.calm)
        present = weight > 0.01 * weight.sum()
        recall = [
            (
                np.bincount(self.pool.classes, self.calm * (margin > 0))[present] / weight[present]
            ).mean()
            for margin in reading.margins.T
        ]
        guess = 1 / max(present.sum(), 2)
        return float((max(recall) - guess) / (1 - guess))
