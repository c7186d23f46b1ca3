from collections import Counter

import numpy as np
import pytest

from polysieve.polynomials.basis import fit_basis
from polysieve.regression.hypothesis import fit_polynomial_threshold
from polysieve.simulation.adversaries import ADVERSARIES, LABEL_ONLY
from polysieve.simulation.attacks.gradient import RidgeVictim
from polysieve.simulation.attacks.view import Poison
from polysieve.simulation.concepts import draw_concept
from polysieve.simulation.contamination import contaminate, opt_total_bound
from polysieve.simulation.marginals import sample_marginal

ATTACKS = [name for name in ADVERSARIES if name != "none"]


def attack(adversary, marginal="gaussian", rows=200, **budget):
    rng = np.random.default_rng(0)
    X = sample_marginal(marginal, rows, 5, rng)
    concept = draw_concept("intersection", X, rng)
    return X, concept, contaminate(X, concept(X), adversary, rng, concept=concept, **budget)


def bag(*columns):
    return Counter(map(tuple, np.column_stack(columns)))


@pytest.mark.parametrize(
    ("marginal", "eta", "Q", "total", "clean"),
    [("gaussian", 0.29, 1, 200, 142), ("cube", 0, 2.5, 500, 200), ("uniform", 0.6, 3, 600, 80)],
)
@pytest.mark.parametrize("adversary", ATTACKS)
def test_budget_is_spent_and_never_exceeded(adversary, marginal, eta, Q, total, clean):
    X, concept, rows = attack(adversary, marginal, eta=eta, Q=Q)
    assert (len(rows.X), len(rows.y), rows.clean.sum()) == (total, total, clean)
    assert bag(rows.X[rows.clean], rows.y[rows.clean]) <= bag(X, concept(X))
    assert abs(np.corrcoef(rows.clean, np.arange(total))[0, 1]) < 0.25
    assert np.isfinite(rows.X).all()
    assert set(rows.y) <= {-1, 1}
    assert marginal != "cube" or set(rows.X.ravel()) == {-1, 1}


@pytest.mark.parametrize("adversary", ATTACKS)
def test_reproducible_with_a_budget_of_one_row(adversary):
    first, second = (attack(adversary, eta=0.005)[2] for _ in range(2))
    assert (~first.clean).sum() == 1
    np.testing.assert_array_equal(first.X, second.X)


@pytest.mark.parametrize(("adversary", "budget"), [("none", {"eta": 0.2, "Q": 3}), ("shell", {})])
def test_no_attack_or_no_budget_only_shuffles(adversary, budget):
    X, concept, rows = attack(adversary, **budget)
    assert rows.clean.all()
    assert bag(rows.X, rows.y) == bag(X, concept(X))


@pytest.mark.parametrize("adversary", sorted(LABEL_ONLY))
def test_flips_leave_the_features_alone(adversary):
    X, concept, rows = attack(adversary, eta=0.3)
    assert bag(rows.X) == bag(X)
    np.testing.assert_array_equal(rows.y == concept(rows.X), rows.clean)
    assert opt_total_bound(concept, rows.X, rows.y) == 0.3


@pytest.mark.parametrize("adversary", ["far_correct", "flood"])
def test_correct_labels_leave_opt_total_at_zero(adversary):
    _, concept, rows = attack(adversary, Q=4)
    assert opt_total_bound(concept, rows.X, rows.y) == 0


def test_the_decoy_tells_fewer_lies_than_its_region_has_clean_rows():
    _, concept, rows = attack("decoy", Q=5)
    assert np.sum(rows.y != concept(rows.X)) == 0.9 * 0.25 * 200


@pytest.mark.parametrize("adversary", [name for name in ATTACKS if name != "decoy"])
def test_heavy_attacks_damage_l1_regression(adversary):
    X, concept, rows = attack(adversary, rows=500, Q=4)
    X_test = np.random.default_rng(1).standard_normal((3000, 5))
    clean, poisoned = (
        np.mean(fit_polynomial_threshold(A, y, fit_basis(X, 2)).predict(X_test) != concept(X_test))
        for A, y in [(X, concept(X)), (rows.X, rows.y)]
    )
    assert poisoned > clean + 0.03


def test_hypergradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    clean, Z, step = rng.normal(size=(100, 3)), rng.normal(size=(4, 3)), rng.normal(size=(4, 3))
    victim, labels = RidgeVictim(clean, np.sign(clean[:, 0])), np.array([1.0, -1, 1, -1])
    ahead, behind = (victim.damage(Z + h * step, labels, 0.05)[0] for h in (1e-6, -1e-6))
    slope = np.sum(victim.damage(Z, labels, 0.05)[1] * step)
    assert slope == pytest.approx((ahead - behind) / 2e-6, rel=1e-5)


@pytest.mark.parametrize(
    ("cheat", "message"),
    [
        (lambda view: Poison(view.X, -view.y), "budget of 20"),
        (lambda view: Poison(view.X[:20], -view.y[:20], np.zeros(20, dtype=int)), "distinct"),
    ],
)
def test_a_cheating_adversary_is_refused(monkeypatch, cheat, message):
    monkeypatch.setitem(ADVERSARIES, "cheat", cheat)
    with pytest.raises(ValueError, match=message):
        attack("cheat", eta=0.1)


@pytest.mark.parametrize("budget", [{"eta": 1}, {"eta": -0.1}, {"Q": 0.5}, {"Q": np.nan}])
def test_impossible_budgets(budget):
    with pytest.raises(ValueError, match="budget"):
        attack("cluster", **budget)


def test_a_misspelt_parameter_names_the_real_ones():
    with pytest.raises(ValueError, match=r"'spred'.*clusters, spread, scale"):
        attack("cluster", eta=0.1, spred=1)


def test_labels_must_be_signs():
    with pytest.raises(ValueError, match="±1"):
        contaminate(np.eye(2), np.array([0, 1]), "shell", np.random.default_rng(0), Q=2)


@pytest.mark.parametrize("distance", [3, np.inf])
def test_the_hidden_direction_has_ordinary_length_and_leans_on_the_concept(distance):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((4000, 25))
    concept = lambda X: np.where(X[:, 0] > 0, 1.0, -1.0)  # noqa: E731
    rows = contaminate(X, concept(X), "hidden_direction", rng, 0.1, 1, concept, distance=distance)
    poison = rows.X[~rows.clean]
    centre = poison.mean(axis=0)
    assert np.linalg.norm(poison, axis=1).mean() == pytest.approx(1.1 * 5, rel=0.15)
    assert np.linalg.norm(centre) == pytest.approx(min(distance, 1.1 * 5), rel=0.2)
    assert centre[0] / np.linalg.norm(centre) == pytest.approx(0.8, abs=0.1)
    assert np.mean(rows.y[~rows.clean] != concept(poison)) > 0.95
