"""Refine a polynomial's coefficients under the bounded loss of `flip_model`.

Fisher scoring moves the coefficients and the flip rates together. Between steps, the ridge of
each degree follows MacKay's update towards the largest evidence, so nothing is tuned.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.linalg.lapack import dpotri

from polysieve.learners.stepwise.flip_model import LEAST_RATE, MOST_RATE, FlipModel

_LEAST_RIDGE = 1e-4
# Imaginary coefficients of size 1, which steady the ridge of a degree with few terms.
_PRIOR_TERMS = 0.3
_RATE_DAMPING = 100.0

Factor = tuple[np.ndarray, bool]


@dataclass(frozen=True)
class Problem:
    """Features hold one sample a column, and `degrees` has one entry a feature."""

    features: np.ndarray
    degrees: np.ndarray
    positive: np.ndarray
    weight: np.ndarray

    def scores(self, coef: np.ndarray) -> np.ndarray:
        return coef.astype(self.features.dtype) @ self.features

    def model(self, score: np.ndarray, rates: np.ndarray) -> FlipModel:
        return FlipModel(score, rates, self.positive, self.weight)


@dataclass(frozen=True)
class Estimate:
    coef: np.ndarray
    rates: np.ndarray
    ridge: np.ndarray  # one penalty for each degree

    @classmethod
    def blank(cls, size: int, degree: int) -> Self:
        return cls(np.zeros(size), np.full(2, 0.01), np.append(_LEAST_RIDGE, np.ones(degree)))


@dataclass(frozen=True)
class Refined:
    estimate: Estimate
    covariance: np.ndarray
    cost: float  # negative log evidence, by Laplace's approximation


def refine(
    problem: Problem, start: Estimate, steps: int = 30, most_rate: float = MOST_RATE
) -> Refined:
    """Iterate until a step gains under half a unit of log-likelihood and the ridge has settled."""
    estimate = Estimate(start.coef, np.minimum(start.rates, most_rate), start.ridge)
    for _ in range(steps):
        ridge = estimate.ridge
        coef, rates, factor, before, after = _step(problem, estimate, most_rate)
        covariance = np.tril(dpotri(factor[0], lower=True)[0])
        estimate = Estimate(coef, rates, _update_ridge(ridge, problem.degrees, coef, covariance))
        if before - after < 0.5 and np.abs(np.log(estimate.ridge / ridge)).max() < 0.4:
            break
    volume = np.log(np.diag(factor[0])).sum() - np.log(ridge[problem.degrees]).sum() / 2
    return Refined(estimate, covariance + np.tril(covariance, -1).T, after + volume)


def informative(influence: np.ndarray) -> np.ndarray:
    """The rows near the boundary. The others add next to nothing to any derivative."""
    return np.flatnonzero(influence > 1e-3 * influence.mean())


def factorise(scaled: np.ndarray, penalty: np.ndarray) -> Factor:
    """The penalised information's Cholesky factor, from features times the root curvature."""
    information = (scaled @ scaled.T).astype(np.float64)
    # Single precision leaves rounding noise in the matrix, which the diagonal must exceed.
    information += np.diag(penalty + 1e-5 * np.diag(information))
    return cho_factor(information, lower=True, check_finite=False)


def _step(
    problem: Problem, estimate: Estimate, most_rate: float
) -> tuple[np.ndarray, np.ndarray, Factor, float, float]:
    """New coefficients and rates, the information's factor, and the loss before and after."""
    coef, rates, penalty = estimate.coef, estimate.rates, estimate.ridge[problem.degrees]
    score = problem.scores(coef)
    model = problem.model(score, rates)
    pull, curvature = model.score_derivatives()
    rows = informative(curvature)
    scaled = problem.features.take(rows, axis=1)
    scaled *= np.sqrt(curvature[rows])
    factor = factorise(scaled, penalty)
    direction = cho_solve(factor, problem.features @ pull - penalty * coef, check_finite=False)

    # Higher rates and a sharper boundary explain the same labels, so alternating would crawl.
    slope, information, by_row = model.rate_derivatives()
    coupling = (scaled @ by_row[:, rows].T).astype(np.float64)
    response = cho_solve(factor, coupling, check_finite=False)
    shift = _rate_step(
        rates, slope - direction @ coupling, information - coupling.T @ response, most_rate
    )
    direction -= response @ shift
    change = problem.scores(direction)

    def moved(length: float) -> tuple[np.ndarray, np.ndarray]:
        return coef + length * direction, np.clip(rates + length * shift, LEAST_RATE, most_rate)

    def loss(length: float) -> float:
        new_coef, new_rates = moved(length)
        return problem.model(score + length * change, new_rates).loss() + penalty @ new_coef**2 / 2

    before = model.loss() + penalty @ coef**2 / 2
    length, after = _descend(loss, before)
    return *moved(length), factor, before, after


def _rate_step(
    rates: np.ndarray, slope: np.ndarray, information: np.ndarray, most_rate: float
) -> np.ndarray:
    free = np.where(slope > 0, rates < most_rate, rates > LEAST_RATE)
    damped = information + _RATE_DAMPING * np.eye(2)
    shift = np.zeros(2)
    shift[free] = np.linalg.solve(damped[np.ix_(free, free)], slope[free])
    return np.clip(rates + shift, np.maximum(rates / 4, LEAST_RATE), most_rate) - rates


def _descend(loss: Callable[[float], float], before: float) -> tuple[float, float]:
    """A step length that lowers a loss which is not convex, and the loss there."""
    length, least = 1.0, loss(1.0)
    # On separable data Newton's steps are too short, and far from the optimum too long.
    factor = 2.0 if least < before else 0.5
    for _ in range(12):
        trial = loss(length * factor)
        if least < before and trial >= least:
            break
        length, least = length * factor, trial
    return (length, least) if least < before else (0.0, before)


def _update_ridge(
    ridge: np.ndarray, degrees: np.ndarray, coef: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    determined = np.bincount(degrees, 1 - ridge[degrees] * np.diag(covariance), len(ridge))
    size = np.bincount(degrees, coef**2, len(ridge))
    updated = np.maximum((determined + _PRIOR_TERMS) / (size + _PRIOR_TERMS), _LEAST_RIDGE)
    updated[0] = _LEAST_RIDGE
    return updated
