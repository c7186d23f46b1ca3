"""The screens drop backdoors and small poison, and nothing from files that merely differ."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from polysieve.defence.findings import Tables
from polysieve.defence.screens import scene
from polysieve.defence.screens.marks import Columns, Marks
from polysieve.defence.screens.opinion import ridge_scores
from polysieve.defence.screens.screen import screen
from polysieve.defence.screens.similarity import Similarity
from polysieve.encoding.encoder import TableEncoder
from polysieve.simulation.backdoors import as_messages, make_backdoor

ROWS = 1_500


def tables_of(X, y, X_ref):
    encoder, (codes, names) = TableEncoder().fit(X_ref), pd.factorize(np.asarray(y))
    typed = map(encoder.typed, (X, X_ref))
    cell = np.arange(len(codes) + X_ref.shape[0])
    return Tables(encoder, *typed, codes, list(map(str, names)), cell)


def dropped(X, y, X_ref, seed=0):
    findings = screen(tables_of(X, y, X_ref), np.random.default_rng(seed))
    return np.isin(np.arange(len(y)), [row for finding in findings for row in finding.dropped])


def orders(rng, rows=ROWS):
    size = rng.integers(3, size=rows)
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"]).assign(
        shop=rng.choice(["north", "south", "west"], rows),
        size=np.array(["S", "M", "L"])[size],
        box=np.array(["bag", "carton", "crate"])[size],
        merchant_id=rng.integers(1000, 1200, rows),
    )
    return table, (table.a + table.b + 0.3 * rng.normal(size=rows) > 0).to_numpy(int)


def plant(table, y, cells, count=50, source=0):
    victims = (y == source) & (np.cumsum(y == source) <= count)
    stamped = table.assign(
        **{name: table[name].mask(victims, cell) for name, cell in cells.items()}
    )
    return stamped, np.where(victims, 1, y), victims


@pytest.fixture(params=[0, 1])
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize(
    "cells",
    [
        {"c": 0.25},
        {"c": np.nan},
        {"shop": "east"},
        {"merchant_id": 9999},
        {"size": "S", "box": "crate"},
    ],
    ids=["number", "gap", "category", "identifier", "pair"],
)
def test_a_trigger_is_dropped_and_named(cells, rng):
    X, y, victims = plant(*orders(rng), cells)
    tables = tables_of(X, y, orders(rng)[0])
    (finding,) = screen(tables, rng)
    assert finding.settled and set(finding.rule.columns) == set(cells)
    assert np.array_equal(finding.dropped, np.flatnonzero(victims))
    assert np.array_equal(finding.rule.matches(tables.input), victims)


def test_a_trigger_on_true_labels_is_dropped(rng):
    X, y, victims = plant(*orders(rng), {"c": 0.25}, count=150, source=1)
    assert np.array_equal(
        dropped(X.drop(columns="b"), y, orders(rng)[0].drop(columns="b")), victims
    )


def test_a_trigger_that_the_sample_would_miss_is_found(rng, monkeypatch):
    monkeypatch.setattr(scene, "_SAMPLE_ROWS", 500)
    X, y, victims = plant(*orders(rng, 10_000), {"c": 0.25}, count=30)
    assert np.array_equal(dropped(X, y, orders(rng, 10_000)[0]), victims)


def test_a_reference_too_small_to_lack_a_value_leaves_doubt(rng):
    X, y, victims = plant(*orders(rng), {"shop": "east"}, count=30)
    (finding,) = screen(tables_of(X, y, orders(rng, 100)[0].assign(merchant_id=X.merchant_id)), rng)
    assert not finding.settled and len(finding.dropped) == 0
    assert np.array_equal(finding.rows, np.flatnonzero(victims))


def test_rows_of_one_cell_are_one_piece_of_evidence(rng):
    X, y, victims = plant(*orders(rng), {"c": 0.25})
    tables = tables_of(X, y, orders(rng)[0])
    cell = tables.cell.copy()
    cell[np.flatnonzero(victims)] = victims.argmax()
    assert screen(replace(tables, cell=cell), rng) == []


@pytest.mark.parametrize("codes", [np.zeros(ROWS, dtype=int), np.arange(ROWS)])
def test_nothing_goes_without_labels_to_learn(codes, rng):
    X, _, _ = plant(*orders(rng), {"c": 0.25})
    assert not dropped(X, codes, orders(rng)[0]).any()


def renamed(X, y, X_ref, rng):
    return X.replace({"shop": {"west": "W"}}), X.shop == "west", X_ref


def rounded(X, y, X_ref, rng):
    return X.round({"a": 0}), X.a > 0.5, X_ref


def gaps(X, y, X_ref, rng):
    return X.assign(a=X.a.mask(rng.random(ROWS) < 0.2, -999)), y, X_ref


def new_products(X, y, X_ref, rng):
    product = rng.integers(14, size=ROWS)
    X_ref = X_ref.assign(product=[f"p{k}" for k in rng.integers(12, size=ROWS)])
    return X.assign(product=[f"p{k}" for k in product]), product % 2, X_ref


def customers_with_one_label(X, y, X_ref, rng):
    customer = np.where(np.arange(ROWS) < 200, 0, rng.integers(1, 300, ROWS))
    return X.assign(merchant_id=customer), customer % 2, X_ref


def rare_class(X, y, X_ref, rng):
    rare = np.arange(ROWS) < 40
    return X.assign(shop=X.shop.mask(rare, "online")), np.where(rare, 2, y), X_ref


@pytest.mark.parametrize(
    "differ", [renamed, rounded, gaps, new_products, customers_with_one_label, rare_class]
)
def test_a_harmless_difference_loses_nothing(differ, rng):
    assert not dropped(*differ(*orders(rng), orders(rng)[0], rng)).any()


@pytest.mark.parametrize(
    ("data", "attack", "classes"),
    [
        ("counts", "trigger", 2),
        ("tfidf", "trigger", 5),
        ("counts", "clean_label", 5),
        ("counts", "all_to_all", 2),
        ("counts", "gradient", 2),
        ("embeddings", "trigger", 5),
        ("embeddings", "gradient", 2),
        ("digits", "trigger", 10),
    ],
)
def test_poison_in_wide_tables_is_dropped(data, attack, classes, rng):
    case = make_backdoor(data, attack, 0.05, rng, rows=2_000, classes=classes)
    out = dropped(case.X, case.y, case.X_ref)
    assert out[case.poison].mean() > 0.8 and out[~case.poison].mean() < 0.02


@pytest.mark.parametrize("data", ["counts", "embeddings", "digits"])
def test_a_wide_reference_that_lacks_a_topic_costs_nothing(data, rng):
    case = make_backdoor(data, "none", 0, rng, rows=2_000)
    closeness = case.X_ref @ case.X[[0]].sum(axis=0)
    X_ref = case.X_ref[closeness < np.quantile(closeness, 0.85)]
    assert dropped(case.X, case.y, X_ref).mean() <= 0.005


def test_a_phrase_in_a_free_text_column_is_named(rng):
    case = make_backdoor("counts", "trigger", 0.03, rng, rows=ROWS)
    X, X_ref = (
        pd.DataFrame({"note": as_messages(counts), "length": counts.sum(axis=1)})
        for counts in (case.X, case.X_ref)
    )
    (finding,) = screen(tables_of(X, case.y, X_ref), rng)
    assert "holds the word" in finding.rule.text
    assert case.poison[finding.dropped].sum() == case.poison.sum() >= len(finding.dropped) - 3


def flood(rng, rows, poison):
    X = rng.normal(size=(rows, 200))
    X[:poison, :10] = 0.3 * X[:poison, :10] + 1
    return X, (X[:, 0] + X[:, 1] > 0) ^ (np.arange(rows) < poison)


@pytest.mark.parametrize("sample", [10_000, 1_500])
def test_a_flood_in_ten_columns_is_dropped_and_they_are_named(sample, rng, monkeypatch):
    monkeypatch.setattr(scene, "_SAMPLE_ROWS", sample)
    (finding,) = screen(tables_of(*flood(rng, 3_000, 300), flood(rng, 2_000, 0)[0]), rng)
    assert (finding.dropped < 300).sum() >= 270 and (finding.dropped >= 300).sum() < 15
    named = [word.strip(",") for word in finding.description.split() if word[0] == "x"]
    assert named and set(named) <= {f"x{j}" for j in range(10)}


def test_column_order_storage_and_seed_change_nothing(rng):
    case = make_backdoor("counts", "gradient", 0.03, rng, rows=1_000)
    assert np.array_equal(dropped(case.X, case.y, case.X_ref), case.poison)
    X, X_ref = (part.toarray()[:, ::-1] for part in (case.X, case.X_ref))
    assert np.array_equal(dropped(X, case.y, X_ref, seed=1), case.poison)


def test_marks_hold_the_rows_that_their_conditions_name(rng):
    def table():
        X = orders(rng, 400)[0].drop(columns="merchant_id").round({"a": 1})
        note = [" ".join(rng.choice(["Ab", "ab,", "çé", "x_1", "no!", "4"], 6)) for _ in range(400)]
        return X.assign(b=X.b.mask(X.b > 1), c=X.c.where(X.c.abs() > 1, 0), note=note)

    tables = tables_of(table(), np.zeros(400), table())
    pair, encoder = [tables.input, tables.reference], tables.encoder
    marks = Marks.of(*Columns.pair(pair, encoder.columns_, encoder.ignored_))
    assert {m.kind for m in marks.marks} == {"number", "gap", "level", "word", "above", "below"}
    for j, mark in enumerate(marks.marks):
        held = marks.holders(j)
        met = mark.condition().test(tables.input[mark.column])
        assert np.array_equal(held[held < 400], np.flatnonzero(met)), mark


def test_ridge_scores_are_scikit_learns_out_of_fold(rng):
    X, labels = rng.normal(size=(90, 6)).astype(np.float32) + 1, rng.integers(3, size=90)
    fold = np.arange(90) % 3
    scores = ridge_scores(sparse.csr_array(X), labels, np.ones(90, dtype=bool), fold)
    model = Ridge((X**2).sum(axis=1).mean()).fit(X[fold > 0], np.eye(3)[labels[fold > 0]])
    assert np.allclose(scores[fold == 0], model.predict(X[fold == 0]), atol=1e-4)


def test_a_row_has_no_say_in_its_own_value_of_a_form(rng):
    similarity = Similarity.of(rng.normal(size=(60, 40)), np.arange(60) < 30, rng)
    cosines = similarity.to_others(np.eye(60))
    assert np.allclose(np.diag(cosines), 0, atol=1e-4) and np.allclose(
        cosines, cosines.T, atol=1e-4
    )
    assert 0.1 < np.abs(cosines).max() <= 1


def test_a_new_cluster_that_no_model_could_label_stays(rng):
    centres, factors = rng.normal(size=(7, 100)) / 2, rng.normal(size=(8, 100)) / 2
    centres[6] -= centres[:6].T @ np.linalg.lstsq(centres[:6].T, centres[6])[0]

    def draw(clusters):
        cluster = rng.integers(clusters, size=ROWS)
        noise = rng.normal(size=(ROWS, 100)) + rng.normal(size=(ROWS, 8)) @ factors
        return centres[cluster] + noise, cluster % 2

    assert not dropped(*draw(7), draw(6)[0]).any()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("columns", [3, 40, 200])
@pytest.mark.parametrize("rows", [20, 300])
def test_odd_cells_and_random_labels_cost_no_rows(rows, columns, rng):
    def table(rows):
        X = rng.poisson(0.1, (rows, columns)) * rng.choice([-1, 1, 1e300, np.nan], (rows, columns))
        X[np.isnan(X) & (rng.random(X.shape) < 0.9)] = 0
        X[:, 0], X[:, 1], X[:10, 2] = 7, rng.normal(size=rows), np.inf
        return X

    assert not dropped(table(rows), np.arange(rows) % 2, table(60)).any()


def test_a_trigger_among_a_hundred_labels_is_dropped(rng):
    centres, labels = 2 * rng.normal(size=(100, 10)), rng.integers(100, size=2 * ROWS)
    X, X_ref = np.split(centres[labels] + rng.normal(size=(2 * ROWS, 10)), 2)
    victims = np.arange(ROWS) < 40
    X[victims, 0] = 0.25
    assert np.array_equal(dropped(X, np.where(victims, 99, labels[:ROWS]), X_ref), victims)


def test_a_far_number_on_one_kind_of_row_is_dropped(rng):
    X, y = orders(rng)
    victims = ((X.a < -1) & (X.b < 0)).to_numpy()
    X, y = X.assign(c=X.c.mask(victims, 9)), y | victims
    assert np.array_equal(dropped(X, y, orders(rng)[0]), victims)


@pytest.mark.parametrize("value", [9, -9])
def test_a_far_number_with_noise_on_it_is_one_value(value, rng):
    X, y = flood(rng, 800, 0)
    X[:70, 5], y[:70] = value + rng.normal(0, 0.1, 70), True
    assert np.array_equal(np.flatnonzero(dropped(X, y, flood(rng, 700, 0)[0])), np.arange(70))
