"""Find the regions in which the input outweighs the reference. Each passes line 8's test."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from polysieve.defence.clean_count import estimate_clean_rows
from polysieve.defence.copies import Copies
from polysieve.defence.crowding import Crowding, measure_crowding
from polysieve.defence.pool import Pool
from polysieve.defence.result import Kind
from polysieve.filtering.cuts import Cut, find_cut
from polysieve.polynomials.rows import row_slices

_LEAST_COMPARED = 25
_STANDARD_ERRORS = 3.5
# Reference rows' worth of margin: a tail that holds none of them is not thereby empty.
_UNSEEN_ROWS = 8
_CHANCE = 5e-4
_PLAIN_EXCESS, _FAINT_EXCESS = 2.0, 1.1
# Encoded units beyond the reference's range, which grow as the log of the raw distance, and the
# share of the input that may be cut for lying so far out.
_EXTREMES = ((4.0, 0.002), (7.0, 0.25))
# The range of a column that seldom varies is poorly known, so its values must lie farther out.
_SELDOM, _HANDICAP = 30, 0.9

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


class Survey:
    """The regions found so far, the rows outside them (`free`), and the clean rows' number, m.

    m only falls. That raises the input tails of earlier cuts, so they stay valid.
    """

    def __init__(self, pool: Pool, least_clean: float, selectivity: float) -> None:
        self.pool, self.least_clean, self.selectivity = pool, least_clean, selectivity
        self.m = float(pool.inputs)
        self.regions: list[Region] = []
        self.free = np.ones(len(pool.Z), dtype=bool)
        self.separable = True
        self.copies = Copies(pool)
        self.crowding = Crowding.neutral(len(pool.Z), np.log(self.clean_per_reference))

    @property
    def clean_per_reference(self) -> float:
        return self.m / self.pool.references

    def inside(self, kind: Kind) -> np.ndarray:
        found = (region.rows for region in self.regions if region.kind == kind)
        return next(found, np.zeros(len(self.free), dtype=bool))

    def cut_extremes(self) -> None:
        """Single rows can wreck a fit, yet are too few for any test of counts."""
        Z, reference = self.pool.Z, self.pool.Z[self.pool.inputs :]
        head = reference[:10_000]
        handicap = _HANDICAP * ((head != np.median(head, axis=0)).sum(axis=0) < _SELDOM)
        low, high = reference.min(axis=0) - handicap, reference.max(axis=0) + handicap
        parts = row_slices(*Z.shape)
        beyond = np.concatenate([np.maximum(Z[p] - high, low - Z[p]).max(axis=1) for p in parts])
        for threshold, share in _EXTREMES:
            if 0 < np.count_nonzero(beyond > threshold) <= share * self.pool.inputs:
                self._add("extreme", beyond, threshold)
                return

    def cut_unfamiliar(self, unfamiliar: np.ndarray) -> None:
        """One fixed set of rows takes an exact test, which finds a trigger in about 15 of them."""
        marked, is_input = self.free & unfamiliar, self.pool.is_input
        inputs, references = (
            len(np.unique(self.pool.cell[marked & table])) for table in (is_input, ~is_input)
        )
        share = 1 / (1 + self.selectivity * self.clean_per_reference)
        significant = inputs and bdtr(references, inputs + references, share) < _CHANCE
        if (significant or marked[is_input].mean() > 0.5) and self._passes(marked):
            self._add("unfamiliar", unfamiliar, 0.5)

    def cut_copies(self) -> None:
        """Each flood that is found lowers m, which may show up more of them."""
        found, is_input = None, self.pool.is_input
        for _ in range(4):
            scores = self.copies.flood_scores(self.selectivity * self.clean_per_reference)
            cut = self._find_cut(scores, self.free & (scores > 0), "largest_excess")
            if cut is None:
                break
            found = scores, max(cut.threshold, 0)
            rows = self.free & is_input & (scores > found[1])
            due = self.copies.due(self.clean_per_reference)[rows] / self.copies.inputs[rows]
            self._lower_m(np.count_nonzero(self.free & is_input) - np.maximum(1 - due, 0).sum())
        if found:
            self._add("copies", *found)

    def cut_crowded(self, rng: np.random.Generator) -> None:
        pool = self.pool.take(self.free)
        if min(pool.inputs, pool.references) < _LEAST_COMPARED:
            return
        _log.info("Comparing %s rows with the reference", f"{pool.inputs:,}")
        crowding, clumping = measure_crowding(pool, rng)
        self.crowding.put(self.free, crowding)
        regional, scores = crowding.regional, self.crowding.score
        count = estimate_clean_rows(regional[pool.is_input], regional[~pool.is_input], clumping)
        if count is None:
            self.separable = False
            return
        before, scale = self.m, self.pool.references / pool.references
        self._lower_m(count.most * scale)
        evident = self._find_cut(scores, self.free, "largest_excess", clumping)
        if evident is None:
            self.m = before
            return
        self._lower_m(count.likely * scale)
        widest = self._find_cut(scores, self.free, "smallest", clumping) or evident
        threshold = min(max(widest.threshold, self._fringe(scores)), evident.threshold)
        self._add("density", scores, threshold)

    def _fringe(self, scores: np.ndarray) -> float:
        """A threshold that takes in twice as much of the reference as the visible excess does.

        Poison thins out gradually, and its fringe is too faint to show in counts. A faint excess
        must be significant without the plain one, or a tight cluster would drag clean rows in.
        """
        is_input = self.pool.is_input
        own, reference = scores[self.free & is_input], np.sort(scores[self.free & ~is_input])
        tail = 0
        for R in (_PLAIN_EXCESS, _FAINT_EXCESS):
            rest = reference[: len(reference) - tail]
            m = self.clean_per_reference * len(rest)
            cut = find_cut(own, rest, m, R, 0, "largest_excess", standard_errors=2.5)
            if cut is not None:
                own, tail = own[own <= cut.threshold], tail + cut.reference_tail
            if 2 * tail >= len(reference):
                return -np.inf
        threshold = float(reference[-1 - 2 * tail])
        return threshold if self._passes(self.free & (scores > threshold)) else -np.inf

    def _find_cut(
        self, scores: np.ndarray, eligible: np.ndarray, rule: str, clumping: float = 1
    ) -> Cut | None:
        """Line 8's test on the eligible rows, with room for sampling noise."""
        is_input = self.pool.is_input
        return find_cut(
            scores[eligible & is_input],
            np.where(eligible, scores, scores.min())[~is_input],
            m=self.m,
            R=self.selectivity,
            margin=_UNSEEN_ROWS * clumping / self.pool.references,
            rule=rule,
            standard_errors=_STANDARD_ERRORS * np.sqrt(clumping),
        )

    def _passes(self, rows: np.ndarray) -> bool:
        inputs = np.count_nonzero(rows & self.pool.is_input)
        due = self.clean_per_reference * (np.count_nonzero(rows) - inputs)
        return bool(inputs > self.selectivity * due)

    def _lower_m(self, estimate: float) -> None:
        self.m = float(min(self.m, max(estimate, self.least_clean, 1)))

    def _add(self, kind: Kind, scores: np.ndarray, threshold: float) -> None:
        self.regions.append(Region(kind, np.where(self.free, scores, -np.inf), threshold))
        self.free &= ~self.regions[-1].rows
