from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

from polysieve.encoding.encoder import TableEncoder
from polysieve.learners.polynomial_classifier import PolynomialClassifier
from polysieve.simulation.datasets import split_dataset

RESOURCES = Path(__file__).parents[2] / "resources"
REPEATS = "Terms are chosen by thresholds in single precision, so weights match repeats loosely."


def gaussian(rows, dimension=6, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, dimension))


@parametrize_with_checks(
    [PolynomialClassifier()],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": REPEATS for kind in ("dense", "sparse")
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("concept", "degrees", "error"),
    [
        (lambda X: X.sum(axis=1) > 0.5, [1], 0.01),
        (lambda X: X[:, 0] * X[:, 1] - X[:, 2] ** 2 + X[:, 3] > -1, [2], 0.01),
        (lambda X: (X[:, :3].sum(axis=1) > -1) & (X[:, 2:].sum(axis=1) > -1), range(3, 9), 0.025),
    ],
)
def test_the_degree_follows_the_concept(concept, degrees, error):
    X, X_test = gaussian(3000), gaussian(3000, seed=1)
    model = PolynomialClassifier().fit(X, concept(X))
    assert model.degree_ in degrees
    assert 1 - model.score(X_test, concept(X_test)) < error


@pytest.mark.parametrize("degree", [2, "auto"])
def test_a_fifth_of_the_labels_flipped_costs_little(degree):
    X = gaussian(8000)
    y = X[:, 0] * X[:, 1] + X[:, 2] > 0
    flipped = y ^ (np.random.default_rng(1).random(len(y)) < 0.2)
    model = PolynomialClassifier(degree).fit(X[:5000], flipped[:5000])
    assert model.score(X[5000:], y[5000:]) > 0.965


def test_probabilities_match_the_true_ones():
    X = gaussian(6000)
    chance = 0.1 + 0.8 * expit(3 * X[:, 0] - X[:, 1] ** 2)
    model = PolynomialClassifier().fit(X, np.random.default_rng(1).random(6000) < chance)
    assert np.abs(model.predict_proba(X)[:, 1] - chance).mean() < 0.025


def test_weights_decide_between_contradictory_rows():
    X = gaussian(500)
    y = X[:, 0] > 0
    both, labels = np.vstack([X, X]), np.append(y, ~y)
    for scale in (1e-6, 1, 1e6):
        weight = scale * np.repeat([0.1, 1], 500)
        assert PolynomialClassifier().fit(both, labels, weight).score(X, ~y) > 0.97
    np.testing.assert_array_equal(
        PolynomialClassifier().fit(both, labels, np.repeat([1, 0], 500)).predict_proba(X),
        PolynomialClassifier().fit(X, y).predict_proba(X),
    )


@pytest.mark.parametrize(
    ("name", "error"), [("magic", 0.155), ("shuttle", 0.004), ("adult", 0.16), ("spambase", 0.07)]
)
def test_real_data(name, error):
    data = split_dataset(RESOURCES / f"{name}.csv.gz", np.random.default_rng(0), 4000, 2000, 4000)
    encoder = TableEncoder().fit(data.X_ref)
    model = PolynomialClassifier().fit(encoder.features(data.X), data.y)
    assert 1 - model.score(encoder.features(data.X_test), data.y_test) < error


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_wide_input_keeps_up_with_logistic_regression(form):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.05, (3000, 300)).astype(float)
    y = X @ rng.normal(size=300) > 0
    ours, peer = (
        model.fit(form(X[:2000]), y[:2000]).score(form(X[2000:]), y[2000:])
        for model in (PolynomialClassifier(), LogisticRegression())
    )
    assert ours > peer - 0.02


def test_a_long_table_with_a_rare_class_is_learned_from_a_sample():
    X = gaussian(150_000, 3)
    y = (X[:, :2] ** 2).sum(axis=1) > 12
    predicted = PolynomialClassifier().fit(X, y).predict(X)
    assert (predicted != y).sum() < 0.05 * y.sum()


@pytest.mark.parametrize(
    ("degree", "labels", "message"),
    [
        (0, [0, 1] * 10, "whole number"),
        (20, [0, 1] * 10, "230,230 features.*degree 10 would fit"),
        (1, ["a", None] * 10, "row 1 is missing"),
        (1, np.array(["a", 1] * 10, dtype=object), "mix text"),
        (1, [0, 1], "2 labels for 20 rows"),
    ],
)
def test_refusals(degree, labels, message):
    with pytest.raises(ValueError, match=message):
        PolynomialClassifier(degree).fit(gaussian(20), labels)


def test_more_terms_than_rows_are_not_memorised():
    X = gaussian(2200, 20)
    flipped = (X[:200, 0] > 0) ^ (np.arange(200) < 20)
    assert PolynomialClassifier(2).fit(X[:200], flipped).score(X[200:], X[200:, 0] > 0) > 0.85
