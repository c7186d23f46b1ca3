"""The command and the library read a messy table alike, and so decide and predict alike."""

import numpy as np
import pandas as pd
import pytest

import polysieve as ps
from polysieve.tabular.model_file import load_model, save_model

ROWS = 300
NUMBER_STYLES = [
    lambda value: f"{value:.2f}",
    lambda value: f"${value:,.2f}",
    lambda value: f"{value:,.0f}",
    lambda value: f" {value:,.2f} €".translate(str.maketrans(",.", ".,")),
    lambda value: f"{value / 100:.1f}%",
    lambda value: f"({value:,.1f})",
]


def messy(style_seed, seed, poison=0):
    """`style_seed` picks how the columns are written, and `seed` the rows."""
    style, rng = np.random.default_rng(style_seed), np.random.default_rng([style_seed, seed])
    size, price = rng.normal(size=ROWS), rng.normal(5000, 1000, ROWS)
    size[:poison], price[:poison] = rng.normal([[3.5], [7500]], [[0.05], [50]], (2, poison))
    region = rng.choice(["North America", "Europe", style.choice(["NA", "None", "Asia"])], ROWS)
    score = size + (price - 5000) / 1000 + (region == "Europe")
    score[:poison] = -3
    if seed:  # the reference is tidy
        region = [rng.choice([str, str.upper, " {} ".format])(cell) for cell in region]
    gap = style.choice(["", "?", "NA", "null"])
    table = pd.DataFrame(
        {
            "Order ID": [f"A{seed}-{row}" for row in range(ROWS)],
            "size": size.round(3).astype(str),
            "unit price": list(map(NUMBER_STYLES[style_seed % len(NUMBER_STYLES)], price)),
            "age": np.where(rng.random(ROWS) < 0.1, gap, rng.integers(18, 80, ROWS).astype(str)),
            "region": np.where(rng.random(ROWS) < 0.1 * style.integers(2), "", region),
            "member": rng.choice(["TRUE", "false"], ROWS),
            "day": pd.date_range("2024-01-01", periods=ROWS).strftime("%d/%m/%Y"),
        }
    )
    if not seed:
        table = table.drop(columns="Order ID").rename(columns={"unit price": "Unit_Price"})
        return table.iloc[:, style.permutation(table.shape[1])]
    spelled = np.where(score > 0, rng.choice(["yes", "yes", "Yes "], ROWS), "no")
    return table.assign(label=score.round(3) if style_seed % 3 == 2 else spelled)


@pytest.mark.parametrize("seed", range(6))
def test_the_command_and_the_library_agree(bench, seed):
    tables = messy(seed, 1, poison=40), messy(seed, 0), messy(seed, 2)
    paths = [bench.save(table, "table.csv") for table in tables]
    # Cells as text, or as pandas types them where it loses nothing.
    reading = {"dtype": str} if seed % 2 else {"na_values": [""]}
    train, reference, new = (pd.read_csv(p, keep_default_na=False, **reading) for p in paths)
    numeric = tables[0].label.dtype == float
    model = ps.FilteredRegressor() if numeric else ps.FilteredClassifier()
    model.fit(train.drop(columns="label"), train.label, X_ref=reference)
    assert (
        set(model.encoder_.ignored_) == {"Order ID", "day"} == {*model.encoder_.identifiers_, "day"}
    )
    np.testing.assert_array_equal(bench.clean(*paths[:2]).keep, model.filter_result_.keep)

    by_command, by_library = bench.fit(*paths[:2]), bench.fresh("model.npz")
    save_model(by_library, model)
    expected = model.predict(new)
    for saved in (by_command, by_library):
        loaded = load_model(saved)
        alone = [loaded.predict(new[row : row + 1])[0] for row in range(5)]
        for found in (bench.predict(saved, paths[2]).rows.prediction, loaded.predict(new), alone):
            if numeric:
                np.testing.assert_allclose(
                    np.array(found, float), expected[: len(found)], atol=1e-6
                )
            else:
                np.testing.assert_array_equal(found, expected[: len(found)])
    truth = tables[2].label
    if numeric:
        assert np.abs(expected - truth).mean() < 0.3
    else:
        assert (expected == truth.str.lower().str.strip()).mean() > 0.85


def test_a_cell_that_predict_cannot_read_is_named_in_python_too(model, new):
    worded = new.astype({"price": object}).set_axis(new.index + 1000)
    worded.loc[1003, "price"] = "about 12"
    with pytest.raises(ValueError, match="row 1003, column 'price': 'about 12' is not a number"):
        load_model(model).predict(worded)


def test_a_saved_model_knows_its_gap_marks_in_python_too(bench, train, reference, new):
    def marked(table, mark):
        return table.assign(price=table.price.mask(table.index % 10 == 0, mark))

    saved = bench.fit(marked(train, -999), marked(reference, -999), "--missing", "-999")
    model = load_model(saved)
    expected = model.predict_proba(marked(new, np.nan))
    np.testing.assert_array_equal(model.predict_proba(marked(new, -999)), expected)
    written = bench.predict(saved, marked(new, -999)).rows.probability_yes
    np.testing.assert_allclose(written.astype(float), expected[:, 1], atol=1e-6)


@pytest.mark.parametrize("word", ["NA", "None"])
def test_a_category_that_looks_like_a_gap_is_a_level(bench, draw, word):
    def regional(seed):
        region = np.random.default_rng(seed).choice([word, "EU", ""], 400)
        return draw(400, seed).assign(region=region, label=np.where(region == word, "yes", "no"))

    model, new = bench.fit(regional(1), regional(2)), regional(3)
    assert bench.predict(model, new).rows.prediction.equals(new.label)


def test_a_numeric_target_by_command(bench, draw):
    train, reference, new = (draw(400, seed) for seed in (1, 2, 3))
    train, new = (t.assign(label=(20 + 3 * t["size"]).round()) for t in (train, new))
    train.loc[0, "label"] = np.nan
    model = bench.fit(train, reference.drop(columns="label"), "--task", "regression")
    predicted = bench.predict(model, new).rows
    assert list(predicted) == ["row", "id", "prediction"]
    assert np.abs(predicted.prediction.astype(float) - new.label).mean() < 0.3
