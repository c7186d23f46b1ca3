"""The default defence on encoded rows: cut crowded regions, then give back their clean share."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, expit

from polysieve.filtering.clean_count import estimate_clean_rows
from polysieve.filtering.copies import LEAST_SURPRISE, Copies
from polysieve.filtering.crowding import Crowding, measure_crowding
from polysieve.filtering.cuts import Cut, find_cut
from polysieve.filtering.pool import Pool
from polysieve.filtering.restoration import believe
from polysieve.filtering.result import Kind

SELECTIVITY = 1.25
LEAST_ROWS = 50
_STANDARD_ERRORS = 3.5
# Reference rows' worth of margin: a tail that holds none of them is not thereby empty.
_UNSEEN_ROWS = 8
_CHANCE = 5e-4
# Crowding is a noisy estimate, so a label keeps this many times its due count.
_SLACK = 1.25
_FRINGE, _WIDEN = 1.1, 2
_CORE = 0.03
_DUE = 0.8
_SEED = 0.2
# Encoded units beyond the reference's range, which grow as the log of the raw distance.
_FAR, _VERY_FAR, _FAR_SHARE = 4.0, 6.5, 0.002

_log = logging.getLogger("polysieve.filtering")


@dataclass(frozen=True)
class Region:
    """The rows of the pool whose score exceeds the threshold; earlier regions score -inf."""

    kind: Kind
    scores: np.ndarray
    threshold: float

    @property
    def rows(self) -> np.ndarray:
        return self.scores > self.threshold


class Defence:
    """Runs on construction. `keep`, `belief` and `due_share` have one entry per input row."""

    def __init__(
        self,
        pool: Pool,
        unfamiliar: np.ndarray,
        least_clean: float,
        selectivity: float,
        rng: np.random.Generator,
    ) -> None:
        self.pool, self.selectivity, self.rng = pool, selectivity, rng
        self.least_clean = least_clean
        self.m = float(pool.inputs)
        self.regions: list[Region] = []
        self.separable = True
        self.free = np.ones(len(pool.Z), dtype=bool)
        self.copies = Copies(pool)
        self.crowding = Crowding.neutral(len(pool.Z), np.log(pool.inputs / pool.references))

        self._cut_extremes()
        self._cut_unfamiliar(unfamiliar)
        self._cut_copies()
        self._cut_crowded()
        self._give_back()
        if self.keep.sum() < min(LEAST_ROWS, pool.inputs / 2):
            self.regions, self.keep[:], self.separable = [], True, False
            self.m = float(pool.inputs)

    @property
    def clean_per_reference(self) -> float:
        return self.m / self.pool.references

    def _cut_extremes(self) -> None:
        """Single rows can wreck a fit, yet are too few for any test of counts."""
        Z, reference = self.pool.Z, self.pool.Z[self.pool.inputs :]
        beyond = np.maximum(Z - reference.max(axis=0), reference.min(axis=0) - Z).max(axis=1)
        for threshold, most in ((_FAR, _FAR_SHARE), (_VERY_FAR, 0.25)):
            if 0 < np.count_nonzero(beyond > threshold) <= most * self.pool.inputs:
                self._add(Region("extreme", beyond.astype(float), threshold))
                return

    def _cut_unfamiliar(self, unfamiliar: np.ndarray) -> None:
        """One fixed set of rows takes an exact test, which finds a trigger in a dozen of them."""
        pool, marked = self.pool, self.free & unfamiliar
        inputs, references = (
            len(np.unique(pool.cell[marked & table])) for table in (pool.is_input, ~pool.is_input)
        )
        share = 1 / (1 + self.selectivity * self.clean_per_reference)
        tails = [np.count_nonzero(marked & table) for table in (pool.is_input, ~pool.is_input)]
        passes = tails[0] / self.m >= self.selectivity * tails[1] / pool.references
        if passes and inputs and bdtr(references, inputs + references, share) < _CHANCE:
            self._add(Region("unfamiliar", self._of_free(unfamiliar * 1.0), 0.5))

    def _cut_copies(self) -> None:
        """Each flood that is found lowers the count of clean rows, which may show up more."""
        region, inputs = None, self.pool.is_input
        for _ in range(4):
            scores = self.copies.flood_scores(self.selectivity * self.clean_per_reference)
            cut = self._find_cut(scores, "largest_excess")
            if cut is None:
                break
            region = Region("copies", self._of_free(scores), max(cut.threshold, LEAST_SURPRISE / 2))
            rows = region.rows & inputs
            due = self.copies.due(self.clean_per_reference)[rows] / self.copies.inputs[rows]
            self._lower_m(self.pool.inputs - rows.sum() + np.minimum(due, 1).sum())
        if region:
            self._add(region)

    def _cut_crowded(self) -> None:
        pool, rows = self.pool.take(self.free), np.flatnonzero(self.free)
        if min(pool.inputs, pool.references) < LEAST_ROWS // 2:
            return
        _log.info("Comparing %s rows with the reference", f"{pool.inputs:,}")
        crowding, clumping = measure_crowding(pool, self.rng)
        self.crowding.put(rows, crowding)
        scores = crowding.regional
        count = estimate_clean_rows(scores[pool.is_input], scores[~pool.is_input], clumping)
        if count is None:
            self.separable = False
            return
        before, scale = self.m, self.pool.references / pool.references
        self._lower_m(count.most * scale)
        if self._find_cut(self.crowding.score, "largest_excess", clumping) is None:
            self.m = before
            return
        # The evidence is in. Widen the cut over the poison's thin fringe, as far as it passes.
        self._lower_m(count.likely * scale)
        widest = self._find_cut(self.crowding.score, "smallest", clumping)
        scores = self._of_free(self.crowding.score)
        if widest:
            threshold = self._fringe(scores, widest)
            self._add(Region("density", scores, threshold))

    def _fringe(self, scores: np.ndarray, widest: Cut) -> float:
        """A threshold that takes in twice as much of the reference as the visible excess does.

        Poison thins out gradually, and its fringe is too faint to show in counts.
        """
        inputs = self.pool.inputs
        scores = np.where(self.free, scores, scores[self.free].min())
        scores, reference = scores[:inputs], np.sort(scores[inputs:])
        visible = find_cut(
            scores, reference, self.m, _FRINGE, 0, "largest_excess", standard_errors=2
        )
        tail = _WIDEN * visible.reference_tail if visible else len(reference)
        if tail >= widest.reference_tail:
            return widest.threshold
        threshold = float(reference[-1 - tail])
        passes = (scores > threshold).sum() >= self.selectivity * self.clean_per_reference * tail
        return threshold if passes else widest.threshold

    def _give_back(self) -> None:
        inputs, crowding = self.pool.inputs, self.crowding
        inside = {region.kind: region.rows for region in self.regions}
        nowhere = np.zeros(len(self.free), dtype=bool)
        copied, crowded = inside.get("copies", nowhere), inside.get("density", nowhere)
        crowding.put(copied, Crowding.of_cells(self.copies, self.clean_per_reference).take(copied))
        crowding.score -= np.log(self.clean_per_reference)
        crowding.regional -= np.log(self.clean_per_reference)

        labelled = self.pool.reference_class > 1
        common = crowding.majority > 0
        allowance = np.where(copied | (not labelled), 1, np.where(common, _SLACK, 2 * _SLACK))
        level = crowding.regional if labelled else crowding.level
        due = allowance * np.exp(-level) / np.maximum(crowding.label_share, 1e-3)
        reference_level = level[~self.pool.is_input]
        due[crowded & (level > reference_level.max())] = 0
        due[~(self.free | copied | crowded)] = 0
        self.due_share = np.minimum(due, 1)[:inputs]
        turn = (self.copies.rank + 0.5) / self.copies.same_class
        turn = np.where(copied, turn, self.rng.random(len(turn)))[:inputs]
        self.keep = self.free[:inputs] | (turn < self.due_share)

        self.belief = np.ones(inputs)
        if labelled and (self.keep & ~self.free[:inputs]).any():
            _log.info("Weighing the labels inside the cuts")
            rows = np.flatnonzero(self.keep)
            calm = np.quantile(crowding.level[:inputs], _SEED * self.m / inputs)
            odds = believe(self.pool.take(rows), crowding.take(rows), calm, self.rng)
            self.belief[rows] = expit(odds)
            self.keep &= self.free[:inputs] | (self.belief > 0.5)
        # Where the reference is all but absent, nothing is gained by giving back part of a flood.
        core = crowded & (level > np.quantile(reference_level, 1 - _CORE)) & common & (due < _DUE)
        self.keep &= ~core[:inputs]

    def _find_cut(self, scores: np.ndarray, rule: str, clumping: float = 1) -> Cut | None:
        """Line 8's test on the rows that no cut has taken, with room for sampling noise."""
        scores = np.where(self.free, scores, scores.min())
        return find_cut(
            scores[: self.pool.inputs],
            scores[self.pool.inputs :],
            m=self.m,
            R=self.selectivity,
            margin=_UNSEEN_ROWS * clumping / self.pool.references,
            rule=rule,
            standard_errors=_STANDARD_ERRORS * np.sqrt(clumping),
        )

    def _of_free(self, scores: np.ndarray) -> np.ndarray:
        return np.where(self.free, scores, -np.inf)

    def _lower_m(self, estimate: float) -> None:
        """Earlier cuts stay valid, since a smaller m only raises their input tails."""
        self.m = min(self.m, max(estimate, self.least_clean, 1))

    def _add(self, region: Region) -> None:
        self.regions.append(region)
        self.free &= ~region.rows
