import numpy as np
import pytest
from scipy import stats

from polysieve.simulation.marginals import MARGINALS, sample_marginal
from polysieve.simulation.shifts import SHIFTS, UNSUPPORTED, sample_shifted

LAWS = {
    "gaussian": stats.norm(),
    "laplace": stats.laplace(scale=2**-0.5),
    "logistic": stats.logistic(scale=3**0.5 / np.pi),
    "uniform": stats.uniform(-(3**0.5), 12**0.5),
}


@pytest.mark.parametrize("name", MARGINALS)
def test_moments(name):
    X = sample_marginal(name, 50_000, 3, np.random.default_rng(0))
    rho = 0.6 if name == "correlated" else 0
    expected = [[1, rho, rho**2], [rho, 1, rho], [rho**2, rho, 1]]
    np.testing.assert_allclose(X.mean(axis=0), 0, atol=0.02)
    np.testing.assert_allclose(np.cov(X.T), expected, atol=0.04)


@pytest.mark.parametrize("name", LAWS)
def test_law(name):
    X = sample_marginal(name, 20_000, 1, np.random.default_rng(0))
    assert stats.kstest(X[:, 0], LAWS[name].cdf).pvalue > 1e-3


def gaining_event(shift, marginal, X, distance):
    """The set on which the shifted law exceeds the target, and the target's mass there."""
    if shift == "far":
        return np.isclose(np.linalg.norm(X, axis=1), 8 + 5**0.5, atol=1e-9), 0
    if shift == "cluster":
        return X[:, 0] == 5, 0
    if shift == "subcube":
        return (X[:, :4] > 0).all(axis=1), 1 / 16
    if shift == "tilted":
        return X[:, 0] > 0, 0.5
    return X[:, 0] > LAWS.get(marginal, LAWS["laplace"]).ppf(distance), 1 - distance


@pytest.mark.parametrize("distance", [0.05, 0.4])
@pytest.mark.parametrize(
    ("shift", "marginal"), [(s, m) for s in SHIFTS for m in MARGINALS if (s, m) not in UNSUPPORTED]
)
def test_shift_moves_exactly_its_distance(shift, marginal, distance):
    X = sample_shifted(shift, marginal, distance, 30_000, 5, np.random.default_rng(1))
    event, target_mass = gaining_event(shift, marginal, X, distance)
    assert X.shape == (30_000, 5)
    assert event.mean() - target_mass == pytest.approx(distance, abs=0.012)
    assert marginal != "cube" or set(X.ravel()) == {-1, 1}


@pytest.mark.parametrize("shift", ["subcube", "tilted"])
def test_total_variation_over_every_point_of_the_cube(shift):
    X = sample_shifted(shift, "cube", 0.3, 100_000, 5, np.random.default_rng(2))
    frequency = np.bincount((X > 0) @ 2 ** np.arange(5), minlength=32) / len(X)
    assert np.abs(frequency - 1 / 32).sum() / 2 == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(
    ("shift", "marginal", "distance", "rows", "message"),
    [
        ("far", "cube", 0.1, 10, "subcube, tilted"),
        ("tilted", "gaussian", 0.6, 10, "0.5 at most"),
        ("subcube", "cube", 0.95, 10, "at most"),
        ("truncated", "gaussian", 1, 10, "distance"),
        ("far", "normal", 0.1, 10, "gaussian"),
        ("far", "gaussian", 0.1, 0, "at least 1"),
    ],
)
def test_bad_requests(shift, marginal, distance, rows, message):
    with pytest.raises(ValueError, match=message):
        sample_shifted(shift, marginal, distance, rows, 5, np.random.default_rng(0))


@pytest.mark.parametrize("distance", [0.1, 0.7])
@pytest.mark.parametrize("name", LAWS)
def test_truncation_is_at_the_exact_quantile(name, distance):
    X = sample_shifted("truncated", name, distance, 20_000, 1, np.random.default_rng(0))
    assert distance <= LAWS[name].cdf(X.min()) < distance + 5e-4
