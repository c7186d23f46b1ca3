"""Files without poison keep their rows, however they differ from the reference."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from polysieve import PolynomialFilter
from polysieve.simulation.harmless import HARMLESS, Samples, make_differ


def judged(X, y, X_ref, **settings):
    return PolynomialFilter(**settings).fit(X_ref).filter(X, y)


@pytest.mark.parametrize("difference", HARMLESS)
def test_a_harmless_difference_loses_no_rows(difference):
    table = pd.read_csv(Path(__file__).parents[2] / "resources/magic.csv.gz")
    table = table.sample(4500, random_state=0).reset_index(drop=True)
    y = table.pop("label").to_numpy()
    clean = Samples(table[:1500], y[:1500], table[1500:3000], table[3000:], y[3000:])
    X, y, X_ref, *_ = make_differ(difference, clean, np.random.default_rng(0))
    result = judged(X, y, X_ref)
    # Where the reference has no rows, a model's wrong guess can pass for evidence.
    assert result.keep.mean() > (0.85 if difference == "reference_lacks_region" else 0.98)
    assert result.verdict != "inseparable"


@pytest.mark.parametrize("with_ids", [True, False])
def test_customers_with_many_rows_are_one_population(with_ids):
    rng = np.random.default_rng(0)

    def visits(first):
        owner = np.repeat(np.arange(400), np.minimum(rng.zipf(1.8, 400), 150))
        table = pd.DataFrame(rng.normal(size=(400, 3)).round(3)[owner], columns=list("abc"))
        table[["d", "e"]] = rng.normal(size=(len(owner), 2))
        return table.assign(customer_id=first + owner) if with_ids else table

    X, X_ref = visits(0), visits(1000)
    result = judged(X, X["a"] * X["b"] + X["d"] > 0, X_ref)
    assert result.verdict in ("clean", "differs") and result.keep.all()


@pytest.mark.parametrize("seed", range(2))
def test_a_later_stretch_of_a_slow_series_is_no_poison(seed):
    noise = np.random.default_rng(seed).normal(size=(5000, 4))
    X, X_ref = np.split(lfilter([0.2], [1, -0.98], noise, axis=0)[1000:], 2)
    assert judged(X, X[:, 0] * X[:, 1] > X[:, 2], X_ref).keep.all()


def test_a_class_that_the_reference_lacks_stays():
    X, X_ref = np.random.default_rng(0).normal(size=(2, 2000, 3))
    y = (X[:, 0] > 0).astype(int)
    X[:6, 1], y[:6] = 1e4 + np.arange(6), 2
    assert judged(X, y, X_ref).keep.all()


def test_a_shifted_quantity_is_kept_and_a_flood_of_false_values_is_not():
    rng = np.random.default_rng(0)
    X, X_ref = rng.normal(size=(2, 1500, 4))
    X[:500] = 0.5 * X[:500] + 1
    y = X[:, 0] + X[:, 1] ** 2 + 0.3 * rng.normal(size=1500)
    assert judged(X, y, X_ref).keep.all()
    y[:500] -= 6
    keep = judged(X, y, X_ref).keep
    assert keep[:500].mean() < 0.1 and keep[500:].mean() > 0.9


@pytest.mark.parametrize(
    ("rows", "own_reference", "settings", "words"),
    [
        (25, False, {}, "under 50"),
        (300, True, {}, "very rows"),
        (300, False, {"selectivity": 8}, "8"),
    ],
)
def test_a_run_that_could_find_nothing_says_so(rows, own_reference, settings, words):
    X, X_ref = np.random.default_rng(0).normal(size=(2, 300, 3))
    result = judged(X[:rows], X[:rows, 0] > 0, X if own_reference else X_ref, **settings)
    assert words in result.unchecked
    assert not judged(X, X[:, 0] > 0, X_ref).unchecked
