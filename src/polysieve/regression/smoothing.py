"""A cheap approximate L1 fit, which tells the rows that matter from those whose sign is settled.

The loss is Huber's: quadratic in the *zone*, where |residual| < width · norm, and linear outside.
A row's share of the width grows with its norm, as the uncertainty of its residual does.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from polysieve.polynomials.line_search import step_length
from polysieve.regression.conditioning import Conditioned
from polysieve.regression.hessian import USUAL_STEPS, SampledHessian

_SHRINK = 0.3
# A zone that keeps more than these shares of its rows, when narrowed, holds many zero residuals.
_LAGGING = 0.6
_STALLED = 0.7
_MAX_STEPS = 60
# Errors of the zone's duals, below which it may be narrowed, a small one is done, and a large one.
_ROUGH = 0.6
_SETTLED = 0.3
_FINE = 0.015
# With more entries, a step on all rows costs more than a whole fit on the sampled ones.
_TALL = 2**21


class SmoothFit:
    """`residual` is divided by `norms`, and only as precise as the guide. `size` is its size."""

    residual: np.ndarray
    size: np.ndarray

    def __init__(
        self, matrix: Conditioned, y: np.ndarray, coef: np.ndarray, residual: np.ndarray
    ) -> None:
        self.matrix, self.y, self.coef, self.norms = matrix, y, coef, matrix.norms
        self._hessian, self._damping = SampledHessian(matrix), 0.1
        self._set_residual(residual)
        self.width = self._exact_at = 0.5 * float(self.size.sum()) / len(y)
        self._dual = np.zeros_like(self.residual)
        # Rows of unequal leverage pin the fit down less evenly, so more of them stay in doubt.
        spread = 1 + 0.7 * min(max(float(self.norms @ self.norms) / len(y) - 1, 0) ** 0.5, 1)
        self._least_goal = spread * max(2.5 * len(coef), 0.4 * (len(y) * len(coef)) ** 0.5, 100)
        if matrix.sampled_share < 0.1 and len(y) * len(coef) > _TALL:
            self._start_on_sample(residual)

    @property
    def goal(self) -> int:
        """The number of rows wanted in the zone. The longer narrowing takes, the more will do."""
        grown = self._least_goal * min(1 + 0.2 * (self._hessian.steps - USUAL_STEPS), 2)
        return int(max(self._least_goal, min(grown, len(self.y) / 7)))

    def slopes(self) -> np.ndarray:
        return (self.residual / self.width).clip(-1, 1)

    def narrowed(self) -> Iterator[int]:
        """Narrows the zone to about `goal` rows, and yields that number.

        It also yields when narrowing stops shrinking the zone, as when many residuals are zero.
        """
        wider_zone, stalls = np.inf, 0
        while self._hessian.steps < _MAX_STEPS:
            error, length = self._newton_step()
            goal, zone = self.goal, self._rows_within(1)
            if length < 0.9 and zone < 1.3 * goal and self.norms is self.matrix.norms:
                self._refine_norms()
                zone = self._rows_within(1)
            if (narrow_enough := self._rows_within(0.7) <= goal) or stalls >= 2:
                # Otherwise part of the zone keeps its duals, and the rest absorbs their errors.
                is_small = narrow_enough and zone <= 1.6 * goal
                if error > (_SETTLED if is_small else min(_FINE, 0.2 * goal / zone)):
                    continue
                if narrow_enough:
                    break
                yield goal
                stalls = -3
            if error < _ROUGH:
                stalls += zone > _STALLED * wider_zone
                self._narrow(goal, zone > min(_LAGGING * wider_zone, _STALLED * len(self.y)))
                wider_zone = zone
        yield self.goal

    def _rows_within(self, widths: float) -> int:
        return int(np.count_nonzero(self.size < widths * self.width))

    def _start_on_sample(self, residual: np.ndarray) -> None:
        """On a tall matrix, the wide fits need only some of the rows."""
        sample, y = Conditioned(self.matrix.sample), residual[self.matrix.sampled]
        rough = SmoothFit(sample, y, np.zeros(sample.rows.size), y)
        next(rough.narrowed())
        change = sample.original_coef(rough.coef)
        self.coef, self.width = self.coef + change, _SHRINK**2 * self.width
        self._set_residual(residual - self.matrix.guide.values(change))
        self._dual = self.slopes()

    def _newton_step(self) -> tuple[float, float]:
        """Returns how far the duals in the zone still were from their optimum, and the length.

        The duals are variables too, after Chan, Golub and Mulet, so a row that has just left the
        zone keeps some curvature.
        """
        reach = np.maximum(self.size, self.width)
        slope = self.residual / reach
        curvature = (1 - self._dual * np.trunc(slope)) * (self.width / reach)
        decrement, length = self._step(slope, curvature)
        # A short step means that the Hessian left some direction too free.
        self._damping = min(max(self._damping / min(2 * length + 0.1, 2), 0.02), 1)
        # A very long one means that the Hessian was too stiff, and understates the error.
        error = (decrement / (self._hessian.mass + len(self.coef))) ** 0.5
        return error * max(length / 2, 1), length

    def _narrow(self, goal: int, lags: bool) -> None:
        least = float(np.partition(self.size, goal)[goal])
        wider, self.width = self.width, max(least, _SHRINK * self.width)
        if self.width < 1e-3 * self._exact_at:
            self._set_residual(self.y - self.matrix.rows.values(self.coef))
            self._exact_at = self.width
        if lags:  # While the zone keeps its rows, the optimum moves linearly with the width.
            zone = self.size < wider
            slope = self.residual / np.where(zone, self.width, self.size)
            self._step(slope, zone.astype(slope.dtype))

    def _step(self, slope: np.ndarray, curvature: np.ndarray) -> tuple[float, float]:
        """Moves along this quadratic model's direction. Returns its decrement and the length."""
        guide = self.matrix.guide
        self._factor = self._hessian.factor(curvature, self.norms, self._damping)
        gradient = guide.moments(slope)
        direction = self._factor.solve(gradient)
        change = guide.values(direction)
        scaled = change / self.norms
        self._dual = (slope - curvature * scaled).clip(-1, 1)
        length = step_length(partial(self._derivative, scaled, change))
        self.coef = self.coef + length * self.width * direction
        self.residual -= length * self.width * scaled
        self.size = np.abs(self.residual)
        return float(gradient @ direction), length

    def _derivative(self, scaled: np.ndarray, change: np.ndarray, length: float) -> float:
        moved = self.residual - length * self.width * scaled if length else self.residual
        return -float(moved.clip(-self.width, self.width).dot(change))

    def _refine_norms(self) -> None:
        """A short step shows that, near this fit, some rows are less certain than they seemed."""
        residual, self.norms = self.residual * self.norms, self.matrix.norms_under(self._factor)
        self._set_residual(residual)

    def _set_residual(self, residual: np.ndarray) -> None:
        self.residual = residual.astype(self.norms.dtype, copy=False) / self.norms
        self.size = np.abs(self.residual)
