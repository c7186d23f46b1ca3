import io
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from polysieve.encoding.alignment import match_reference
from polysieve.encoding.categories import frequent_levels
from polysieve.encoding.encoder import TableEncoder
from polysieve.encoding.frames import infer_schema
from polysieve.encoding.table import MAX_COLUMNS, MAX_ROWS, dense, take_columns

pytestmark = pytest.mark.filterwarnings("error")


def mixed(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "size": rng.normal(50, 5, rows),
            "income": rng.lognormal(10, 2, rows),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 80, rows)),
            "member": rng.random(rows) < 0.3,
            "colour": rng.choice(["red", "green", "blue", "?"], rows),
            "plan": "basic",
        }
    )


def word_counts(rows, seed, words=3000):
    rng = np.random.default_rng(seed)
    chance = 1 / np.arange(1, words + 1)
    drawn = rng.choice(words, rows * 40, p=chance / chance.sum())
    return sparse.csr_array(
        (np.ones(rows * 40), (np.arange(rows).repeat(40), drawn)), shape=(rows, words)
    )


def embeddings(rows, seed):
    return np.random.default_rng(seed).normal(size=(rows, 200)) / np.arange(1, 201) ** 0.5


@pytest.mark.parametrize("make", [mixed, word_counts, embeddings])
def test_a_row_encodes_alike_alone_in_a_batch_and_after_saving(make):
    encoder, X = TableEncoder().fit(make(400, 0)), make(50, 1)
    file = io.BytesIO()
    np.savez(file, **encoder.to_arrays())
    file.seek(0)
    loaded = TableEncoder.from_arrays(np.load(file, allow_pickle=False))
    encoded = encoder.transform(X)
    assert encoded.shape == (50, len(loaded.sources_))
    np.testing.assert_array_equal(loaded.transform(X), encoded)
    np.testing.assert_allclose(encoder.transform(X[7:8]), encoded[7:8], atol=1e-9)
    np.testing.assert_array_equal(dense(loaded.features(X[7:8])), dense(encoder.features(X))[7:8])


def test_light_tails_are_standardised_and_heavy_ones_become_normal_scores():
    encoder = TableEncoder().fit(reference := mixed(3000, 0))
    encoded = encoder.transform(reference)[:, [*map(encoder.sources_.index, ["size", "income"])]]
    np.testing.assert_allclose(encoded[:, 0], stats.zscore(reference["size"]), atol=1e-9)
    scores = stats.norm.ppf((stats.rankdata(reference["income"]) - 0.5) / 3000)
    assert np.abs(encoded[:, 1] - scores).max() < 0.3


@pytest.mark.parametrize("column", ["size", "income"])
def test_values_beyond_the_reference_stay_beyond_it_in_order_and_bounded(column):
    reference, X = mixed(500, 0), mixed(4, 1)
    encoder = TableEncoder().fit(reference)
    X[column] = [-1.7e308, reference[column].max() * 1.01, reference[column].max() * 2, 1e300]
    j = encoder.sources_.index(column)
    seen, encoded = encoder.transform(reference)[:, j], encoder.transform(X)[:, j]
    assert -20 < encoded[0] < seen.min() < seen.max() < encoded[1] < encoded[2] < encoded[3] < 20


@pytest.mark.parametrize("factor", [1e-300, 1e-9, 1e12, 1e300])
def test_units_do_not_matter(factor):
    X = mixed(500, 0)[["size", "income", "age"]].to_numpy() / [1, 1e4, 1]
    wild = X * [factor, factor, 1]
    np.testing.assert_allclose(
        TableEncoder().fit(wild).transform(wild), TableEncoder().fit(X).transform(X), atol=1e-9
    )


def test_redundant_columns_change_nothing_until_a_row_breaks_their_relation():
    def padded(table):
        dummies = pd.get_dummies(table["colour"], prefix="is")
        total = table["income"] + 1e3 * table["size"]
        return table.assign(one=1.0, copy=table["age"], total=total).join(dummies)

    def plain(table):
        return padded(table).drop(columns=["one", "copy", "total", "is_red"])

    reference, X = mixed(500, 0), mixed(100, 1)
    encoder = TableEncoder().fit(padded(reference))
    expected = TableEncoder().fit(plain(reference)).transform(plain(X))
    np.testing.assert_array_equal(encoder.transform(padded(X)), expected)
    assert encoder.unused_["total"] == "determined by other columns"
    X = padded(X)
    X.loc[3, "total"] += 1e4
    X.loc[4, "one"] = 2
    X.loc[5, "size"] = np.nan
    total, one, gap = encoder.transform(X)[3:6, -1]
    assert min(total, one) > gap == 0
    assert total != one


def test_an_outlier_in_the_reference_fakes_no_relation():
    X = np.random.default_rng(0).normal(size=(300, 3))
    X[0] = 1e300
    assert TableEncoder().fit(X).unused_ == {}


def test_unfamiliar_cells_are_flagged_by_column_and_touch_no_other_row():
    encoder, clean = TableEncoder().fit(mixed(500, 0)), mixed(20, 1)
    X = clean.astype({"size": object})
    X.loc[0, "size"], X.loc[1, "income"] = "twelve", np.inf
    X.loc[2, "colour"], X.loc[3, "plan"], X.loc[4, "size"] = "mauve", "gold", " ? "
    encoded = encoder.transform(X)
    assert len(set(encoded[:4, -1]) - {0}) == 4
    assert encoded[4, -1] == 0
    assert np.isfinite(encoded).all()
    np.testing.assert_allclose(encoded[5:], encoder.transform(clean)[5:], atol=1e-12)


def test_clean_rows_are_not_unfamiliar_where_rare_values_are_common():
    for X in (
        np.random.default_rng(0).random((4000, 100)) < 1 / 1000,
        word_counts(4000, 0, 20_000),
    ):
        flagged = TableEncoder().fit(X[:2000]).transform(X)[:, -1] > 0
        assert flagged[2000:].sum() < 1.2 * flagged[:2000].sum() + 10


@pytest.mark.parametrize("levels", [60, 300, 1000, 3000])
def test_clean_rows_have_rare_categories_no_more_often_than_the_reference(levels):
    codes = np.random.default_rng(0).integers(0, levels, 6000)
    X = pd.DataFrame({"town": [f"town{code}" for code in codes]})
    known = frequent_levels(X["town"][:3000].astype("category"))
    rare = ~X["town"].isin(known).to_numpy()
    assert rare[3000:].sum() < 1.1 * rare[:3000].sum() + 15
    assert len(known) == levels or levels > 300


def test_the_way_a_table_is_typed_does_not_matter():
    reference, X = mixed(400, 0), mixed(30, 1)
    expected = TableEncoder().fit(reference).transform(X)
    for retype in (
        lambda table: table.astype(str),
        lambda table: table.convert_dtypes(),
        lambda table: table.astype({"colour": "category"}),
        lambda table: table.to_numpy(),
        lambda table: table.to_numpy().tolist(),
    ):
        encoded = TableEncoder().fit(retype(reference)).transform(retype(X))
        np.testing.assert_allclose(encoded, expected, atol=1e-9)


RNG = np.random.default_rng(0)
DAYS = pd.Series(pd.date_range("2020-01-01", periods=300, freq="7h"))


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("row", RNG.choice(1000, 300, replace=False), "an identifier"),
        ("customerId", RNG.integers(0, 10**9, 300), "an identifier"),
        ("code", [f"{n:07d}" for n in RNG.choice(10**6, 300, replace=False)], "an identifier"),
        ("key", [f"u{n}" for n in range(300)], "an identifier, or text that rarely repeats"),
        ("note", [f"called back {n} times" for n in range(300)], "free text"),
        ("when", DAYS, "a date or time"),
        ("when", DAYS.dt.strftime("%d.%m.%Y"), "a date or time"),
        ("when", DAYS.dt.strftime("%b %d, %Y"), "a date or time"),
        ("created_at", RNG.uniform(1.6e9, 1.7e9, 300), "a date or time"),
        ("when", 1.7e9 + np.cumsum(np.arange(300) % 7 + 1.5), "a date or time"),
        ("month", DAYS.dt.strftime("%b-%y"), "a date or time"),
        ("Account No.", np.arange(300) ** 3 % 999_983, "an identifier"),
        ("index", np.arange(300) ** 3, "an identifier"),
        ("patient_id", np.arange(300) // 4, "an identifier"),
        ("patientId", [f"P{n // 4}" for n in range(300)], "an identifier"),
        ("tweet_id", 2**62 + np.arange(300), "an identifier"),
        ("population", np.arange(300) ** 3, ""),
        ("floor_number", np.arange(300) % 60, ""),
        ("blank", [None] * 300, "empty in the reference"),
        ("paid", RNG.choice(10**5, 300, replace=False), ""),
        ("index", RNG.integers(0, 10**12, 300), ""),
        ("store_id", RNG.integers(0, 5, 300), ""),
        ("ages", RNG.choice(["10-19", "20-29", "30-39"], 300), ""),
        ("month", RNG.choice(["May", "June"], 300), ""),
    ],
)
def test_columns_that_are_no_features(name, values, reason):
    assert infer_schema(pd.DataFrame({name: values}), {}).columns[0].unused == reason


def test_columns_are_matched_by_name():
    reference, X = mixed(300, 0).assign(id=np.arange(300)), mixed(10, 1)
    encoder = TableEncoder().fit(reference)
    shuffled = X.iloc[:, ::-1].assign(extra=1)
    np.testing.assert_array_equal(encoder.transform(shuffled), encoder.transform(X))
    with pytest.raises(ValueError, match="input lacks the column 'age'"):
        encoder.transform(X.drop(columns="age"))


def test_the_reference_loses_its_label_and_nothing_else():
    X, y = mixed(10, 0), pd.Series(np.arange(10), name="label")
    assert match_reference(X.assign(label=1).iloc[:, ::-1], X, y).equals(X)
    with pytest.raises(ValueError, match="input lacks the column 'other'"):
        match_reference(X.assign(other=1), X, y)
    with pytest.raises(ValueError, match="reference lacks the column 'age'"):
        match_reference(X.drop(columns="age"), X, y)


def test_sparse_input_stays_sparse_and_encodes_like_dense():
    X = word_counts(300, 0, words=400)
    np.testing.assert_allclose(
        TableEncoder().fit(X).features(X).toarray(),
        TableEncoder().fit(X.toarray()).features(X.toarray()),
    )
    X = word_counts(4000, 0, words=10_000)
    tracemalloc.start()
    encoder = TableEncoder().fit(X)
    encoder.transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert encoder.projected_
    assert peak < 8 * 4000 * 10_000 / 4


@pytest.mark.parametrize("form", ["dense", "sparse"])
def test_a_projection_does_not_set_the_reference_apart_from_fresh_rows(form):
    X = np.random.default_rng(0).normal(size=(2000, 384))
    if form == "sparse":
        X = sparse.random(2000, 3000, 0.004, "csr", random_state=np.random.default_rng(0))
    encoded = TableEncoder().fit(X[:1000]).transform(X)
    energy = (encoded[:, :-3] ** 2).sum(axis=1)
    for statistic in (energy, encoded[:, -3], encoded[:, -2]):
        assert abs(statistic[:1000].mean() - statistic[1000:].mean()) < 0.25 * statistic.std()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (np.broadcast_to(0.0, (MAX_ROWS + 1, 1)), "rows; the limit"),
        (sparse.csr_array((2, MAX_COLUMNS + 1)), "columns; the limit"),
        (np.broadcast_to(0.0, (10**6, 10**4)), "cells; the limit"),
        (np.zeros(5), "Reshape"),
        (np.zeros((0, 3)), "empty"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns named 'a'"),
        (pd.DataFrame({"id": np.arange(100)}), "no feature column: 'id' is an identifier"),
        (pd.DataFrame({"tags": [[1], [2]]}), "'tags' holds lists"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(ValueError, match=message):
        TableEncoder().fit(table)


@pytest.mark.parametrize("rank", [0, 1])
def test_a_wide_table_of_low_rank_gives_no_rounding_noise(rank):
    X = np.repeat(rank * np.random.default_rng(0).normal(size=(300, 1)), 1100, axis=1)
    encoded = TableEncoder().fit(X).transform(X)
    assert (encoded.std(axis=0) > 0).sum() == 2 * rank


def test_an_identifier_may_be_in_one_table_only():
    X, X_ref = mixed(50, 0).assign(id=np.arange(50)), mixed(50, 1).assign(when=DAYS, label=0)
    encoder = TableEncoder().fit(match_reference(X_ref, X))
    assert encoder.columns_ == X.columns.tolist()
    assert list(encoder.ignored_) == ["id"]


def test_focusing_brings_a_trigger_word_out_of_the_projection():
    reference, clean = word_counts(1000, 0), word_counts(1000, 1)
    trigger = sparse.csr_array((np.ones(50), (np.arange(50), np.full(50, 2999))), clean.shape)
    encoder = TableEncoder().fit(reference)
    assert encoder.focused(reference, clean).sources_ == encoder.sources_
    focused = encoder.focused(reference, clean + trigger)
    assert focused.sources_ == ["x2999", *encoder.sources_]
    assert (focused.transform(clean + trigger)[:, 0] > 0).sum() in range(50, 55)


def related(rows, seed):
    table = mixed(rows, seed)
    return table.assign(again=table["size"], total=table["size"] + table["age"].fillna(0))


@pytest.mark.parametrize("make", [related, partial(word_counts, words=300), embeddings])
def test_the_order_of_the_columns_changes_nothing(make):
    reference, X = make(400, 0), make(300, 1)
    if make is related:
        X.loc[0, "plan"], X.loc[1, "income"] = "gold", np.inf
    order = np.random.default_rng(0).permutation(X.shape[1])
    encoded = []
    for tables in ((reference, X), [take_columns(table, order) for table in (reference, X)]):
        encoded.append(TableEncoder().fit(tables[0]).focused(*tables).transform(tables[1]))
    np.testing.assert_allclose(*encoded, atol=1e-7)


def test_of_related_columns_the_total_goes_wherever_it_stands():
    a, b, c = np.random.default_rng(0).normal(size=(3, 300))
    table = pd.DataFrame({"total": a + 2 * b - c, "a": a, "b": b, "c": c})
    assert list(TableEncoder().fit(table).unused_) == ["total"]


def test_unused_columns_are_the_same_text_however_they_were_stored():
    encoder = TableEncoder("shop").fit(mixed(100, 0).assign(shop=1))
    for cells in ([7, None, 12], ["7.0", "", " 12"], pd.Categorical([7, None, 12])):
        typed = encoder.typed(mixed(3, 1).assign(shop=cells))
        assert typed["shop"].fillna("gap").tolist() == ["7", "gap", "12"]


def test_a_word_for_a_gap_is_one_with_an_empty_cell_unless_the_reference_has_both():
    def read(*seen):
        encoder = TableEncoder().fit(pd.DataFrame({"region": ["EU", *seen] * 30}))
        typed = encoder.typed(pd.DataFrame({"region": ["NA", None, "null"]}))
        return typed["region"].astype(object).fillna("gap").tolist()

    assert read("NA") == ["NA"] * 3
    assert read("?") == ["gap"] * 3
    assert read("NA", "") == ["NA", "gap", "gap"]


def test_a_placeholder_among_the_references_numbers_is_a_gap():
    table = pd.DataFrame({"x": [*map(str, np.arange(70) / 7), *["not measured"] * 30]})
    with pytest.warns(UserWarning, match="'not measured'"):
        encoder = TableEncoder().fit(table)
    assert encoder.read(table, None)["x"].isna().sum() == 30
