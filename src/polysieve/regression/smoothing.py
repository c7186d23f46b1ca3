"""A cheap approximate L1 fit, which tells the rows that matter from those whose sign is settled."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from polysieve.polynomials.line_search import step_length
from polysieve.regression.cholesky import Cholesky
from polysieve.regression.conditioning import Conditioned

_SHRINK = 0.3
# A zone that keeps more of its rows than these shares, when extrapolate, holds many zero residuals.
_LAGGING = 0.5
_STALLED = 0.7
_MAX_STEPS = 60
_HESSIAN_ROWS_PER_FEATURE = 12
# On a tall matrix, more rows cost little beside the passes over all of them.
_ROWS_PER_HESSIAN_ROW = 32


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """The Huber loss is quadratic where |residual| < width, and `dual` holds its slopes.

    The residuals are only as precise as the guide.
    """

    coef: np.ndarray
    residual: np.ndarray
    width: np.ndarray

    @property
    def dual(self) -> np.ndarray:
        return np.clip(self.residual / self.width, -1, 1)


def smooth_fits(
    matrix: Conditioned, y: np.ndarray, zone_size: int, rng: np.random.Generator
) -> Iterator[SmoothFit]:
    """Ever narrower Huber fits by Newton's method, down to about `zone_size` quadratic rows.

    A row's width grows with its norm, as the uncertainty of its residual does. A fit is also
    offered when narrowing stops shrinking the zone, which happens when many residuals are zero.
    """
    guide, norms, hessian = matrix.guide, matrix.norms, _ZoneGram(matrix, rng)
    coef = np.zeros(guide.size)
    residual = y.astype(norms.dtype) / norms
    size = np.abs(residual)
    width = exact_at = float(size.mean())
    wider_zone, stalls, damping, extrapolate = np.inf, 0, 0.1, False
    for steps_left in reversed(range(_MAX_STEPS)):
        if not extrapolate:
            zone = size < width
            zone_rows, factor = int(np.count_nonzero(zone)), hessian.factor(zone, damping)
        # While the zone keeps its rows, the optimum moves linearly with the width.
        pull = residual.clip(-width, width)
        gradient = guide.moments(np.where(zone, residual, pull) if extrapolate else pull)
        direction = factor.solve(gradient)
        change = guide.values(direction)
        scaled = change / norms
        length = step_length(partial(_derivative, residual, scaled, change, width))
        coef = coef + length * direction
        residual -= length * scaled
        size = np.abs(residual)
        if extrapolate and steps_left:
            extrapolate = False
            continue

        # The Newton decrement: how far the duals in the zone still were from their optimum.
        moved = np.sqrt(gradient @ direction / (hessian.mass + guide.size)) / width
        # A short step means that the Hessian left some direction too free.
        damping = min(max(damping / min(2 * length + 0.1, 2), 0.003), 1)
        narrow_enough = np.count_nonzero(size < 0.7 * width) <= zone_size
        if narrow_enough or stalls >= 2 or not steps_left:
            # The working set has to absorb whatever the whole zone still lacks.
            if moved * zone_rows > 0.2 * zone_size and steps_left:
                continue
            yield SmoothFit(coef, residual * norms, norms.astype(float) * width)
            if narrow_enough:
                return
            stalls = -3
        if moved < 0.3:
            stalls += zone_rows > _STALLED * wider_zone
            goal = float(np.partition(size, zone_size)[zone_size])
            extrapolate = zone_rows > _LAGGING * min(wider_zone, guide.rows)
            wider_zone, width = zone_rows, max(goal, _SHRINK * width)
            if width < 1e-3 * exact_at:
                residual = (y - matrix.rows.values(coef)).astype(norms.dtype) / norms
                exact_at = width


def _derivative(
    residual: np.ndarray, scaled: np.ndarray, change: np.ndarray, width: float, length: float
) -> float:
    moved = residual - length * scaled if length else residual
    return -float(moved.clip(-width, width) @ change)


class _ZoneGram:
    """The Huber loss's Hessian, from rows of the zone sampled by size.

    A row's draw is made once, so a zone that changes little needs only its changes added.
    """

    def __init__(self, matrix: Conditioned, rng: np.random.Generator) -> None:
        self.matrix, guide = matrix, matrix.guide
        self.ticket = rng.random(guide.rows, dtype=np.float32) / matrix.norms
        self.wanted = max(
            _HESSIAN_ROWS_PER_FEATURE * guide.size, guide.rows // _ROWS_PER_HESSIAN_ROW
        )
        self.rate = self.mass = 0.0
        self.drawn, self.gram = np.zeros(guide.rows, dtype=bool), np.zeros_like(matrix.gram)

    def factor(self, zone: np.ndarray, damping: float) -> Cholesky:
        """With a little of the whole Gram matrix added, for the directions that the zone lacks."""
        guide = self.matrix.guide
        self.mass = float(self.matrix.norms @ zone)
        rate = self.wanted / max(self.mass, 1)
        rate = rate if rate < 0.7 else np.inf
        drawn = zone & (self.ticket < self.rate)
        changed = np.count_nonzero(drawn != self.drawn)
        if self.rate >= 0.7 * rate and changed < np.count_nonzero(drawn):
            self.gram += self._of(drawn & ~self.drawn) - self._of(self.drawn & ~drawn)
        else:
            self.rate, drawn = rate, zone & (self.ticket < rate)
            self.gram = self._of(drawn)
        self.drawn = drawn
        share = damping * guide.size / min(self.rate, 1) / guide.rows
        return Cholesky(self.gram + share * self.matrix.gram)

    def _of(self, mask: np.ndarray) -> np.ndarray:
        index = mask.nonzero()[0]
        norms = self.matrix.norms[index]
        return self.matrix.guide.gram_of(index, 1 / (norms * np.minimum(self.rate * norms, 1)))
