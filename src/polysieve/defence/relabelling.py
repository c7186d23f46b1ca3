"""False labels that crowd nothing, such as a region flipped in place. Trusted labels expose them.

The concept and the pattern of the mistakes are fitted in turn, starting from the trusted rows. The
pattern is a few regions, each with its own table of confusions between classes. A region counts
only if the input's labels contradict the concept there more often than trusted labels do.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeRegressor

from polysieve.defence.chance import STANDARD_ERRORS
from polysieve.defence.concepts import Chances, Concept
from polysieve.defence.models import Space
from polysieve.defence.pool import Pool

# Fewer trusted labels teach no concept.
LEAST_TRUSTED = 50
_TURNS = 3
# Few and large, so that the regions cannot trace the concept's own mistakes.
_REGIONS, _LEAST_REGION = 5, 0.03


class Mended(NamedTuple):
    labels: np.ndarray  # the likeliest true label of each row
    input_rate: float  # how often labels contradict the concept in the regions, in the input
    trusted_rate: float


def mend_labels(
    pool: Pool, labels: np.ndarray, rows: Pool, rng: np.random.Generator
) -> Mended | None:
    """`pool` holds input rows and trusted ones, with their `labels`. The answer is about `rows`."""
    trusted = ~pool.is_input
    space = Space(pool, labels, pool.draws, rng)
    covered = _coverage(space)
    judged = trusted | covered(pool.Z)
    taught, weight, found = labels, pool.draws * trusted, False
    for turn in range(_TURNS):
        pattern = _Pattern(pool, labels, Concept(space, taught, weight), pool.draws * judged)
        found |= bool(pattern.found)
        if not found and turn > 0:
            return None
        posterior = pattern.posterior(pool, labels)
        taught = np.where(judged & ~trusted, posterior.argmax(axis=1), labels)
        weight = pool.draws * np.where(judged & ~trusted, posterior.max(axis=1) ** 2, 1)
    # The mended labels must teach the trusted ones better than the given labels do.
    before, after = (
        np.log(Concept(space, each, pool.draws).known.likelihood(labels)[trusted])
        for each in (labels, taught)
    )
    if (after - before).sum() <= STANDARD_ERRORS / 2 * np.linalg.norm(after - before):
        return None
    mended = pattern.posterior(rows, rows.classes).argmax(axis=1)
    changed = np.flatnonzero(mended != rows.classes)
    unsure = changed[~covered(rows.Z[changed])] if len(changed) else changed
    mended[unsure] = rows.classes[unsure]
    return Mended(mended, *pattern.rates)


def _coverage(space: Space) -> Callable[[np.ndarray], np.ndarray]:
    """Which rows lie as near to a trusted row as trusted rows do to each other.

    Labels that were asked for come from one region, and say nothing about the rest.
    """
    places = np.unique(space.place(space.pool.Z[~space.pool.is_input]), axis=0)
    if len(places) < 2:
        return lambda Z: (space.place(Z) == places).all(axis=1)
    search = NearestNeighbors(n_neighbors=1).fit(places[:: 1 + len(places) // 500])
    reach = np.quantile(search.kneighbors()[0], 0.99)
    return lambda Z: search.kneighbors(space.place(Z))[0][:, 0] <= reach


class _Pattern:
    """Where, and into what, true labels were changed."""

    def __init__(self, pool: Pool, labels: np.ndarray, concept: Concept, draws: np.ndarray) -> None:
        self._concept, own, width = concept, pool.is_input, pool.reference_class
        logs = self._logs(pool)
        self._calibration = _calibrate(logs[~own], labels[~own])
        chances = self._chances(pool)
        best, wrong = chances.argmax(axis=1), chances.argmax(axis=1) != labels
        # A contradiction says little where the concept is unsure.
        margin = np.diff(np.sort(chances, axis=1)[:, -2:], axis=1)[:, 0]
        weight = (draws * margin + 1e-6)[own]
        self._slope = np.zeros(2 * pool.Z.shape[1])
        if 0 < wrong[own].mean() < 1:
            smooth = LogisticRegression(C=0.1, max_iter=200)
            self._slope = smooth.fit(_powers(pool.Z[own]), wrong[own], weight).coef_[0]
        self._tree = DecisionTreeRegressor(
            max_leaf_nodes=_REGIONS, min_samples_leaf=_LEAST_REGION, random_state=0
        ).fit(self._columns(pool)[own], wrong[own], weight)
        region, nodes = self._tree.apply(self._columns(pool)), self._tree.tree_.node_count

        # A class is mostly mistaken for one other, and chance seldom picks just that one.
        mistakes = np.bincount((best * width + labels)[own], weight * wrong[own], width**2)
        confused = wrong & (labels == mistakes.reshape(width, width).argmax(axis=1)[best])

        def excess(part: np.ndarray, count: int, marked: np.ndarray) -> np.ndarray:
            return _excess(part, count, marked, draws * margin, own)

        by_region = excess(region, nodes, wrong)
        overall = by_region, excess(best, width, confused), excess(0 * best, 1, wrong)
        self.found = np.concatenate(overall).max() > STANDARD_ERRORS
        # Once the labels are shown to be false somewhere, weaker signs elsewhere count too.
        clear = by_region > STANDARD_ERRORS / 2
        rest = excess(np.where(clear[region], width, best), width + 1, confused)[:width]
        everywhere = excess(clear[region] + 0, 2, wrong)[0] > STANDARD_ERRORS * 2 / 3
        changed = clear[:, None] | everywhere | (rest > STANDARD_ERRORS * 2 / 3)
        self._confusions = np.tile(np.eye(width), (nodes, 1, 1))
        for node, classes in enumerate(changed):
            if (inside := own & (region == node)).any():
                table = _confusions(chances[inside], labels[inside])
                self._confusions[node, classes] = table[classes]
        active = changed[region, best]
        self.rates = [
            float(wrong[active & table].sum() / max((active & table).sum(), 1))
            for table in (own, ~own)
        ]

    def posterior(self, pool: Pool, labels: np.ndarray) -> np.ndarray:
        """The chance of each true class, given the row and its label."""
        region = self._tree.apply(self._columns(pool))
        joint = self._chances(pool) * self._confusions[region, :, labels] + 1e-30
        return joint / joint.sum(axis=1, keepdims=True)

    def _logs(self, pool: Pool) -> np.ndarray:
        forecast = self._concept.forecast(pool)
        assert isinstance(forecast, Chances)
        return np.log(forecast.shares + 0.01)

    def _chances(self, pool: Pool) -> np.ndarray:
        return softmax(self._calibration[0] * self._logs(pool) + self._calibration[1:], axis=1)

    def _columns(self, pool: Pool) -> np.ndarray:
        """The columns, and one more along which a slanted or round region has a straight edge."""
        return np.column_stack([pool.Z, _powers(pool.Z) @ self._slope])


def _powers(Z: np.ndarray) -> np.ndarray:
    z = Z.clip(-4, 4)
    return np.hstack([z, z * z / 4])


def _calibrate(logs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A factor, then a shift for each class, that make the chances true of the trusted rows."""
    start = np.eye(logs.shape[1] + 1)[0]
    hits = np.eye(logs.shape[1])[labels]

    def loss(coef: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_softmax(coef[0] * logs + coef[1:], axis=1)
        miss, shift = np.exp(fitted) - hits, coef - start
        slope = np.append((miss * logs).sum(), miss.sum(axis=0))
        return shift @ shift - (fitted * hits).sum(), slope + 2 * shift

    return minimize(loss, start, jac=True, method="L-BFGS-B").x


def _excess(
    part: np.ndarray, count: int, wrong: np.ndarray, weight: np.ndarray, own: np.ndarray
) -> np.ndarray:
    """In each part, by how many standard errors the input's labels are wrong more often."""
    totals, misses, squares = (
        np.array([np.bincount(part, values * table, count) + 1e-9 for table in (own, ~own)])
        for values in (weight, weight * wrong, weight**2)
    )
    share = (misses.sum(axis=0) + 1) / (totals.sum(axis=0) + 2)
    error = np.sqrt(share * (1 - share) * (squares / totals**2).sum(axis=0))
    # Half a trusted label's worth of doubt, as a handful of them proves little.
    return (misses[0] / totals[0] - (misses[1] + 0.5) / totals[1]) / error


def _confusions(chances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each true class, the chance of each label: the likeliest table, by EM."""
    unchanged = np.eye(chances.shape[1])
    table, given = (unchanged + 1) / (len(unchanged) + 1), unchanged[labels]
    for _ in range(30):
        joint = chances * table[:, labels].T
        table = (joint / joint.sum(axis=1, keepdims=True)).T @ given + unchanged + 1e-3
        table /= table.sum(axis=1, keepdims=True)
    return table
