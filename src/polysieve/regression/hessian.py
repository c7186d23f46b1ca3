"""The Hessian of the smoothed loss, estimated from a few of the rows."""

import numpy as np

from polysieve.regression.cholesky import Cholesky
from polysieve.regression.conditioning import Conditioned

_ROWS_PER_FEATURE = 12
# On a tall matrix, more rows cost little beside the passes over all of them.
_LEAST_SHARE = 1 / 32
# A fit that takes more steps than this has a ragged Hessian, and gets twice the rows.
USUAL_STEPS = 3


class SampledHessian:
    """Σ curvature · aaᵀ / norm over the rows a, which are drawn by their mass: curvature · norm.

    A row's draw is made once, so a Hessian that changes little needs only its changes added.
    """

    def __init__(self, matrix: Conditioned) -> None:
        self._matrix, self.steps = matrix, 0
        # The total mass, and the mass from which a row is sure to be drawn.
        self.mass = self._unit = 0.0

    def factor(self, curvature: np.ndarray, norms: np.ndarray, damping: float) -> Cholesky:
        """With a little of the whole Gram matrix added, for the directions that the rows lack."""
        guide, mass = self._matrix.guide, curvature * norms
        self.mass, self.steps = float(mass.sum()), self.steps + 1
        wanted = _ROWS_PER_FEATURE * guide.size * (1 if self.steps <= USUAL_STEPS else 2)
        unit = max(self.mass / max(wanted, _LEAST_SHARE * guide.rows), 0.3)
        is_alike = 0.7 * unit < self._unit < 1.4 * unit
        unit = self._unit = self._unit if is_alike else unit
        drawn = (mass > unit * self._matrix.tickets).nonzero()[0]
        weight = np.maximum(mass[drawn], unit) / np.square(norms[drawn])
        if not (is_alike and self._updated(drawn, weight)):
            self._gram = guide.gram_of(drawn, weight)
        self._drawn, self._weight = drawn, weight
        share = damping * guide.size * max(unit, 1) / guide.rows
        return Cholesky(self._gram + share * self._matrix.gram)

    def _updated(self, drawn: np.ndarray, weight: np.ndarray) -> bool:
        """Adds the changes since the last draw, if they are few."""
        guide = self._matrix.guide
        change = np.zeros(guide.rows, weight.dtype)
        change[drawn] = weight
        change[self._drawn] -= self._weight
        up, down = (change > 0).nonzero()[0], (change < 0).nonzero()[0]
        if are_few := len(up) + len(down) < 0.7 * len(drawn):
            self._gram += guide.gram_of(up, change[up]) - guide.gram_of(down, -change[down])
        return are_few
