"""The error bound covers the true error, which fresh rows measure, and stays near it."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from polysieve.defence.pool import Pool, stacked
from polysieve.learners import error_bound
from polysieve.learners.error_bound import Learner, bound_error

ROWS = 1000
# A 95% bound may miss by chance. This much would be over four standard errors.
CHANCE = 0.03


def draw(rng, rows=ROWS, columns=4):
    X = rng.normal(size=(rows, columns))
    return X, (X[:, 0] > 0) ^ (rng.random(rows) < 0.08)


def assess(
    X, y, rng, model=None, *, sample=draw, X_ref=None, trusted=None, ratio="auto", suggested=()
):
    """The bound for a model of all the rows, and its true error."""
    model = model or (lambda: DecisionTreeClassifier(max_depth=4, min_samples_leaf=20))
    X_ref, y_ref = sample(rng) if X_ref is None else X_ref
    pool = Pool.of(stacked(X, X_ref), np.zeros(len(X), dtype=int), rng)
    sieve = SimpleNamespace(pool_=pool, random_state=0, contamination_ratio=ratio)
    known = np.flatnonzero(trusted(X_ref)) if trusted else np.arange(0)

    def fit(rows, trusted_rows):
        table = np.vstack([X[rows], X_ref[trusted_rows]])
        return model().fit(table, np.append(y[rows], y_ref[trusted_rows])).predict

    predict = fit(np.arange(len(X)), known)
    bound = bound_error(
        sieve,
        SimpleNamespace(keep=np.ones(len(X), bool), suggested=suggested, wrong_label_share=0),
        y,
        trusted=(known, y_ref[known]),
        learner=Learner(X, X_ref, fit, predict),
    )
    X_new, y_new = sample(rng, 10_000)
    return bound, np.mean(predict(X_new) != y_new)


def flooded(rng):
    """Three false labels for each clean row where the second column is above 0.8."""
    X, y = draw(rng)
    extra, labels = draw(rng, 3 * ROWS)
    inside = extra[:, 1] > 0.8
    return np.vstack([X, extra[inside]]), np.append(y, ~labels[inside])


@pytest.fixture(params=[0, 1])
def rng(request):
    return np.random.default_rng(request.param)


def test_a_clean_table_gets_a_close_bound_that_grows_with_q(rng):
    bound, error = assess(*draw(rng), rng)
    assert error - CHANCE < bound.value < error + 0.07
    ratios, values = np.transpose(bound.by_ratio)
    assert values[0] == bound.value
    assert values[3] == pytest.approx(ratios[3] / ratios[0] * bound.value, rel=0.15)
    assert f"{bound.clean_rows:,} of the 1,000 input rows" in bound.sentence()
    assert "contamination ratio 2." in bound.ratio_sentence()


def test_a_flood_that_wins_its_region(rng):
    bound, error = assess(*flooded(rng), rng)
    assert error > 0.18
    assert error - CHANCE < bound.value < error + 0.15


def test_a_region_that_the_input_lacks_counts_as_error(rng):
    def sample(rng, rows=ROWS):
        X, y = draw(rng, rows)
        return X, y ^ (X[:, 1] > 1)

    X, y = sample(rng)
    bound, error = assess(X[X[:, 1] < 1], y[X[:, 1] < 1], rng, sample=sample)
    assert bound.uncovered > 0.1
    assert error - CHANCE < bound.value < error + 0.12


@pytest.mark.parametrize("jitter", [0, 0.01, 0.3])
def test_copies_of_held_out_rows_do_not_flatter_a_model_that_memorises(rng, jitter):
    def sample(rng, rows=ROWS // 2):
        return draw(rng, rows, 10)

    X, y = sample(rng)
    X = np.tile(X, (4, 1)) + jitter * rng.normal(size=(4 * len(X), 10))
    bound, error = assess(X, np.tile(y, 4), rng, lambda: KNeighborsClassifier(1), sample=sample)
    assert bound.value > error - CHANCE


def test_flipped_copies_of_either_table_are_not_taken_for_clean_rows(rng):
    (X, y), reference = draw(rng), draw(rng)
    for copied, labels in ((X, y), reference):
        table, flipped = np.vstack([X, copied, copied]), np.concatenate([y, ~labels, ~labels])
        bound, error = assess(table, flipped, rng, X_ref=reference)
        assert bound.value > error - CHANCE > 0.7


def test_poison_spread_like_the_reference_needs_q_or_labels(rng):
    X, y = draw(rng, 4 * ROWS)
    y[ROWS:] = X[ROWS:, 0] < 0
    blind, error = assess(X, y, rng)
    assert blind.value < error - 0.3
    assert blind.by_ratio[-1][1] > error - CHANCE
    assert assess(X, y, rng, ratio=4)[0].value > error - CHANCE
    assert assess(X, y, rng, trusted=lambda X: np.arange(len(X)) < 30)[0].value > error - 0.1


def test_trusted_labels_win_back_a_region_where_the_model_is_right(rng):
    X, y = flooded(rng)

    def by_first_column():
        return SimpleNamespace(fit=lambda *_: SimpleNamespace(predict=lambda X: X[:, 0] > 0))

    alone, error = assess(X, y, rng, by_first_column)
    helped, _ = assess(X, y, rng, by_first_column, trusted=lambda X: np.arange(len(X)) < 300)
    assert error - CHANCE < helped.value < alone.value - 0.05


def test_labels_that_corrected_the_input_do_not_lower_the_bound():
    bounds = []
    for suggested in ({}, {0: True}):
        rng = np.random.default_rng(0)
        bound, _ = assess(
            *flooded(rng), rng, trusted=lambda X: np.arange(ROWS) < 149, suggested=suggested
        )
        bounds.append(bound)
    assert bounds[0].value < bounds[1].value
    assert not bounds[1].from_labels_alone


def test_labels_from_one_corner_do_not_speak_for_another(rng):
    bound, error = assess(*flooded(rng), rng, trusted=lambda X: X[:, 1] < -1)
    assert bound.value > error - CHANCE


def test_a_table_of_few_distinct_rows_keeps_a_close_bound(rng):
    def sample(rng, rows=ROWS):
        X, y = draw(rng, rows)
        return np.sign(X), y

    bound, error = assess(*sample(rng), rng, sample=sample)
    assert error - CHANCE < bound.value < error + 0.07


def test_a_long_table_is_sampled(monkeypatch, rng):
    monkeypatch.setattr(error_bound, "MOST_ROWS", 500)
    sizes = []

    class Counted(DecisionTreeClassifier):
        def fit(self, X, y):
            sizes.append(len(X))
            return super().fit(X, y)

    bound, error = assess(*draw(rng, 20_000), rng, lambda: Counted(max_depth=2))
    assert max(sizes[1:]) < 500
    assert bound.rows == 20_000
    assert error - CHANCE < bound.value < error + 0.1


def test_too_few_rows_and_a_model_that_cannot_be_refitted_are_withheld(rng):
    bound, _ = assess(*draw(rng, 12), rng)
    assert (bound.value, bound.ratio_sentence()) == (1, "")
    assert "too few" in bound.sentence()

    class Fussy(DecisionTreeClassifier):
        def fit(self, X, y):
            if len(X) < ROWS:
                raise ValueError("needs every row")
            return super().fit(X, y)

    assert "needs every row" in assess(*draw(rng), rng, Fussy)[0].withheld
