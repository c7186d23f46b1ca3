import numpy as np
import pandas as pd
import pytest

from polysieve.experiments.peers.adaptive import SEARCH_SPACE, adaptive_attack
from polysieve.experiments.peers.budget import Labeller
from polysieve.experiments.peers.defences import DEFENCES, decide, defend
from polysieve.experiments.peers.learners import LEARNERS, fit_learner
from polysieve.experiments.stages.learning import lesson, train
from polysieve.simulation.contamination import contaminate, contested_share

X, X_REF, X_TEST = np.random.default_rng(0).standard_normal((3, 500, 3))


def concept(X):
    return np.where(X[:, 0] + X[:, 1] >= 0, 1.0, -1.0)


def poisoned(adversary, **budget):
    return contaminate(
        X, concept(X), adversary, np.random.default_rng(1), concept=concept, **budget
    )


def with_text(X):
    return pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "c": np.where(X[:, 2] > 0, "up", "down")})


@pytest.mark.parametrize(
    ("defence", "adversary", "budget"),
    [
        ("cleanlab", "random_flips", {"eta": 0.1}),
        ("cleanlab_polynomial", "random_flips", {"eta": 0.1}),
        ("sever", "random_flips", {"eta": 0.1}),
        ("norm_clip", "leverage", {"eta": 0.1}),
        ("isolation_forest", "leverage", {"eta": 0.1}),
        ("domain_classifier", "shell", {"Q": 3}),
        ("printed", "leverage", {"eta": 0.1}),
        ("printed", "far_correct", {"Q": 3}),
        ("ours", "shell", {"Q": 3}),
    ],
)
def test_each_defence_stops_an_attack_that_it_was_made_for(defence, adversary, budget):
    rows = poisoned(adversary, **budget)
    weight = defend(defence, rows.X, rows.y, X_REF, **budget)
    assert weight[~rows.clean].mean() < 0.4
    assert weight[rows.clean].mean() > 0.7


@pytest.mark.parametrize("defence", sorted(DEFENCES.keys() - {"trusted_only"}))
def test_a_clean_table_with_text_is_mostly_kept(defence):
    weight = defend(defence, with_text(X), concept(X), with_text(X_REF), eta=0.02)
    assert weight.shape == (500,)
    assert 0 <= weight.min() <= weight.max() <= 1
    assert weight.mean() > 0.9


def test_the_domain_classifier_drops_the_crowded_region_and_no_more():
    crowd = np.random.default_rng(1).standard_normal((6000, 3))
    rows = np.vstack([X, crowd[crowd[:, 0] > 1][:500]])
    weight = defend("domain_classifier", rows, concept(rows), X_REF, Q=2)
    assert np.mean(weight == (rows[:, 0] <= 1)) > 0.85


@pytest.mark.parametrize("view", [np.asarray, with_text])
@pytest.mark.parametrize("learner", sorted(LEARNERS.keys() - {"logistic"}))
def test_learners_obey_the_weights(learner, view):
    rows = poisoned("random_flips", Q=3)
    predict = fit_learner(learner, view(rows.X), rows.y, 1.0 * rows.clean, view(X_REF))
    assert np.mean(predict(view(X_TEST)) != concept(X_TEST)) < 0.08


def test_one_surviving_class_gives_a_constant():
    case = {"X": X, "y": concept(X), "X_ref": X_REF}
    predict, _ = train({"learner": "boosting"}, case, 1.0 * (concept(X) < 0))
    assert set(predict(X_TEST)) == {-1}


def test_sever_drops_the_true_share_unless_it_is_capped():
    rows = poisoned("shell", Q=5)
    kept = [
        defend("sever", rows.X, rows.y, X_REF, Q=5, most_dropped=cap).mean() for cap in (1, 0.2)
    ]
    assert kept == pytest.approx([0.2, 0.8], abs=0.01)


@pytest.mark.parametrize("defence", ["sever", "cleanlab_polynomial"])
def test_peers_take_many_classes(defence):
    y = X.argmax(axis=1) * 1.0
    y[:25] = (y[:25] + 1) % 3
    weight = defend(defence, X, y, X_REF, eta=0.05)
    assert weight[:25].mean() < 0.5 < 0.95 < weight[25:].mean()


def test_the_labeller_tells_no_more_than_its_limit():
    labeller = Labeller(np.arange(10.0), 3)
    labeller.ask(np.array([4, 2]))
    labeller.ask(np.array([2, 7, 9]))
    assert labeller.known[~np.isnan(labeller.known)].tolist() == [2, 4, 7]


@pytest.mark.parametrize("defence", ["none", "trusted_screen", "domain_or_none", "ours"])
def test_every_defence_is_told_as_many_true_labels(defence):
    rows, y_ref = poisoned("jittered_copies", Q=2), concept(X_REF)
    decision = decide(defence, rows.X, rows.y, X_REF, Q=2, y_ref=y_ref, trusted_labels=40)
    assert np.sum(~np.isnan(decision.known)) == np.sum(decision.known == y_ref) == 40
    assert defence == "none" or decision.weight[~rows.clean].mean() < 0.4


def test_a_learner_gets_suggested_labels_and_trusted_rows():
    case = {"X": X[:3], "y": np.ones(3), "X_ref": X_REF[:2]}
    decided = {"weight": np.array([[1.0, 0, 0]]), "known0": np.array([np.nan, -1])}
    rows, weight = lesson(case, decided | {"suggested0": np.array([np.nan, -1, np.nan])}, 0)
    assert (rows["y"].tolist(), weight.tolist()) == ([1, -1, 1, -1], [1, 1, 0, 1])
    assert np.array_equal(rows["X"][3], X_REF[1])


@pytest.mark.parametrize(
    ("adversary", "share"), [("random_flips", 1), ("flood", 0), ("leverage", 0), ("none", 0)]
)
def test_rows_are_contested_only_where_both_labels_are_dense(adversary, share):
    rows, rng = poisoned(adversary, Q=2), np.random.default_rng(0)
    assert contested_share(X, concept(X), rows, rng, concept) == pytest.approx(share, abs=0.01)


def test_bad_requests():
    with pytest.raises(ValueError, match="domain_classifier"):
        defend("domain", X, concept(X), X_REF)
    with pytest.raises(ValueError, match="screens"):
        defend("ours", X, concept(X), X_REF, without="screen")
    with pytest.raises(ValueError, match="budget"):
        defend("none", X, concept(X), X_REF, Q=0.5)


def nearest_neighbour(X, y, weight, X_ref):
    kept = weight > 0
    return lambda Z: y[kept][np.linalg.norm(Z[:, None] - X[kept], axis=2).argmin(axis=1)]


def test_the_adaptive_attack_keeps_its_budget_and_returns_its_best_trial():
    calls = []

    def trim(X, y, X_ref):
        calls.append(len(X))
        return 1.0 * (np.abs(X).max(axis=1) < 2)

    clean, rng = X[:150], np.random.default_rng(0)
    search = adaptive_attack(
        clean, concept(clean), X_REF, trim, nearest_neighbour, rng, 0.3, 2, concept, budget=14
    )
    assert calls == [300] * 14
    assert [trial.adversary for trial in search.trials[:7]] == list(SEARCH_SPACE)
    assert len({str(trial.params) for trial in search.trials}) == 14
    rows = search.contaminated
    predict = nearest_neighbour(rows.X, rows.y, trim(rows.X, rows.y, X_REF), X_REF)
    replayed = np.mean(predict(X_REF) != concept(X_REF))
    assert replayed == search.damage == max(trial.damage for trial in search.trials) > 0
