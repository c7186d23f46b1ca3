"""A cheap approximate L1 fit, which tells the rows that matter from those whose sign is settled."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from polysieve.polynomials.line_search import step_length
from polysieve.regression.cholesky import Cholesky
from polysieve.regression.conditioning import Conditioned

_SHRINK = 0.4
_MAX_STEPS = 60
_HESSIAN_ROWS_PER_FEATURE = 6


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """The Huber loss is quadratic where |residual| < width, and `dual` holds its slopes."""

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
    guide, norms = matrix.guide, matrix.norms
    coef = np.zeros(guide.size)
    residual = y.astype(norms.dtype) / norms
    width = exact_at = float(np.abs(residual).mean())
    wider_zone, stalls, damping = np.inf, 0, 0.1
    for steps_left in reversed(range(_MAX_STEPS)):
        zone = np.flatnonzero(np.abs(residual) < width)
        gradient = guide.moments(np.clip(residual / width, -1, 1))
        direction = width * Cholesky(_hessian(matrix, zone, damping, rng)).solve(gradient)
        change = guide.values(direction)
        scaled = change / norms
        length = step_length(partial(_derivative, residual, scaled, change, width))
        coef = coef + length * direction
        residual -= length * scaled

        # The Newton decrement: how far the duals in the zone still were from their optimum.
        moved = np.sqrt(gradient @ direction / width / (norms[zone].sum() + guide.size))
        # A short step means that the Hessian left some direction too free.
        damping = min(max(damping / min(2 * length + 0.1, 2), 0.003), 1)
        goal = float(np.partition(np.abs(residual), zone_size)[zone_size])
        narrow_enough = goal > 0.7 * width
        if narrow_enough or stalls >= 2 or not steps_left:
            # The working set has to absorb whatever the whole zone still lacks.
            if moved * len(zone) > 0.2 * zone_size and steps_left:
                continue
            yield SmoothFit(coef, y - matrix.rows.values(coef), norms.astype(float) * width)
            if narrow_enough:
                return
            stalls = -3
        if moved < 0.3:
            stalls += len(zone) > 0.97 * wider_zone
            wider_zone, width = len(zone), max(goal, _SHRINK * width)
            if width < 1e-3 * exact_at:
                residual = (y - matrix.rows.values(coef)).astype(norms.dtype) / norms
                exact_at = width


def _derivative(
    residual: np.ndarray, scaled: np.ndarray, change: np.ndarray, width: float, length: float
) -> float:
    return -float(np.clip(residual - length * scaled, -width, width) @ change)


def _hessian(
    matrix: Conditioned, zone: np.ndarray, damping: float, rng: np.random.Generator
) -> np.ndarray:
    """The zone's Gram matrix from rows sampled by size, plus a little of the whole one."""
    guide, norms = matrix.guide, matrix.norms[zone]
    rate = _HESSIAN_ROWS_PER_FEATURE * guide.size / max(float(norms.sum()), 1)
    chance = np.minimum(rate * norms, 1)
    drawn = rng.random(len(zone), dtype=np.float32) < chance
    block = guide.take(zone[drawn]) / np.sqrt(norms[drawn] * chance[drawn])[:, None]
    return block.T @ block + matrix.gram * (damping * guide.size / min(rate, 1) / guide.rows)
