import numpy as np
import pandas as pd
import pytest

from polysieve.tabular import matching
from polysieve.tabular.matching import contrast_test


def purchases(seed, customers=400, shift=0):
    """Three columns describe the customer, and one the purchase."""
    rng = np.random.default_rng(seed)
    owner = np.repeat(np.arange(customers), 1 + rng.poisson(3, customers))
    table = pd.DataFrame(rng.normal(size=(customers, 3))[owner], columns=list("abc"))
    amount = rng.normal(shift, size=len(owner))
    return table.assign(amount=amount, customer_id=owner + 10_000 * seed)


def test_rows_of_one_customer_are_one_draw():
    match = contrast_test(purchases(1), purchases(2), tau=0.05)
    assert match.accepted
    assert "'customer_id' count as one observation, which leaves 400 in" in match.explanation


def test_a_shift_among_customers_is_still_rejected():
    assert not contrast_test(purchases(1, shift=1.5), purchases(2), tau=0.05).accepted


def test_a_flood_cannot_hide_behind_one_customer():
    table = pd.concat([purchases(1), purchases(3, shift=5).assign(customer_id=7)])
    assert not contrast_test(table, purchases(2), tau=0.05).accepted


def test_too_few_customers_are_refused():
    with pytest.raises(ValueError, match=r"leaves 40 in the input.*at least 50"):
        contrast_test(purchases(1, customers=40), purchases(2), tau=0.05)


def test_models_of_a_sample_measure_the_whole_of_a_long_table(monkeypatch):
    monkeypatch.setattr(matching, "_MOST_FITTED", 1000)
    X, X_ref = np.random.default_rng(0).normal(size=(2, 5000, 3))
    assert matching.measure_distance(X, X_ref).lower < 0.01
    X[:1000] = 0.5 + X[:1000] / 20
    estimate, lower = matching.measure_distance(X, X_ref)
    assert 0.15 < lower < estimate < 0.22
