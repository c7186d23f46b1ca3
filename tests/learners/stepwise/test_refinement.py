from math import factorial

import numpy as np
import pytest
from numpy.polynomial.hermite_e import HermiteE
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit

from polysieve.learners.stepwise.flip_model import FlipModel
from polysieve.learners.stepwise.labelled import Labelled
from polysieve.learners.stepwise.refined_l1 import fit_refined_l1
from polysieve.learners.stepwise.refinement import Estimate, refine
from polysieve.learners.stepwise.selection import select_terms
from polysieve.learners.stepwise.terms import all_terms, evaluate_terms, gradients, terms_from_array
from polysieve.polynomials.basis import feature_count
from polysieve.regression.l1 import l1_regression
from polysieve.regression.threshold import optimal_threshold


def labelled(X, positive, binary=False):
    variables = np.ascontiguousarray(X.T, dtype=np.float32)
    return Labelled(variables, np.full(X.shape[1], binary), positive, np.ones(len(X), np.float32))


def test_terms_are_products_of_orthonormal_hermite_polynomials():
    x = np.random.default_rng(0).normal(size=(3, 20))
    expected = HermiteE.basis(3)(x[0]) / factorial(3) ** 0.5 * x[2]
    np.testing.assert_allclose(evaluate_terms([(), (0, 0, 0, 2)], x), [np.ones(20), expected])
    assert len(all_terms(3, np.array([True, True, False]))) == feature_count(3, 3, binary=2)


def test_derivatives_match_finite_differences():
    rng = np.random.default_rng(0)
    terms, point = all_terms(3, np.zeros(3, bool)), rng.normal(size=3)
    coef = rng.normal(size=len(terms))
    numeric = approx_fprime(point, lambda x: (coef @ evaluate_terms(terms, x[:, None]))[0])
    np.testing.assert_allclose(gradients(terms, coef, point[:, None])[:, 0], numeric, atol=1e-5)

    score, rates, rows = rng.normal(size=6), np.array([0.1, 0.2]), (coef[:6] > 0, rng.random(6))
    model = FlipModel(score, rates, *rows)
    by_score = approx_fprime(score, lambda s: -FlipModel(s, rates, *rows).loss())
    by_rates = approx_fprime(rates, lambda r: -FlipModel(score, r, *rows).loss())
    np.testing.assert_allclose(model.score_derivatives()[0], by_score, atol=1e-5)
    np.testing.assert_allclose(model.rate_derivatives()[0], by_rates, atol=1e-4)


def test_refinement_finds_the_optimum_and_the_planted_flip_rates():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 2))
    truth = rng.random(len(X)) < expit(6 * X[:, 0] - 3 * X[:, 1])
    positive = truth ^ (rng.random(len(X)) < np.where(truth, 0.2, 0.05))
    problem = labelled(X, positive).problem([(), (0,), (1,)])
    fit = refine(problem, Estimate.blank(3, 1)).estimate

    def loss(coef):
        model = problem.model(coef[0] + X @ coef[1:], fit.rates)
        return model.loss() + fit.ridge[problem.degrees] @ coef**2 / 2

    assert loss(fit.coef) < minimize(loss, [0, 6, -3]).fun + 0.5
    np.testing.assert_allclose(fit.rates, [0.05, 0.2], atol=0.025)
    np.testing.assert_allclose(fit.coef, [0, 6, -3], atol=0.8)


def test_selection_finds_a_parity_and_adds_next_to_nothing_to_noise():
    rng = np.random.default_rng(0)
    X = rng.choice([-1.0, 1.0], (2000, 12))
    assert (1, 4, 7) in select_terms(labelled(X, X[:, [1, 4, 7]].prod(axis=1) > 0, True)).terms
    assert len(select_terms(labelled(X, rng.random(2000) < 0.5, True)).terms) <= 13 + 3


@pytest.mark.parametrize("seed", range(12))
def test_the_result_never_errs_more_than_l1_regression(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 3))
    sample = labelled(X, X[:, 0] * X[:, 1] + seed / 4 * rng.normal(size=100) > 0.3)
    fit = fit_refined_l1(sample, 2)
    features = evaluate_terms(terms_from_array(fit.terms), sample.variables.astype(float)).T
    y = np.where(sample.positive, 1.0, -1.0)
    score = features @ l1_regression(features, y, tolerance=1e-3).coef
    plain = ((score >= optimal_threshold(score, y)) != sample.positive).sum()
    assert ((fit.log_odds(sample.variables) > 0) != sample.positive).sum() <= plain
