import numpy as np
import pytest

from polysieve.polynomials.basis import standard_basis
from polysieve.regression.hypothesis import fit_polynomial_threshold
from polysieve.regression.threshold import optimal_threshold


def error(score, y, weight, threshold):
    return weight @ (np.where(score >= threshold, 1, -1) != y)


@pytest.mark.parametrize("seed", range(30))
def test_the_threshold_is_as_good_as_brute_force_on_tied_scores(seed):
    rng = np.random.default_rng(seed)
    score, y, weight = rng.integers(-3, 4, 25), rng.choice([-1, 1], 25), rng.integers(3, size=25)
    best = min(error(score, y, weight, t) for t in range(-3, 5))
    assert error(score, y, weight, optimal_threshold(score, y, weight)) == best


@pytest.mark.parametrize("level", [0, 1])
def test_rounding_noise_is_not_used_to_split_a_tie(level):
    y = np.repeat([-1, 1], 10)
    assert np.isinf(optimal_threshold(level + 1e-12 * y, y))


def test_a_huge_score_does_not_merge_the_others():
    assert optimal_threshold([0.1, 0.2, 0.4, 1e200], [-1, -1, 1, 1]) == pytest.approx(0.3)


@pytest.mark.parametrize("seed", range(5))
def test_error_is_at_most_half_the_absolute_loss(seed):
    """The inequality behind Theorem A.3."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((400, 3))
    y = np.where(X[:, 0] * X[:, 1] + rng.normal(0.5, 0.5, 400) > 0, 1, -1)
    hypothesis = fit_polynomial_threshold(X, y, standard_basis(3, 2))
    loss = np.abs(y - hypothesis.basis.features(X) @ hypothesis.coef).mean()
    assert np.mean(hypothesis.predict(X) != y) <= loss / 2
