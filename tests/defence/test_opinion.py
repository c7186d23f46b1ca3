"""The screens' own forest."""

import warnings

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from polysieve.defence.screens import opinion


@pytest.mark.parametrize("width", [1, 3])
def test_the_forest_is_scikit_learns_but_leaves_the_warnings_filters_alone(monkeypatch, width):
    rng = np.random.default_rng(width)
    X, targets, rows = rng.random((80, 4), np.float32), rng.random((80, width)), np.arange(60)
    forest = ExtraTreesRegressor(16, min_samples_leaf=3, max_features=3, random_state=5)
    expected = forest.fit(X[rows], targets[rows].squeeze()).predict(X).reshape(80, width)
    monkeypatch.delattr(warnings, "resetwarnings")
    assert np.allclose(opinion._forest_scores(X, targets, rows, 5), expected)
