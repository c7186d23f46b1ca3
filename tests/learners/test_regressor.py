import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import QuantileRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from polysieve import FilteredRegressor
from polysieve.learners.polynomial_regressor import PolynomialRegressor


def gaussian(seed, rows=1000, columns=4):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def noise(seed, rows=1000):
    return 0.1 * np.random.default_rng(seed + 100).standard_t(2, rows)


def error(model, X, truth):
    return np.abs(model.predict(X) - truth).mean()


@parametrize_with_checks([FilteredRegressor(reference="gaussian")])
@pytest.mark.filterwarnings("ignore:The data cannot show")
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_degree_one_is_median_regression():
    X, weight = gaussian(0, 201), np.linspace(0.5, 2, 201)
    y = X @ [1, -2, 0, 3] + 10 * noise(0, 201)
    expected = QuantileRegressor(alpha=0).fit(X, y, weight).predict(X)
    np.testing.assert_allclose(
        PolynomialRegressor(1).fit(X, y, weight).predict(X), expected, atol=1e-5
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "truth",
    [
        lambda X: 3 + X[:, 0] - 2 * X[:, 1],
        lambda X: X[:, 0] * X[:, 1] + X[:, 2] ** 2,
        lambda X: X[:, 0] ** 3 - 3 * X[:, 0] + X[:, 1],
    ],
)
def test_terms_are_found_where_they_help(truth, seed):
    X, new = gaussian(seed), gaussian(seed + 10)
    y = truth(X) + noise(seed)
    y[:5] = 1e200
    assert error(PolynomialRegressor().fit(X, y), new, truth(new)) < 0.08


def test_a_target_proportional_to_a_heavy_tailed_column():
    X, X_ref, new = (np.exp(1.5 * gaussian(seed)) for seed in range(3))
    model = FilteredRegressor().fit(X, 7 * X[:, 0] + noise(0), X_ref=X_ref)
    assert error(model, new, 7 * new[:, 0]) < 0.05


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_many_columns(form):
    X, new = (gaussian(seed, 600, 300) * (gaussian(seed + 5, 600, 300) > 0.5) for seed in (0, 1))
    slopes = np.append([5, -5], np.full(298, 0.2))
    model = PolynomialRegressor().fit(form(X), X @ slopes + noise(0, 600))
    assert error(model, form(new), new @ slopes) < 0.25 * np.abs(new @ slopes).mean()


def test_the_model_round_trips_through_plain_arrays():
    X, X_ref = (pd.DataFrame(gaussian(seed), columns=list("abcd")) for seed in (0, 1))
    model = FilteredRegressor().fit(X, X.a * X.b + noise(0), X_ref=X_ref)
    np.savez(file := io.BytesIO(), **model.to_arrays())
    file.seek(0)
    loaded = FilteredRegressor.from_arrays(np.load(file, allow_pickle=False))
    np.testing.assert_array_equal(loaded.predict(X_ref.iloc[:, ::-1]), model.predict(X_ref))
    assert model.estimator_.degree_ >= 2
