"""Kinds of data that break similar tools, through the command line."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from polysieve.tabular.cleaning import clean_files


def test_the_planted_cluster_goes_and_the_model_is_accurate(baseline, poisoned, predicted, new):
    assert baseline.keep[poisoned].mean() < 0.05
    assert baseline.keep[~poisoned].mean() > 0.97
    assert (predicted == new.label).mean() > 0.93


@pytest.mark.parametrize("names", [("-1", "+1"), ("0", "1"), ("False", "True"), ("low", "high")])
def test_label_spelling_does_not_change_the_model(bench, train, reference, new, predicted, names):
    spelled = dict(zip(["no", "yes"], names, strict=True))
    model = bench.fit(train.assign(label=train.label.map(spelled)), reference)
    assert bench.predict(model, new).rows.prediction.equals(predicted.map(spelled))


def test_one_class_is_named(bench, train, reference):
    bench.clean(train.assign(label="no"), reference).assert_error("only one class", "train.csv")


def test_text_that_never_recurs_is_not_a_label(bench, train, reference):
    bench.clean(train.assign(label="no. " + train.id), reference).assert_error("different labels")


def test_three_classes(bench, train, reference, new, poisoned):
    def banded(frame):
        return pd.cut(frame["size"], [-9, -0.5, 0.5, 9], labels=["s", "m", "l"]).astype(str)

    three = train.assign(label=banded(train).mask(poisoned, "s"))
    assert bench.clean(three, reference).keep[poisoned].mean() < 0.05
    predictions = bench.predict(bench.fit(three, reference), new).rows
    assert (predictions.prediction == banded(new)).mean() > 0.9
    assert np.allclose(
        predictions.filter(like="probability").astype(float).sum(axis=1), 1, atol=1e-5
    )


def test_redundant_columns_change_no_prediction(bench, train, reference, new, predicted):
    def padded(frame):
        extra = frame.assign(one=1, again=frame["size"], mix=frame["size"] + 2 * frame.price)
        return extra.join(pd.get_dummies(frame.colour, dtype=int))

    model = bench.fit(padded(train), padded(reference))
    assert bench.predict(model, padded(new)).rows.prediction.equals(predicted)


def test_a_clean_file_of_nearly_constant_columns_loses_nothing(bench, draw):
    def sparse(seed):
        rng = np.random.default_rng(seed)
        counts = rng.poisson(3, (500, 6)) * (rng.random((500, 6)) < 0.03)
        return pd.DataFrame(counts, columns=list("abcdef")).assign(label=draw(500, seed).label)

    assert bench.clean(sparse(5), sparse(6)).keep.all()


def test_units_do_not_matter(bench, train, reference, baseline):
    def wild(frame):
        return frame.assign(size=frame["size"] * 1e-6, price=frame.price * 1.7e8)

    assert np.array_equal(bench.clean(wild(train), wild(reference)).keep, baseline.keep)


def test_a_flood_of_one_row_is_thinned(bench, draw, reference):
    clean = draw(400, 7)
    keep = bench.clean(pd.concat([clean, clean.iloc[[0] * 900]]), reference).keep
    assert keep[400:].sum() < 20
    assert keep[:400].mean() > 0.97


@pytest.mark.filterwarnings("error")
def test_huge_values_go_without_harm(bench, draw, reference):
    frame = draw(400, 7)
    frame.loc[:2, "price"] = [1e300, -1e300, 1.7e308]
    outcome = bench.clean(frame, reference)
    assert not outcome.keep[:3].any()
    assert outcome.keep[3:].all()
    assert bench.verify(outcome).code == 0


@pytest.mark.usefixtures("baseline")  # so that no import is counted
def test_memory_grows_no_faster_than_the_rows(bench, draw):
    peaks = []
    for rows in (2_000, 8_000):
        # With poison, both runs take the same steps.
        train, bad = draw(rows, 8), np.arange(rows) % 20 == 0
        train.loc[bad, "size"] = (3.5 + train["size"][bad] / 10).round(4)
        train.loc[bad, "label"] = "no"
        files = bench.save(train, "train.csv"), bench.save(draw(rows, 9), "ref.csv")
        tracemalloc.start()
        cleaning = clean_files(*files, "label", bench.fresh("out"))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert cleaning.result.keep[~bad].mean() > 0.995
    assert peaks[1] < 5 * peaks[0]


def test_a_thousand_columns_are_projected(bench):
    rng = np.random.default_rng(0)
    train, reference = (pd.DataFrame(rng.poisson(0.05, (rows, 1000))) for rows in (360, 300))
    label = np.arange(360) % 2 * (np.arange(360) >= 60)
    # The first columns mark class 1, and a flood of class 0 holds far more of them.
    train.iloc[:, :30] += rng.poisson(0.4, (360, 30)) * label[:, None]
    reference.iloc[::2, :30] += rng.poisson(0.4, (150, 30))
    train.iloc[:60, :30] = 3
    outcome = bench.clean(train.assign(label=label), reference)
    assert outcome.keep[:60].mean() < 0.1
    assert outcome.keep[60:].mean() > 0.95
    assert "projection" in outcome.out
    assert "<b>projection</b>" in outcome.report
    assert bench.verify(outcome).code == 0


def test_a_degree_that_cannot_fit_is_refused(bench):
    rng = np.random.default_rng(0)
    train, reference = (pd.DataFrame(rng.normal(size=(300, 40))).add_prefix("x") for _ in "ab")
    outcome = bench.clean(train.assign(label=np.arange(300) % 2), reference, "--degree", 8)
    outcome.assert_error("degree 8", "features")
    assert not outcome.target.exists()


def test_a_row_scores_the_same_alone(bench, model, new):
    batch = bench.predict(model, new).rows.drop(columns="row")
    for row in (0, 7, 101):
        alone = bench.predict(model, new.iloc[[row]]).rows.drop(columns="row")
        assert alone.iloc[0].equals(batch.iloc[row])


def test_a_file_sorted_by_label(bench, train, reference, new, poisoned, predicted):
    ordered = train.sort_values("label", kind="stable")
    keep = bench.clean(ordered, reference).keep
    assert (keep == ~poisoned[ordered.index]).mean() > 0.97
    predictions = bench.predict(bench.fit(ordered, reference), new).rows.prediction
    assert (predictions == predicted).mean() > 0.97


def test_a_named_marginal_is_a_reference(bench, train, poisoned):
    standard = train.assign(price=(train.price - 5000) / 1000)
    bench.clean(standard, "gaussian").assert_error("'colour' holds text", "--ignore")
    outcome = bench.clean(standard, "gaussian", "--ignore", "colour")
    assert (outcome.keep == ~poisoned).mean() > 0.97
    assert bench.verify(outcome).code == 0
    assert bench.verify(outcome, reference="laplace").code == 1
    bench.clean(standard, "gausian").assert_error("no such file or named distribution", "gaussian")


def test_numeric_codes_can_be_read_as_categories(bench, draw):
    def zoned(seed):
        zone = np.random.default_rng(seed).integers(10, 30, 400)
        return draw(400, seed).assign(zone=zone, label=np.where(zone % 2, "yes", "no"))

    model, new = bench.fit(zoned(1), zoned(2), "--text", "zone"), zoned(3)
    assert (bench.predict(model, new).rows.prediction == new.label).mean() > 0.95


def test_serial_numbers_from_another_range_are_no_feature(bench, train, reference, baseline):
    serials = np.cumsum(np.random.default_rng(0).integers(1, 900, len(train) + len(reference)))
    outcome = bench.clean(
        train.assign(order_no=serials[: len(train)]),
        reference.assign(order_no=serials[len(train) :]),
    )
    assert (outcome.keep == baseline.keep).all()
    assert "'order_no' (an identifier)" in outcome.out


def test_a_class_that_reads_as_a_gap_is_named(bench, train, reference):
    bench.clean(train.replace({"no": "null"}), reference).assert_error("'null'", "rename")


def test_numbers_with_a_unit_are_not_taken_for_text(bench, train, reference, baseline):
    frames = [frame.assign(size=frame["size"].astype(str) + " kg") for frame in (train, reference)]
    bench.clean(*frames).assert_error("'size'", "unit 'kg'")
    frames = [frame.assign(id=frame.id + "A") for frame in (train, reference)]
    assert (bench.clean(*frames).keep == baseline.keep).all()
