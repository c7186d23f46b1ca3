"""Choose a polynomial's terms, and so its degree, by the evidence."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from polysieve.learners.stepwise.flip_model import LEAST_RATE, MOST_RATE
from polysieve.learners.stepwise.labelled import Labelled
from polysieve.learners.stepwise.refinement import Estimate, Refined, refine
from polysieve.learners.stepwise.steps import MAX_DEGREE, additions, pruned, search_price
from polysieve.learners.stepwise.terms import Term, all_terms, gradients

_ROUNDS = 12
_STEPS = 4
_MAX_PARENTS = 400
_MAX_FORMS = 4


@dataclass(frozen=True)
class Selection:
    forms: np.ndarray  # linear forms that serve as further variables, one a row
    terms: list[Term]
    fit: Refined

    @property
    def cost(self) -> float:
        """Negative log evidence, and a price for the terms and forms that the data picked."""
        price = search_price(self.terms, sum(self.forms.shape)) + self.forms.size
        return self.fit.cost + 0.7 * price


def fit_all_terms(sample: Labelled, degree: int) -> Selection:
    terms = all_terms(degree, sample.binary)
    if degree > 1:
        reducible = sample.reducible_pairs()
        terms = [term for term in terms if reducible.isdisjoint(combinations(term, 2))]
    fit = refine(sample.problem(terms), Estimate.blank(len(terms), max(degree, MAX_DEGREE)))
    return Selection(np.empty((0, sample.dimension)), terms, fit)


def select_terms(sample: Labelled) -> Selection:
    """Grow a polynomial from the linear one; then again, given the directions that it found.

    A function of a few linear forms needs many terms in the columns, and few in those forms.
    """
    linear = fit_all_terms(sample, 1)
    best = _grow(sample, linear)
    for _ in range(2):
        forms = _main_forms(sample, best)
        if len(forms) == 0:
            break
        regrown = _grow(sample.extended(forms), replace(linear, forms=forms))
        if regrown.cost >= best.cost:
            break
        best = regrown
    return best


def _grow(sample: Labelled, best: Selection) -> Selection:
    for _ in range(_ROUNDS):
        grown = _add_terms(sample, best)
        if grown.cost > best.cost - 1 and best.fit.estimate.rates.max() > 0.02:
            # A region that the polynomial misses passes for flipped labels, and shows only
            # to a fit that allows none.
            plain = refine(sample.problem(best.terms), best.fit.estimate, 6, LEAST_RATE)
            grown = _add_terms(sample, replace(best, fit=plain), LEAST_RATE)
            grown = replace(grown, fit=refine(sample.problem(grown.terms), grown.fit.estimate, 12))
        if grown.cost > best.cost - 1:
            break
        best = grown
    return best


def _add_terms(sample: Labelled, old: Selection, most_rate: float = MOST_RATE) -> Selection:
    problem, estimate = sample.problem(old.terms), old.fit.estimate
    added = additions(sample, old.terms, problem, estimate, old.terms)
    if not added:
        added = additions(sample, old.terms, problem, estimate, _low_terms(sample.binary))
    kept, coef = pruned(old.terms, old.fit, sample.dimension)
    start = replace(estimate, coef=np.append(coef, np.zeros(len(added))))
    fit = refine(sample.problem(kept + added), start, _STEPS, most_rate)
    return Selection(old.forms, kept + added, fit)


def _low_terms(binary: np.ndarray) -> list[Term]:
    """All terms of the degrees that are cheap to list: a parity has no useful divisor."""
    terms = all_terms(1, binary)
    for degree in (2, 3):
        if len(terms) * len(binary) / degree > _MAX_PARENTS:
            break
        terms = all_terms(degree, binary)
    return terms


def _main_forms(sample: Labelled, selection: Selection) -> np.ndarray:
    """The few directions, if any, that hold most of the gradient at the decision boundary."""
    dimension, coef = sample.dimension, selection.fit.estimate.coef
    if max(map(len, selection.terms)) < 2:
        return np.empty((0, dimension))
    extended = sample.extended(selection.forms)
    score = extended.problem(selection.terms).scores(coef)
    rows = np.argsort(np.abs(score), kind="stable")[: max(200, len(score) // 8)]
    slopes = gradients(selection.terms, coef, extended.variables[:, rows])
    slopes = slopes[:dimension] + selection.forms.T @ slopes[dimension:]
    slopes /= np.linalg.norm(slopes, axis=0) + 1e-12
    energy, directions = np.linalg.eigh(slopes @ slopes.T)
    held = np.cumsum(energy[::-1])[:_MAX_FORMS] / len(rows)
    if held[-1] < 0.8:
        return np.empty((0, dimension))
    forms = directions.T[::-1][: np.searchsorted(held[:-1], 0.97) + 1]
    return forms / np.maximum((forms @ sample.variables).std(axis=1, keepdims=True), 0.3)
