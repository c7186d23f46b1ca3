from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polysieve.simulation.adversaries import ADVERSARIES
from polysieve.simulation.contamination import contaminate
from polysieve.simulation.datasets import DATASETS, split_dataset
from polysieve.simulation.latent import Latent

RESOURCES = Path(__file__).parents[2] / "resources"


@cache
def split(name):
    return split_dataset(RESOURCES / DATASETS[name], np.random.default_rng(0), 400, 300, 200)


def test_parts_are_disjoint_and_keep_their_labels(tmp_path):
    pd.DataFrame({"id": range(100), "label": [0] * 50 + [1] * 50}).to_csv(
        tmp_path / "t.csv", index=False
    )
    parts = split_dataset(tmp_path / "t.csv", np.random.default_rng(0), train_rows=1000)
    assert sorted([*parts.X.id, *parts.X_ref.id, *parts.X_test.id]) == list(range(100))
    assert list(parts.X_ref.columns) == ["id"]
    for X, y in [(parts.X, parts.y), (parts.X_test, parts.y_test)]:
        np.testing.assert_array_equal(y, np.where(X.id < 50, -1, 1))
        assert set(y) == {-1, 1}


def test_a_file_with_one_class_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("a,label\n1,2\n2,2\n")
    with pytest.raises(ValueError, match="two classes"):
        split_dataset(tmp_path / "t.csv", np.random.default_rng(0))


def test_many_classes_are_numbered():
    assert set(split("letter").y) == set(range(26))


@pytest.mark.parametrize("name", DATASETS)
def test_latent_coordinates_decode_to_the_same_table(name):
    X = split(name).X
    latent = Latent(X)
    pd.testing.assert_frame_equal(latent.decode(latent.encode(X)), X)


def test_gaps_flags_and_constants_survive_the_round_trip():
    X = pd.DataFrame(
        {"a": [1.5, np.nan, 2], "b": ["x", None, "x"], "c": [True, False, True], "d": [7, 7, 7]}
    )
    latent = Latent(X)
    pd.testing.assert_frame_equal(latent.decode(latent.scatter(X, np.random.default_rng(0))), X)


@pytest.mark.parametrize("adversary", ADVERSARIES)
def test_poison_has_the_types_and_words_of_clean_rows(adversary):
    X, y = split("adult").X, split("adult").y
    rows = contaminate(X, y, adversary, np.random.default_rng(0), eta=0.1, Q=2)
    assert rows.X.dtypes.equals(X.dtypes)
    assert rows.X.index.equals(pd.RangeIndex(len(rows.y)))
    assert (rows.X.select_dtypes("number") >= 0).all().all()
    for name in X.select_dtypes(exclude="number"):
        assert set(rows.X[name]) <= set(X[name])


def test_integers_are_recognised_in_a_float_array():
    X = split("shuttle").X.to_numpy(dtype=float)
    rows = contaminate(X, split("shuttle").y, "shell", np.random.default_rng(0), Q=2)
    np.testing.assert_array_equal(rows.X, rows.X.round())


def test_poison_is_as_sparse_as_clean_rows():
    X, y = split("spambase").X, split("spambase").y
    rows = contaminate(X, y, "jittered_copies", np.random.default_rng(0), Q=2, mass=1)
    zeros = (rows.X[~rows.clean] == 0).to_numpy().mean()
    assert zeros == pytest.approx((X == 0).to_numpy().mean(), abs=0.02)
