from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import polysieve as ps
from polysieve.learners.paper import LabelNoiseLearner
from polysieve.polynomials.basis import fit_basis
from polysieve.regression.hypothesis import fit_polynomial_threshold

LEARNERS = [ps.BoundedContaminationLearner, ps.HeavyContaminationLearner, ps.TolerantTesterLearner]


def truth(X):
    return np.where(X[:, 0] + X[:, 1] > 0, 1, -1)


@pytest.fixture
def gaussians():
    return np.random.default_rng(0).standard_normal((3, 3000, 3))


def error(model, X):
    return np.mean(model.predict(X) != truth(X))


def test_bounded_learner_meets_the_bound_that_plain_regression_breaks(gaussians):
    X, X_ref, X_test = gaussians
    y = truth(X)
    X[:60] *= 100
    y[:60] *= -1
    learner = ps.BoundedContaminationLearner(degree=1).fit(X, y, X_ref=X_ref)
    assert learner.run_.basis.degree == 2
    assert error(learner, X_test) < 2 * 0.02 + 0.02
    assert error(fit_polynomial_threshold(X, y, fit_basis(X_ref, 1)), X_test) > 0.3


def test_heavy_learner_survives_a_majority_of_far_correct_points(gaussians):
    clean, X_ref, X_test = gaussians
    far = np.random.default_rng(1).normal([600, -200, 0], 100, (6000, 3))
    X = np.vstack([clean, far])
    learner = ps.HeavyContaminationLearner(degree=2, contamination_ratio=3)
    assert learner.filter_arguments(9000) == pytest.approx((3000, 2, 180, 0.1 / 3))
    assert error(learner.fit(X, truth(X), X_ref=X_ref), X_test) < 0.1
    assert error(fit_polynomial_threshold(X, truth(X), fit_basis(X_ref, 2)), X_test) > 0.2


@pytest.mark.parametrize(("distance", "accepted"), [(0, True), (0.09, True), (0.25, False)])
def test_tester_accepts_within_tau_and_rejects_beyond(gaussians, distance, accepted):
    X, X_ref, X_test = gaussians
    X[: int(distance * len(X))] += 30
    learner = ps.TolerantTesterLearner(tau=0.1).fit(X, truth(X), X_ref=X_ref)
    assert learner.accepted_ is accepted
    if accepted:
        assert error(learner, X_test) < 0.1
    else:
        with pytest.raises(ValueError, match="rejected"):
            learner.predict(X_test)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("ham", "spam")])
def test_predictions_come_back_in_the_given_labels(gaussians, learner, labels):
    X, X_ref, X_test = gaussians[:, :500]
    signs = learner(degree=1).fit(X, truth(X), X_ref=X_ref).predict(X_test)
    named = learner(degree=1).fit(X, np.take(labels, truth(X) > 0), X_ref=X_ref).predict(X_test)
    assert np.array_equal(named, np.take(labels, signs > 0))


@pytest.mark.parametrize("learner", LEARNERS)
def test_refusals_name_the_learner_and_the_cause(gaussians, learner):
    X, X_ref, _ = gaussians
    with pytest.raises(ValueError, match=f"{learner.__name__} needs two classes.*3 classes"):
        learner().fit(X, np.arange(3000) % 3, X_ref=X_ref)
    with pytest.raises(ValueError, match="only one class"):
        learner().fit(X, np.ones(3000), X_ref=X_ref)
    with pytest.raises(ValueError, match="needs X_ref"):
        learner().fit(X, truth(X))


def test_a_reference_too_small_for_the_degree_is_explained(gaussians):
    X, X_ref, _ = gaussians
    with pytest.raises(ValueError, match="too few rows for 35 features"):
        ps.BoundedContaminationLearner().fit(X, truth(X), X_ref=X_ref[:20])


def test_the_columns_of_dataframes_are_matched_by_name():
    rows = np.random.default_rng(0).normal(size=(3, 500, 2)) * [1, 50]
    X, reference, new = (pd.DataFrame(part, columns=["a", "b"]) for part in rows)
    learner = ps.BoundedContaminationLearner(degree=1).fit(X, X.a > 0, X_ref=reference[["b", "a"]])
    assert (learner.predict(new[["b", "a"]]) == (new.a > 0)).mean() > 0.95


@pytest.mark.parametrize("learner", LEARNERS)
def test_they_are_estimators(gaussians, learner):
    X, X_ref, _ = gaussians
    assert clone(learner(epsilon=0.05)).get_params()["epsilon"] == 0.05
    search = GridSearchCV(learner(), {"degree": [1, 2]}, cv=2, error_score="raise")
    search.fit(X[:400], X[:400, 0] * X[:400, 1] > 0, X_ref=X_ref)
    assert search.best_params_ == {"degree": 2}


@pytest.mark.parametrize("learner", LEARNERS)
def test_fit_is_the_filter_and_then_plain_regression(gaussians, learner):
    X, X_ref, X_test = gaussians[:, :1000]
    X[:50] *= 1000
    keep = learner().filter(X, X_ref).keep
    steps = LabelNoiseLearner().fit(X[keep], truth(X)[keep], X_ref)
    assert not keep[:50].any()
    assert np.array_equal(learner().fit(X, truth(X), X_ref).predict(X_test), steps.predict(X_test))


def test_a_failed_search_is_no_rejection(gaussians, monkeypatch):
    X, X_ref, _ = gaussians
    tester = ps.TolerantTesterLearner()
    failed = replace(tester.filter(X, X_ref), certificate=None)
    monkeypatch.setattr(tester, "filter", lambda X, X_ref: failed)
    with pytest.raises(RuntimeError, match="without a certificate"):
        tester.fit(X, truth(X), X_ref)
