"""L1 polynomial regression, replaced by its refinement where that makes no more mistakes."""

from dataclasses import dataclass, replace

import numpy as np

from polysieve.learners.stepwise.flip_model import FlipModel, observed_odds
from polysieve.learners.stepwise.labelled import Labelled
from polysieve.learners.stepwise.refinement import Estimate, Problem, refine
from polysieve.learners.stepwise.selection import fit_all_terms, select_terms
from polysieve.learners.stepwise.terms import (
    evaluate_terms,
    terms_from_array,
    terms_to_array,
    with_forms,
)
from polysieve.polynomials.basis import check_size
from polysieve.polynomials.rows import row_slices
from polysieve.regression.l1 import l1_regression
from polysieve.regression.threshold import optimal_threshold

ROWS_PER_TERM = 10
_SEARCH_ROWS = 20_000
_RARE_CLASS_ROWS = 2_000
_FITTED_ROWS = 100_000
_L1_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Polynomial:
    """Positive where it predicts the positive label. Term 0 is the constant."""

    forms: np.ndarray
    terms: np.ndarray
    coef: np.ndarray
    rates: np.ndarray
    refined: np.ndarray  # False where the plain L1 fit made fewer mistakes

    @property
    def degree(self) -> int:
        return self.terms.shape[1]

    def values(self, variables: np.ndarray) -> np.ndarray:
        """At each column of `variables`, in double precision. `coef` may hold several rows."""
        terms = terms_from_array(self.terms)
        blocks = (
            with_forms(variables[:, part].astype(np.float64), self.forms)
            for part in row_slices(variables.shape[1], len(terms) // 4)
        )
        return np.concatenate([self.coef @ evaluate_terms(terms, v) for v in blocks], axis=-1)

    def log_odds(self, variables: np.ndarray) -> np.ndarray:
        return observed_odds(self.values(variables), self.rates)


def fit_refined_l1(sample: Labelled, degree: int | None) -> Polynomial:
    """On all terms up to `degree`, or on terms chosen from the data if that is None.

    The result errs on the sample no more often than the L1 fit with its best threshold. With
    under ROWS_PER_TERM rows a term, that fit would win by memorising them, and is left out.
    """
    if degree is None:
        selection = select_terms(_search_rows(sample))
    else:
        check_size(sample.dimension, degree, int(sample.binary.sum()))
        selection = fit_all_terms(_search_rows(sample), degree)
    start, terms = selection.fit.estimate, terms_to_array(selection.terms)
    found = Polynomial(selection.forms, terms, start.coef, start.rates, np.array(True))
    fitted = _fitted_rows(sample, found)
    problem = fitted.extended(found.forms).problem(selection.terms)
    fit = refine(problem, start).estimate
    found = replace(found, coef=fit.coef, rates=fit.rates)
    if len(sample.positive) < ROWS_PER_TERM * len(terms):
        return found

    # In single precision, rounding would make dependent terms look independent.
    features = evaluate_terms(
        selection.terms, with_forms(fitted.variables.astype(float), found.forms)
    )
    plain = l1_regression(features.T, _signs(fitted), fitted.weight, _L1_TOLERANCE).coef
    plain_score, score = replace(found, coef=np.array([plain, fit.coef])).values(sample.variables)
    plain_threshold = _best_threshold(sample, plain_score)
    allowed = _mistakes(sample, plain_score - plain_threshold)
    if _mistakes(sample, score) <= allowed:
        return found
    threshold = _best_threshold(sample, score)
    if _mistakes(sample, score - threshold) <= allowed:
        return replace(found, coef=_lowered(fit.coef, threshold))
    plain = _lowered(plain, plain_threshold)
    steepness, rates = _calibrate(problem, plain)
    return replace(found, coef=steepness * plain, rates=rates, refined=np.array(False))


def _search_rows(sample: Labelled) -> Labelled:
    """Rows enough to choose terms on, with a rare class kept in strength."""
    rows = len(sample.positive)
    if rows <= _SEARCH_ROWS:
        return sample
    peers = np.where(sample.positive, sample.positive.sum(), rows - sample.positive.sum())
    share = max(_SEARCH_ROWS / rows, 0.05)
    return sample.drawn(np.maximum(share, _RARE_CLASS_ROWS / peers), reweigh=False)


def _fitted_rows(sample: Labelled, pilot: Polynomial) -> Labelled:
    """Of a long table, a weighted sample that favours rows near the pilot's boundary."""
    rows = len(sample.positive)
    budget = max(min(_FITTED_ROWS, 2**25 // len(pilot.coef)), _SEARCH_ROWS)
    if rows <= budget:
        return sample
    model = FlipModel(pilot.values(sample.variables), pilot.rates, sample.positive, sample.weight)
    pull, curvature = model.score_derivatives()
    influence = np.abs(pull) + curvature
    chance = budget / 2 * (influence / influence.sum() + sample.weight / sample.weight.sum())
    return sample.drawn(chance, reweigh=True)


def _signs(sample: Labelled) -> np.ndarray:
    return np.where(sample.positive, 1.0, -1.0)


def _best_threshold(sample: Labelled, score: np.ndarray) -> float:
    threshold = optimal_threshold(score, _signs(sample), sample.weight)
    return float(np.clip(threshold, score.min() - 1, score.max() + 1))


def _mistakes(sample: Labelled, score: np.ndarray) -> float:
    return float(sample.weight[(score > 0) != sample.positive].sum(dtype=np.float64))


def _lowered(coef: np.ndarray, threshold: float) -> np.ndarray:
    return np.append(coef[0] - threshold, coef[1:])


def _calibrate(problem: Problem, coef: np.ndarray) -> tuple[float, np.ndarray]:
    """The factor that turns the polynomial into log odds, and the flip rates that go with it."""
    single = replace(problem, features=problem.scores(coef)[None], degrees=np.array([1]))
    fit = refine(single, Estimate.blank(1, 1)).estimate
    return max(float(fit.coef[0]), 1e-3), fit.rates
