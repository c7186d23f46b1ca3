"""Kinds of input that users bring, each through the filter and the model together."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import polysieve as ps

pytestmark = pytest.mark.filterwarnings("error")

ROWS, POISON = 1000, 150


def gaussian(seed, rows=ROWS):
    return np.random.default_rng(seed).normal(size=(rows, 4))


def concept(X):
    return X[:, 0] + X[:, 1] * X[:, 2] > 0


def fit(X, y, X_ref, **settings):
    return ps.FilteredClassifier(**settings).fit(X, y, X_ref=X_ref)


X_REF, X_NEW, X = gaussian(1), gaussian(2), gaussian(0)
Y = concept(X)
X[:POISON], Y[:POISON] = [-2, 1, -1, 0] + X[:POISON] / 10, True


@pytest.fixture(scope="module")
def plain():
    model = fit(X, Y, X_REF)
    assert model.score(X_NEW, concept(X_NEW)) > 0.96
    return model


@pytest.mark.parametrize("names", [(-1, 1), (0, 1), (-1.0, 1.0), ("no", "yes"), ("spam", "ham")])
def test_labels_in_any_spelling(plain, names):
    def spell(y):
        return np.where(y, names[1], names[0])

    predicted = fit(X, spell(Y), X_REF).predict(X_NEW)
    np.testing.assert_array_equal(predicted, spell(plain.predict(X_NEW)), strict=True)


def test_one_class_only():
    with pytest.raises(ValueError, match="one class only"):
        fit(X, np.ones(ROWS), X_REF)


def test_more_than_two_classes():
    y = X[:, :3].argmax(axis=1)
    y[:POISON] = 0
    model = fit(X, y, X_REF)
    assert model.filter_result_.keep[:POISON].mean() < 0.1
    assert model.score(X_NEW, X_NEW[:, :3].argmax(axis=1)) > 0.92
    with pytest.raises(ValueError, match="BoundedContaminationLearner"):
        ps.BoundedContaminationLearner(degree=2, epsilon=0.1).fit(X, y, X_ref=X_REF)


def test_constant_duplicated_and_collinear_columns(plain):
    def padded(X):
        return np.column_stack([np.full(len(X), 7), X, X[:, 1], X[:, 0] - 2 * X[:, 3]])

    predicted = fit(padded(X), Y, padded(X_REF)).predict(padded(X_NEW))
    np.testing.assert_array_equal(predicted, plain.predict(X_NEW))


def test_a_full_set_of_dummies():
    def predict(levels):
        def padded(X):
            return np.column_stack([X[:, :3], np.eye(3)[np.digitize(X[:, 3], [-0.5, 0.5]), levels]])

        return fit(padded(X), Y, padded(X_REF)).predict(padded(X_NEW))

    full = predict(slice(None))
    np.testing.assert_array_equal(full, predict(slice(2)))
    assert (full == predict(slice(1, None))).mean() > 0.99


def test_a_clean_file_of_nearly_all_zeros_loses_nothing():
    rng = np.random.default_rng(0)
    share = np.geomspace(0.0005, 0.1, 30)
    table = rng.exponential(size=(2 * ROWS, 30)) * (rng.random((2 * ROWS, 30)) < share)
    y = table[:, -2:].sum(axis=1) > 0
    model = fit(table[:ROWS], y[:ROWS], table[ROWS:])
    assert model.filter_result_.keep.all()
    assert model.score(table[ROWS:], y[ROWS:]) > 0.97


def test_a_trigger_in_a_column_that_the_reference_holds_constant():
    trigger = np.arange(ROWS) < 30
    clean = gaussian(3)
    table, X_ref = np.column_stack([clean, trigger]), np.column_stack([X_REF, np.zeros(ROWS)])
    keep = fit(table, concept(clean) | trigger, X_ref).filter_result_.keep
    np.testing.assert_array_equal(keep, ~trigger)


def test_wild_units(plain):
    def wild(X):
        return X * [1e11, 1e-6, 1, 1] + [5e11, 0, 1e6, 0]

    model = fit(wild(X), Y, wild(X_REF))
    np.testing.assert_array_equal(model.filter_result_.keep, plain.filter_result_.keep)
    np.testing.assert_array_equal(model.predict(wild(X_NEW)), plain.predict(X_NEW))


def test_a_flood_of_one_row_is_thinned():
    clean = gaussian(3)
    table = np.vstack([clean, np.tile([1.0, 0, 0, 0], (4 * ROWS, 1))])
    model = fit(table, np.append(concept(clean), np.zeros(4 * ROWS, bool)), X_REF)
    assert model.filter_result_.weight[ROWS:].sum() < 20
    assert model.score(X_NEW, concept(X_NEW)) > 0.96


def test_most_rows_identical_in_the_reference_too():
    table, X_ref = gaussian(3), X_REF.copy()
    table[:800] = X_ref[:800] = 0.5
    model = fit(table, concept(table), X_ref)
    assert model.filter_result_.keep.all()
    assert model.score(X_NEW, concept(X_NEW)) > 0.9


def test_a_few_enormous_values():
    table = gaussian(3)
    y = concept(table)
    table[[0, 1, 2], [0, 1, 2]] = [1e300, -1.7e308, np.inf]
    model = fit(table, y, X_REF)
    np.testing.assert_array_equal(model.filter_result_.keep, np.arange(ROWS) > 2)
    np.testing.assert_array_equal(model.predict(X_NEW), fit(table[3:], y[3:], X_REF).predict(X_NEW))
    assert np.isfinite(model.predict_proba(table)).all()


def test_memory_grows_no_faster_than_the_rows():
    def peak(rows):
        table, X_ref = gaussian(3, rows), gaussian(4, rows)
        tracemalloc.start()
        fit(table, concept(table), X_ref, degree=2)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(60_000) < 12 * peak(6_000)


@pytest.mark.parametrize("form", ["embeddings", "counts"])
def test_thousands_of_columns(form):
    rng = np.random.default_rng(0)
    y = rng.random(3 * ROWS) < 0.5
    if form == "embeddings":
        table = rng.normal(size=(3 * ROWS, 1000)) + np.outer(y, rng.normal(0, 0.2, 1000))
        table[:POISON] = table[0] + table[:POISON] / 10
    else:
        words = (rng.zipf(1.3, (3 * ROWS, 30)) + 3 * y[:, None]) % 5000
        words[:POISON, :20] = np.arange(4000, 4020)
        rows = np.arange(3 * ROWS).repeat(30)
        table = sparse.csr_array((np.ones(len(rows)), (rows, words.ravel())), (3 * ROWS, 5000))
    y[:POISON] = ~y[0]
    model = fit(table[:ROWS], y[:ROWS], table[ROWS : 2 * ROWS])
    assert model.encoder_.projected_
    assert model.filter_result_.keep[:POISON].mean() < 0.1
    assert model.filter_result_.keep[POISON:].mean() > 0.97
    assert model.score(table[2 * ROWS :], y[2 * ROWS :]) > 0.95


def test_a_degree_that_cannot_fit():
    with pytest.raises(ValueError, match=r"[\d,]+ features.*degree \d+ would fit"):
        fit(X, Y, X_REF, degree=35)


def test_one_row_alone_or_in_a_batch(plain):
    batch = np.vstack([X_NEW[:20], np.full(4, 1e300)])
    alone = [plain.decision_function(row[None])[0] for row in batch]
    np.testing.assert_allclose(alone, plain.decision_function(batch), atol=1e-9)


def test_a_file_sorted_by_label(plain):
    order = np.argsort(Y, kind="stable")
    model = fit(X[order], Y[order], X_REF[np.argsort(concept(X_REF), kind="stable")])
    assert model.score(X_NEW, concept(X_NEW)) > plain.score(X_NEW, concept(X_NEW)) - 0.01


def test_the_filter_alone_ignores_the_label_column_of_a_reference(plain):
    names = list("abcd")
    X_ref = pd.DataFrame(X_REF, columns=names).assign(label=concept(X_REF))
    table, y = pd.DataFrame(X, columns=names), pd.Series(Y, name="label")
    keep = ps.PolynomialFilter().fit(X_ref).filter(table, y).keep
    np.testing.assert_array_equal(keep, plain.filter_result_.keep)
