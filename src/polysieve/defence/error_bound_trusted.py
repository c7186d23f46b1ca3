"""What trusted labels add to the error bound, given that they may not be a random sample."""

import numpy as np
from scipy.special import bdtrc, betaincinv

from polysieve.defence.error_bound_sample import Sample
from polysieve.defence.pool import at_most

# Half of the bound's 5%, since it takes the least of a few figures.
_RISK = 0.025
_SURPRISE = 1e-3
_REACHES = (1.0, 0.8, 0.6, 0.4, 0.2)
_PROBES, _DRAWS = 1_000, 19


def error_rate_at_most(
    sample: Sample, region: np.ndarray, trusted: np.ndarray, wrong: np.ndarray
) -> float:
    """A bound on the error among the reference's rows in a region, or 1. All three are masks.

    The labels speak for the largest part of the region, around them, in which they are spread as
    a random sample would be. The rest counts as error.
    """
    labelled = np.flatnonzero(region & trusted)
    if not len(labelled):
        return 1.0
    draws = len(np.unique(sample.clump[labelled]))
    mistakes = wrong[labelled].mean() * draws
    rate = betaincinv(mistakes + 1, draws - mistakes, 1 - _RISK) if mistakes < draws else 1.0
    counted = region & ~sample.is_input & (sample.mass > 0)
    known = trusted[counted].mean() if counted.any() else 1.0
    reach = _reach(sample.Z, np.flatnonzero(counted), labelled) if known < 1 else 1.0
    return float(1 - (known + (1 - known) * reach) * (1 - rate))


def _reach(Z: np.ndarray, rows: np.ndarray, labelled: np.ndarray) -> float:
    """The share of the unlabelled rows that are no farther from a label than chance would have."""
    from scipy.spatial.distance import cdist

    rng = np.random.default_rng(0)
    probes = at_most(np.setdiff1d(rows, labelled), _PROBES, rng)
    labelled = at_most(labelled, _PROBES // 4, rng)
    points = Z[np.append(labelled, probes)]
    distance, count = cdist(points, points), len(labelled)
    nearest_first = count + np.argsort(distance[count:, :count].min(axis=1))
    for reach in _REACHES:
        near = np.append(np.arange(count), nearest_first[: max(1, round(reach * len(probes)))])
        orders = [near, *(rng.permutation(near) for _ in range(_DRAWS))]
        gaps = [distance[np.ix_(o[count:], o[:count])].min(axis=1).mean() for o in orders]
        if gaps[0] <= np.quantile(gaps[1:], 0.9):
            return reach
    return 0.0


def contradicts(wrong: np.ndarray, expected: np.ndarray, bound: float) -> bool:
    """Whether the trusted labels show more mistakes than the input and the bound allow.

    `expected` is the most that the input allows at each of these rows, which may be hard ones.
    """
    if not wrong.any():
        return False
    return bool(bdtrc(wrong.sum() - 1, len(wrong), max(expected.mean(), bound)) < _SURPRISE)
