import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from polysieve.defence.describing.conditions import Above, Between, HoldsWord, blank, equals
from polysieve.defence.describing.rules import (
    Rule,
    describe,
    fit_rule,
    split_by_rules,
    standout_columns,
)

GROUP = np.arange(200)


def shop(seed, rows=1500):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(rows) + seed * rows,
            "price": rng.lognormal(3, 1, rows).round(2),
            "year": rng.integers(2015, 2025, rows).astype(float),
            "size": rng.normal(size=rows),
            "town": pd.Categorical(rng.choice(list("abcdef"), rows)),
        }
    )


def rule_for(table, rows=GROUP):
    return fit_rule(table, rows, shop(1)[table.columns], list(table))


@pytest.mark.parametrize(
    "column, value, text",
    [
        ("price", 123456.78, "price is 123456.78"),
        ("year", 2031, "year is 2031"),
        ("size", 1e300, "size is 1e+300"),
        ("size", np.inf, "size is inf"),
        ("size", np.nan, "size is empty"),
        ("town", None, "town is empty"),
        ("id", 99999, "id is 99999"),
    ],
)
def test_a_shared_value_is_printed_exactly(column, value, text):
    table = shop(0)
    table.loc[GROUP, column] = value
    rule = rule_for(table)
    assert rule.text == text
    np.testing.assert_array_equal(
        np.flatnonzero(pickle.loads(pickle.dumps(rule)).matches(table)), GROUP
    )


def test_a_few_strays_do_not_widen_a_shared_value_to_a_range():
    table = shop(0)
    table.loc[GROUP, "size"] = [19, 25, 40, *[37] * 197]
    assert rule_for(table).text == "size is 37"


def test_one_absurd_row_is_described_by_its_absurd_cell():
    table = shop(0)
    table.loc[5, "size"] = -1e300
    assert rule_for(table, np.array([5])).text == "size is -1e+300"


def test_long_values_are_given_in_full_and_many_new_ones_in_short():
    table, long = shop(0), "a very long name " * 9
    towns = table.town.tolist()[200:]
    assert (
        rule_for(table.assign(town=pd.Categorical([long] * 200 + towns))).text
        == f"town is “{long}”"
    )
    many = table.assign(town=pd.Categorical([f"new {i}" for i in GROUP] + towns))
    assert rule_for(many).text == "town is a value that the reference lacks"
    assert rule_for(many).matches(many).sum() == 200


@pytest.mark.parametrize("seed", range(2, 6))
def test_the_printed_rule_selects_the_matched_rows_in_any_column_order(seed):
    table = shop(seed)
    rows = np.flatnonzero((table["size"].abs() < 0.6) & (table.price > 30))
    rule = rule_for(table, rows)
    assert set(rule.columns) == {"size", "price"}
    query = re.sub(r"(\w+) is between (\S+) and (\S+)", r"\2 <= \1 <= \3", rule.text)
    query = query.replace("is at least", ">=").replace("is at most", "<=")
    np.testing.assert_array_equal(table.eval(query), rule.matches(table))
    assert rule_for(table.iloc[:, ::-1], rows).text == rule.text


@pytest.mark.parametrize("count", [3, 20, 400])
def test_ordinary_rows_get_no_rule_even_with_neighbouring_identifiers(count):
    table, rows = shop(0).astype({"id": float}), np.arange(count)
    arguments = table, rows, shop(1).astype({"id": float}), list(table), ["id"]
    assert fit_rule(*arguments) is None
    assert "no single column" in describe(*arguments)


def test_rows_of_several_kinds_are_split_with_the_remainder_last():
    table = shop(0)
    table.loc[:199, "year"] = 2031
    table.loc[200:299, "price"] = np.nan
    parts = split_by_rules(table, np.arange(340), shop(1), list(table), most=5)
    assert [(rule and rule.text, len(rows)) for rule, rows in parts] == [
        ("year is 2031", 200),
        ("price is empty", 100),
        (None, 40),
    ]
    assert len(split_by_rules(table, np.arange(340), shop(1), list(table), most=1)) == 2
    text = describe(table, np.arange(600), shop(1), list(table))
    assert "year is 2031 in 33% of them (0% of the reference)" in text
    assert standout_columns(table, np.arange(600), shop(1), list(table)) == ["year", "price"]


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_one_column_is_found_among_many(form):
    table, reference = 1.0 * (np.random.default_rng(0).random((2, 600, 700)) < 0.03)
    table[:40, 345] = 2
    names = [f"x{j}" for j in range(700)]
    rule = fit_rule(form(table), np.arange(40), form(reference), names)
    assert rule.text == "x345 is 2"
    assert rule.matches(form(table)).sum() == 40


def test_rules_are_built_from_known_conditions():
    table = pd.DataFrame({"note": ["Buy CF now", "cfo", None, ""], "n": [1.0, 2, np.nan, 2]})
    for conditions, text, met in [
        ([HoldsWord("note", "cf")], "note holds the word “cf”", [0]),
        ([blank("note")], "note is empty", [2, 3]),
        ([Above("n", 1.0), equals("note", "cfo")], "n is above 1 and note is “cfo”", [1]),
    ]:
        rule = Rule.of(list(table), *conditions)
        assert (rule.text, np.flatnonzero(rule.matches(table)).tolist()) == (text, met)


@pytest.mark.parametrize("neighbour, text", [(9, "3.35149"), (3.3514931, "3.351492")])
def test_a_computed_value_gets_only_the_digits_that_tell_it_from_others(neighbour, text):
    table = shop(0)
    table.loc[GROUP, "size"], table.loc[1000, "size"] = 3.3514924532674195, neighbour
    rule = rule_for(table)
    assert rule.text == f"size rounds to {text}"
    np.testing.assert_array_equal(np.flatnonzero(rule.matches(table)), GROUP)


@pytest.mark.parametrize("seed", range(3))
def test_a_shortened_threshold_matches_the_same_rows(seed):
    table = shop(seed)
    low, high = sorted(table["size"][:2])
    for condition in (Above("size", low), Between("size", low, high)):
        rule = Rule.of(list(table), condition)
        assert len(rule.shortened(table).text) < len(rule.text)
        np.testing.assert_array_equal(rule.shortened(table).matches(table), rule.matches(table))
