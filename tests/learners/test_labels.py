import warnings

import numpy as np
import pandas as pd
import pytest

from polysieve.learners.target import read_target
from polysieve.learners.trusted import read_trusted

RNG, ROWS = np.random.default_rng(0), 2000


@pytest.mark.parametrize(
    ("y", "task", "guessed"),
    [
        (RNG.normal(size=ROWS), "regression", False),
        (RNG.integers(10**4, 10**6, ROWS), "regression", False),
        ([f"${v:,.2f}" for v in RNG.lognormal(7, 1, ROWS)], "regression", False),
        (RNG.normal(size=ROWS).round(1), "regression", False),
        (RNG.normal(40, 10, ROWS).round(), "regression", True),
        (RNG.integers(18, 80, ROWS), "regression", True),
        (RNG.geometric(0.15, ROWS) - 1, "regression", True),
        (RNG.integers(2, 11, ROWS) / 2, "regression", True),
        (RNG.integers(0, 26, ROWS), "classification", True),
        (RNG.choice(RNG.choice(900, 40) + 100, ROWS), "classification", True),
        (RNG.integers(1, 6, ROWS).astype(float), "classification", False),
        (RNG.choice([-0.5, 0.5], ROWS), "classification", False),
        (RNG.choice(["a", "b", "7"], ROWS), "classification", False),
        ([f"{n:03}" for n in RNG.integers(18, 80, ROWS)], "classification", False),
        (pd.Series(RNG.integers(18, 80, ROWS), dtype="category"), "classification", False),
    ],
)
def test_classes_or_numbers(y, task, guessed):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        assert read_target(y, ROWS).task == task
    assert ["task=" in str(each.message) for each in said] == [True] * guessed


def test_the_user_has_the_last_word():
    assert read_target([1, 2, 1], 3, "regression").values.dtype == float
    assert read_target(np.arange(500) // 2, 500, "classification").task == "classification"
    with pytest.raises(ValueError, match=r"row 1.*'many' is not a number"):
        read_target(["1", "many", "3"], 3, "regression")


def test_spellings_of_a_class_are_one_class():
    assert read_target(["yes", "yes", "Yes ", "no"], 4).values.tolist() == [*["yes"] * 3, "no"]


@pytest.mark.parametrize(
    ("y", "y_ref", "values"),
    [
        ([0, 1], [1.0, np.nan, 0.0], [1, 0]),
        ([False, True], [1.0, None, 0.0], [True, False]),
        (["0", "1"], pd.Series([1, None, 0], dtype="Int64"), ["1", "0"]),
        (["no", "yes"], [" YES", "", "no"], ["yes", "no"]),
        (["EU", "NA"], ["NA", "?", "EU"], ["NA", "EU"]),
        ([0.5, 1.25, 7], ["$1,200.50", None, 3], [1200.5, 3]),
    ],
)
def test_trusted_labels_take_the_targets_spelling(y, y_ref, values):
    target = read_target(y, len(y))
    trusted = read_trusted(y_ref, 3, target)
    assert (trusted.rows.tolist(), trusted.values.tolist()) == ([0, 2], values)
    assert trusted.values.dtype.kind == target.values.dtype.kind
    assert len(read_trusted([None] * 3, 3, target).values) == 0


def test_trusted_labels_that_do_not_fit():
    target = read_target(["no", "yes"], 2)
    with pytest.raises(ValueError, match="2 entries for 3 reference rows"):
        read_trusted(["no", "yes"], 3, target)
    with pytest.raises(ValueError, match="Spell them alike"):
        read_trusted([0, 1], 2, target)
    with pytest.warns(UserWarning, match="'perhaps'"):
        assert read_trusted(["no", "perhaps"], 2, target).values.tolist() == ["no", "perhaps"]
