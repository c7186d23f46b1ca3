import numpy as np
import pandas as pd
import pytest

from polysieve.theory.lower_bounds import duplication, mirror, monotone
from polysieve.theory.lower_bounds.rows import Section, at_most
from polysieve.theory.lower_bounds.table import CONSTRUCTIONS, construction_table
from polysieve.theory.massart.construction import Construction

SMALL = {
    "massart_noise": {"rows": 20_000, "embedded_rows": 10},
    "massart_learners": {"dimension": 3, "rows": 5000, "degrees": [1, 2]},
    "massart_filter": {"dimension": 2, "rows": 3000},
}


@pytest.fixture(scope="module")
def table():
    return pd.concat(construction_table(name, **SMALL.get(name, {})) for name in CONSTRUCTIONS)


def values(table, construction, quantity):
    rows = table[(table.construction == construction) & (table.quantity == quantity)]
    assert len(rows)
    return rows.set_index("setting").value


def failures(name, **options):
    rows = construction_table(name, seeds=2, **options)
    return set(rows.quantity[rows.status == "FAIL"])


def test_every_construction_has_claims_and_controls_and_all_pass(table):
    assert table[table.status == "FAIL"].to_dict("records") == []
    assert ((table.status == "") == (table.role == "context")).all()
    for _, roles in table.groupby("construction").role:
        assert {"claim", "control"} <= set(roles)
    assert not table.duplicated(["construction", "setting", "quantity"]).any()
    sampled = table.dropna(subset="trials")
    assert (sampled.trials >= 5).all()
    assert sampled.value.between(sampled.low, sampled.high).all()


def test_monotone_values(table):
    assert [monotone.sharp_sample_size(d) for d in (30, 40, 50)] == [23, 99, 420]
    bounds = values(table, "Theorem 5.2", "union bound on P[opt_total > 0]")
    assert list(bounds) == pytest.approx([0.094, 0.099, 0.100], abs=5e-4)
    frequencies = values(table, "Theorem 5.2", "P[opt_total > 0]")
    assert list(frequencies) == pytest.approx(list(bounds), abs=0.045)
    benchmarks = values(table, "Theorem 5.2", "Q*opt_total")
    assert benchmarks["d=10, m=500"] == pytest.approx(0.77, abs=0.02)
    assert list(benchmarks[["d=18, m=200", "d=22, m=970"]]) == pytest.approx([0.25] * 2, abs=0.03)


def test_monotone_functions_are_counted_by_the_dedekind_numbers():
    assert [len(monotone.monotone_functions(d)) for d in range(5)] == [2, 3, 6, 20, 168]


def test_only_a_positive_below_a_negative_forces_a_mistake():
    low, high = -np.ones((3, 4)), np.ones((2, 4))
    assert (monotone.fewest_mistakes(low, high), monotone.fewest_mistakes(high, low)) == (2, 0)


def test_mirror_values(table):
    assert values(table, "Proposition B.2", "total variation").max() < 1e-14
    assert 8e-4 < values(table, "Proposition B.2", "P[Q*opt_total > 1 - rho + eps]").max() < 9e-4
    control = values(table, "Proposition B.2", "total variation, no step 3")
    assert control["Q=5, rho=0.3, m=265"] == pytest.approx(1)
    benchmark = values(table, "Proposition B.2", "Q*opt_total over all halfspaces")
    assert benchmark.item() == pytest.approx(0.879, abs=0.03)


@pytest.mark.parametrize("Q", [2, 3, 10])
def test_mirror_adversary_spends_exactly_its_budget(Q):
    added = np.array([mirror.additions(agreeing, 11, Q) for agreeing in range(12)])
    assert added.min() >= 0
    assert (11 + added.sum(axis=1) == 11 * Q).all()


def test_checks_fail_when_conflicts_are_counted_backwards(monkeypatch):
    correct = monotone.fewest_mistakes
    monkeypatch.setattr(monotone, "fewest_mistakes", lambda first, second: correct(second, first))
    assert failures("monotone", dimensions=[], crossings=[], trials=20)


def test_checks_fail_when_the_adversary_skips_step_three(monkeypatch):
    monkeypatch.setattr(mirror, "additions", lambda agreeing, m, Q, *_: (0, Q * m - m))
    assert "total variation" in failures("mirror", ratios=[2], noise_rates=[0.1])


def test_checks_fail_when_the_copy_keeps_its_labels(monkeypatch):
    correct = duplication.contaminated_table

    def one_label_kept(clean, padding, truth, flip):
        return correct(clean, padding, truth, flip) + duplication.count_table(
            clean[:1], truth[clean[:1]]
        )

    monkeypatch.setattr(duplication, "contaminated_table", one_label_kept)
    assert "distinct inputs over all truths" in failures("duplication", ratios=[2])


def test_checks_fail_when_the_massart_teeth_move_too_little_or_too_far(monkeypatch):
    monkeypatch.setattr(Construction, "shift", 0.001)
    assert "flipped labels on inner teeth" in failures("massart_noise", **SMALL["massart_noise"])
    monkeypatch.setattr(Construction, "shift", 3.001)
    assert "error: L1 regression, degree 2" in failures(
        "massart_learners", **SMALL["massart_learners"]
    )
    assert "share that the filter removes" in failures("massart_filter", **SMALL["massart_filter"])


def test_a_missing_measurement_fails_its_check():
    assert Section("any", "any").claim("any", [0.0, np.nan], at_most(1)).status == "FAIL"


def test_the_seed_fixes_the_table():
    first, again, other = (construction_table("mirror", seed, 2, ratios=[]) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mirrored", {}, "Unknown construction"),
        ("mirror", {"seeds": 0}, "at least 1"),
        ("mirror", {"ratios": [1.5]}, "whole Q"),
        ("mirror", {"noise_rates": [0.5]}, "noise rates"),
        ("duplication", {"ratios": [1]}, "2 or more"),
        ("monotone", {"dimensions": [5], "trials": 1}, "9 or more"),
    ],
)
def test_bad_options_are_refused(name, options, message):
    with pytest.raises(ValueError, match=message):
        construction_table(name, **options)
