"""Labels that were changed in place, which crowd nothing."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from polysieve import PolynomialFilter

ROWS = 1500


def tables(seed=0):
    X, X_ref = np.random.default_rng(seed).normal(size=(2, ROWS, 5))
    y, truth = (np.digitize(Z[:, 0] + Z[:, 1], [-0.6, 0.6]) for Z in (X, X_ref))
    return X, y, X_ref, truth


def first(truth, count):
    return np.where(np.arange(ROWS) < count, truth, np.nan)


CHANGES = {
    "region": lambda X, y: np.where(X[:, 2] + X[:, 3] > 1, (y + 1) % 3, y),
    "two classes": lambda X, y: np.where((X[:, 4] > 0.3) & (y < 2), 1 - y, y),
}


@pytest.mark.parametrize("change", CHANGES)
def test_trusted_labels_expose_and_mend_them(change):
    X, y, X_ref, truth = tables()
    given = CHANGES[change](X, y)
    assert PolynomialFilter().fit(X_ref).filter(X, given).keep.all()
    result = PolynomialFilter().fit(X_ref, first(truth, 300)).filter(X, given)
    assert result.verdict == "filtered" and {group.kind for group in result.groups} == {"labels"}
    assert result.keep[given != y].mean() < 0.2 and result.keep[given == y].mean() > 0.95
    assert np.mean([y[row] == label for row, label in result.suggested.items()]) > 0.85
    assert result.measured.labels == 60
    assert result.measured.cleaned < result.measured.unfiltered


def test_labels_that_measure_decide_nothing():
    X, y, X_ref, truth = tables()
    y_ref, given = first(truth, 200), CHANGES["region"](X, y)
    honest = PolynomialFilter().fit(X_ref, y_ref).filter(X, given)
    y_ref[4::5] = (y_ref[4::5] + 1) % 3
    spoiled = PolynomialFilter().fit(X_ref, y_ref).filter(X, given)
    assert np.array_equal(honest.keep, spoiled.keep)
    assert spoiled.measured.cleaned > 0.7 > 0.3 > honest.measured.cleaned


@pytest.mark.parametrize("count", [1, 60, ROWS])
def test_a_noisy_but_honest_file_loses_nothing(count):
    X, y, X_ref, truth = tables(1)
    rng = np.random.default_rng(2)
    y, truth = (np.where(rng.random(ROWS) < 0.2, rng.integers(3, size=ROWS), v) for v in (y, truth))
    assert PolynomialFilter().fit(X_ref, first(truth, count)).filter(X, y).keep.all()


def test_labels_from_one_corner_say_nothing_about_the_rest():
    X, y, X_ref, truth = tables()
    corner = np.where(X_ref[:, 0] + X_ref[:, 1] > 2, truth, np.nan)
    assert PolynomialFilter().fit(X_ref, corner).filter(X, y).keep.all()


def test_without_them_flips_are_ranked_counted_and_kept():
    X, y, X_ref, _ = tables()
    flipped = np.random.default_rng(3).random(ROWS) < 0.2
    sieve = PolynomialFilter().fit(X_ref)
    result, honest = sieve.filter(X, (y + flipped) % 3), sieve.filter(X, y)
    assert result.keep.all() and len(result.review) and not len(honest.review)
    assert average_precision_score(flipped, result.label_doubt) > 0.8
    assert result.wrong_label_share == pytest.approx(0.2, abs=0.06)
    assert honest.wrong_label_share < 0.01
