"""Lines 5 and 6 of Algorithm 1: find a violating polynomial, or prove that there is none.

By duality, max_p μ(p) / E_ref|p| is the least max|w| over weightings w of the reference that
reproduce the moments μ. For a convex loss with slopes in [-b, b], E_ref loss(p) - μ(p) either has
a minimum, whose slopes are such a weighting, or falls without end along a witness.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from polysieve.filtering.reference import Reference
from polysieve.polynomials.line_search import step_length

# A set exactly on the bound passes, as line 6 has it, whichever way rounding falls.
_SLACK = 1 + 1e-9
_MEMORY = 8
_SAMPLED_STEPS = 30


@dataclass
class Decision:
    """A witness, or certifying weights, or neither if the search failed.

    The witness has E_ref|p| = 1 and μ(p) = `lower`. The least possible bound lies between
    `lower` and `upper`.
    """

    witness: np.ndarray | None = None
    weights: np.ndarray | None = None
    lower: float = 0.0
    upper: float = np.inf


def decide(reference: Reference, moments: np.ndarray, bound: float) -> Decision:
    """Does some polynomial have μ(p) > bound · E_ref|p|? The moments must lie in the span."""
    return _search(reference, moments, bound * _SLACK)


def tighten(reference: Reference, moments: np.ndarray, precision: float = 0.03) -> Decision:
    """Weights whose bound is within `precision` of the least possible."""
    weights = reference.reproduce(np.full(reference.rows, moments[0]), moments)
    if weights is None:
        return Decision()
    # The constant polynomial gives the first lower bound.
    plain = Decision(None, weights, abs(moments[0]), np.abs(weights).max())
    if not plain.upper > (1 + precision) * plain.lower > 0:
        return plain
    found = _search(reference, moments, (1 + precision) * plain.lower, precision)
    return replace(min(plain, found, key=lambda each: each.upper), lower=found.lower)


def _search(
    reference: Reference, moments: np.ndarray, bound: float, precision: float = 0
) -> Decision:
    search = _Search(reference, moments, bound, precision)
    if search.by_gradients():
        return search.decision
    if reference.whitening:
        search.by_newton()
    elif reference.whiten():
        return _search(reference, moments, bound, precision)
    return search.decision


class _Search:
    """Holds the current polynomial as whitened coefficients and as values on the reference.

    Given a `precision`, the bound stays that far above the best ratio found, so only weights
    end the search.
    """

    def __init__(
        self, reference: Reference, moments: np.ndarray, bound: float, precision: float
    ) -> None:
        self.reference, self.moments = reference, moments
        self.bound, self.precision = bound, precision
        self.white, self.target = reference.white, reference.whitened(moments)
        self.coef = self.target.copy()
        self.values = self.white.values(self.coef)
        self.decision = Decision(lower=bound / (1 + precision) if precision else 0.0)

    def by_gradients(self) -> bool:
        """L-BFGS on a Huber loss: two passes over the reference a step, and no N × N work."""
        # Give up after about the cost of a few Newton steps.
        steps = 4 if self.reference.tall else 20 + self.white.size // 8
        history: deque[tuple[_Polynomial, _Polynomial]] = deque(maxlen=_MEMORY)
        cap, last = 0.0, None
        for _ in range(steps):
            if self._violates():
                return True
            # The room between cap and bound absorbs the correction of the moments.
            if self.decision.lower >= cap:
                cap, last = (max(self.decision.lower, 0.7 * self.bound) + self.bound) / 2, None
                history.clear()
            slopes = np.clip(self.values, -cap, cap)
            descent = self._polynomial(self.target - self.white.moments(slopes) / len(slopes))
            if self._certifies(slopes + descent[1]):
                return True
            if last:
                step, previous = last
                change = (previous[0] - descent[0], previous[1] - descent[1])
                if step[0] @ change[0] > 0:
                    history.append((step, change))
            direction = _quasi_newton(descent, history)
            last = self._move(direction, partial(np.clip, a_min=-cap, a_max=cap)), descent
        return False

    def by_newton(self) -> None:
        """Newton's method on the conjugate of a log barrier, for sets close to the bound."""

        def slope(values: np.ndarray) -> np.ndarray:
            return self.bound * values / (1 + np.sqrt(1 + values**2))

        shrink = 1 / max(1, np.abs(self.values).mean())
        self.coef, self.values = self.coef * shrink, self.values * shrink
        white = self.white if self.reference.tall else self.white.for_many_grams()
        for step in range(200):
            root = np.sqrt(1 + self.values**2)
            factor = self.bound / (1 + root)
            slopes, curvature = factor * self.values, factor / root
            sampled = self.reference.tall and step < _SAMPLED_STEPS
            hessian = (self.reference.sampled_gram if sampled else white.gram)(curvature)
            hessian.flat[:: len(hessian) + 1] *= 1 + 1e-13
            missing = self.target * len(slopes) - self.white.moments(slopes)
            direction = self._polynomial(np.linalg.solve(hessian, missing))
            if self._certifies(slopes + curvature * direction[1]):
                return
            self._move(direction, slope)
            if self._violates():
                return

    def _polynomial(self, coef: np.ndarray) -> "_Polynomial":
        return coef, self.white.values(coef)

    def _violates(self) -> bool:
        size, pull = np.abs(self.values).mean(), self.target @ self.coef
        record = self.decision.lower if self.precision else self.bound
        if pull > record * size and not self.reference.whitening:
            # These values may be in single precision.
            self.values = self.reference.design.values(self.reference.coefficients(self.coef))
            size = np.abs(self.values).mean()
        ratio = float(pull / size) if size else 0.0
        self.decision.lower = max(self.decision.lower, ratio)
        if self.precision:
            self.bound = (1 + self.precision) * self.decision.lower
        elif ratio > self.bound:
            self.decision.witness = self.reference.coefficients(self.coef / size)
        return ratio > self.bound

    def _certifies(self, weights: np.ndarray) -> bool:
        if np.abs(weights).max() > self.bound:
            return False
        exact = self.reference.reproduce(weights, self.moments, self.bound)
        if exact is None:
            return False
        self.decision.weights, self.decision.upper = exact, float(np.abs(exact).max())
        return True

    def _move(
        self, direction: "_Polynomial", slope: Callable[[np.ndarray], np.ndarray]
    ) -> "_Polynomial":
        coef, values = direction
        pull = self.target @ coef * len(values)
        length = step_length(lambda t: slope(self.values + t * values) @ values - pull)
        self.coef, self.values = self.coef + length * coef, self.values + length * values
        return length * coef, length * values


# Whitened coefficients, and the values that they take on the reference.
_Polynomial = tuple[np.ndarray, np.ndarray]


def _quasi_newton(
    descent: _Polynomial, history: "deque[tuple[_Polynomial, _Polynomial]]"
) -> _Polynomial:
    """The two-loop recursion, carrying values along so that it needs no pass over the data."""
    coef, values = descent[0].copy(), descent[1].copy()
    shares = []
    for step, change in reversed(history):
        shares.append(step[0] @ coef / (step[0] @ change[0]))
        coef -= shares[-1] * change[0]
        values -= shares[-1] * change[1]
    if history:
        step, change = history[-1]
        scale = step[0] @ change[0] / (change[0] @ change[0])
        coef *= scale
        values *= scale
    for step, change in history:
        share = shares.pop() - change[0] @ coef / (step[0] @ change[0])
        coef += share * step[0]
        values += share * step[1]
    return coef, values
