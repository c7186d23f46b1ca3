"""Which terms to add to a fitted polynomial, and which to drop.

A term's hurdle rises with the number of its rivals and falls with the number already taken, so
that noise is kept out of a sparse polynomial while a dense one can still fill up.
"""

import numpy as np
from scipy.linalg import cho_solve
from scipy.special import betaln, comb

from polysieve.learners.stepwise.labelled import Labelled
from polysieve.learners.stepwise.refinement import (
    Estimate,
    Problem,
    Refined,
    factorise,
    informative,
)
from polysieve.learners.stepwise.terms import Term, degrees_of, evaluate_terms, likeliest_products

MAX_DEGREE = 8
MAX_TERMS = 400
_SHORTLIST = 200


def additions(
    sample: Labelled, terms: list[Term], problem: Problem, fit: Estimate, parents: list[Term]
) -> list[Term]:
    """The products of a parent and a variable that pass a score test, given each other."""
    pull, curvature = problem.model(problem.scores(fit.coef), fit.rates).score_derivatives()
    rows = informative(curvature + np.abs(pull))
    pull, root = pull[rows], np.sqrt(curvature[rows])
    variables = sample.variables.take(rows, axis=1)
    present = problem.features.take(rows, axis=1)
    factors = present if parents is terms else evaluate_terms(parents, variables)
    promise = (factors @ (variables * pull).T).astype(np.float64) ** 2
    promise /= factors**2 @ ((variables * root) ** 2).T + 1e-2
    shortlist = likeliest_products(
        promise, parents, sample.binary, MAX_DEGREE, _SHORTLIST, set(terms)
    )
    if not shortlist:
        return []

    candidates, degrees = evaluate_terms(shortlist, variables), degrees_of(shortlist)
    slope = (candidates @ pull).astype(np.float64)
    # Where the model fits badly, slopes vary more than their curvature says.
    squares = candidates**2
    dispersion = (squares @ (pull**2 / sample.weight[rows])) / (squares @ root**2 + 1e-9)
    hurdle = np.maximum(dispersion, 1) * (2 + _hurdles(terms, sample.dimension)[degrees])

    candidates *= root
    scaled, penalty = present * root, fit.ridge[problem.degrees]
    overlap = (candidates @ scaled.T).astype(np.float64)
    explained = cho_solve(factorise(scaled, penalty), overlap.T, check_finite=False).T
    # What the present terms could gain on their own is no merit of a candidate.
    slope -= explained @ (present @ pull - penalty * fit.coef)
    information = (candidates @ candidates.T).astype(np.float64)
    floor = 1e-4 * np.diag(information) + np.minimum.accumulate(fit.ridge[1:])[degrees - 1]
    information += np.diag(floor) - explained @ overlap.T
    chosen = _forward_selection(slope, information, floor, hurdle)
    return [shortlist[i] for i in chosen[: max(MAX_TERMS - len(terms), 0)]]


def pruned(terms: list[Term], fit: Refined, dimension: int) -> tuple[list[Term], np.ndarray]:
    """Drop products one by one while their Wald test fails; the others take up their part."""
    coef, covariance = fit.estimate.coef.copy(), fit.covariance.copy()
    degrees = degrees_of(terms)
    hurdle = 1 + 0.7 * _hurdles(terms, dimension)[degrees]
    kept = np.ones(len(terms), dtype=bool)
    while len(tested := np.flatnonzero(kept & (degrees > 1))):
        margin = coef[tested] ** 2 / covariance[tested, tested] - hurdle[tested]
        if margin.min() >= 0:
            break
        weakest = tested[margin.argmin()]
        share = covariance[weakest] / covariance[weakest, weakest]
        coef -= share * coef[weakest]
        covariance -= np.outer(share, covariance[weakest])
        kept[weakest] = False
    return [term for term, keep in zip(terms, kept, strict=True) if keep], coef[kept]


def search_price(terms: list[Term], dimension: int) -> float:
    """The logarithm of the number of ways to have picked as many products of each degree."""
    taken, offered = _counts(terms, dimension)
    return float(-(betaln(offered - taken + 1, taken + 1) + np.log(offered + 1))[2:].sum())


def _counts(terms: list[Term], dimension: int) -> tuple[np.ndarray, np.ndarray]:
    """By degree, how many terms were taken, and how many were within reach."""
    degrees = np.arange(MAX_DEGREE + 1)
    taken = np.bincount(degrees_of(terms), minlength=len(degrees))
    reachable = dimension * np.maximum(np.roll(taken, 1), 1)
    return taken, np.maximum(np.minimum(comb(dimension + degrees - 1, degrees), reachable), taken)


def _hurdles(terms: list[Term], dimension: int) -> np.ndarray:
    taken, offered = _counts(terms, dimension)
    return 2 * np.log(np.maximum(offered / (taken + 3), 1))


def _forward_selection(
    slope: np.ndarray, information: np.ndarray, floor: np.ndarray, hurdle: np.ndarray
) -> list[int]:
    """A Cholesky factorisation that pivots on the best test, and stops when none passes."""
    chosen: list[int] = []
    remaining, factor = np.diag(information).copy(), np.zeros_like(information)
    while True:
        margin = slope**2 / np.maximum(remaining, floor) - hurdle
        margin[chosen] = -1
        # Less information than the ridge alone supplies is rounding error.
        margin[remaining < floor / 2] = -1
        best = int(margin.argmax())
        if not margin[best] >= 0:
            return chosen
        pivot = max(remaining[best], floor[best]) ** 0.5
        done = factor[: len(chosen)]
        column = factor[len(chosen)] = (information[best] - done[:, best] @ done) / pivot
        slope = slope - column * slope[best] / pivot
        remaining -= column**2
        chosen.append(best)
