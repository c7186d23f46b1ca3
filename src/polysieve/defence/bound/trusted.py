"""What trusted labels add to the error bound, given that they may not be a random sample."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtrc, betaincinv

from polysieve.defence.bound.sample import Sample
from polysieve.defence.pool import at_most

# Half of the bound's 5%, since it takes the least of a few figures.
_RISK = 0.025
_SURPRISE = 1e-3
_REACHES = (1.0, 0.8, 0.6, 0.4, 0.2)
_PROBES, _DRAWS = 1_000, 39
_UNUSUAL = 0.95


@dataclass(frozen=True)
class TrustedLabels:
    """Arrays hold an entry for each row of the sample. All but `hardness` are masks.

    Any `trusted` label can contradict a bound, but only the `vouching` ones can lower it.
    `hardness` is the chance of a mistake around the row, as the input's labels suggest it.
    """

    sample: Sample
    trusted: np.ndarray
    vouching: np.ndarray
    wrong: np.ndarray
    hardness: np.ndarray
    _rates: dict[bytes, float] = field(default_factory=dict)

    def error_at_most(self, region: np.ndarray) -> float:
        """A bound on the error among the reference's rows in a region; 1 if none has a label.

        The labels speak for the largest part of the region, around them, of which they pass for a
        random sample. The rest counts as error. For the whole reference it is all or nothing.
        """
        labelled, key = np.flatnonzero(region & self.vouching), region.tobytes()
        if len(labelled) and key not in self._rates:
            draws = len(np.unique(self.sample.clump[labelled]))
            right = (1 - self.wrong[labelled].mean()) * draws
            accuracy = betaincinv(right, draws - right + 1, _RISK) if right else 0.0
            counted = region & self._counted
            known = self.vouching[counted].mean() if counted.any() else 1.0
            others = np.flatnonzero(counted & ~self.vouching)
            # Rows chosen from one part of the reference say nothing of the model elsewhere.
            reaches = (1.0,) if region.all() else _REACHES
            reach = self._reach(labelled, others, reaches) if len(others) else 1.0
            self._rates[key] = float(1 - (known + (1 - known) * reach) * accuracy)
        return self._rates.get(key, 1.0)

    def contradict(self, bound: float) -> bool:
        """Whether they show more mistakes than the bound allows, even for rows as hard as these."""
        wrong = self.wrong[self.trusted]
        if not wrong.any():
            return False
        harder = self.hardness[self.trusted].mean() - self.hardness[self._counted].mean()
        # Hardness is an average over neighbours, which understates the hardest rows'.
        allowed = min(bound + 2 * max(harder, 0), 1)
        return bool(bdtrc(wrong.sum() - 1, len(wrong), allowed) < _SURPRISE)

    @property
    def _counted(self) -> np.ndarray:
        return ~self.sample.is_input & (self.sample.mass > 0)

    def _reach(self, labelled: np.ndarray, others: np.ndarray, reaches: tuple[float, ...]) -> float:
        """The share of `others` among which the labelled rows are neither huddled nor easy."""
        from scipy.spatial.distance import cdist

        rng = np.random.default_rng(0)
        labelled, others = at_most(labelled, _PROBES // 4, rng), at_most(others, _PROBES, rng)
        rows, count = np.append(labelled, others), len(labelled)
        distance, ease = cdist(self.sample.Z[rows], self.sample.Z[rows]), -self.hardness[rows]

        def statistics(chosen: np.ndarray, rest: np.ndarray) -> tuple[float, float]:
            return distance[chosen].min(axis=0)[rest].mean(), ease[chosen].mean()

        nearest_first = count + np.argsort(distance[:count, count:].min(axis=0))
        for reach in reaches:
            near = np.append(np.arange(count), nearest_first[: max(1, round(reach * len(others)))])
            orders = [near, *(rng.permutation(near) for _ in range(_DRAWS))]
            seen, *by_chance = (statistics(order[:count], order[count:]) for order in orders)
            if (seen <= np.quantile(by_chance, _UNUSUAL, axis=0)).all():
                return reach
        return 0.0
