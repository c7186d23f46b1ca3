"""The parts of the default defence, against brute force and known density ratios."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from polysieve.defence.clean_count import estimate_clean_rows
from polysieve.defence.copies import Copies
from polysieve.defence.crowding import measure_crowding
from polysieve.defence.evidence import continuity
from polysieve.defence.logistic import blend
from polysieve.defence.neighbours import find_twins
from polysieve.defence.pool import Pool


def pool_of(X, X_ref, rng, classes=2):
    return Pool.of(X, rng.integers(classes, size=len(X)), X_ref, rng)


def test_twin_scores_match_brute_force_within_one_block():
    rng = np.random.default_rng(0)
    pool = pool_of(rng.standard_normal((100, 5)), rng.standard_normal((60, 5)), rng, 3)
    squares = cdist(pool.Z, pool.Z, "sqeuclidean") + np.diag(np.full(160, np.inf))
    to_reference = squares[:, 100:].min(axis=1)
    to_own = np.where(pool.classes[:, None] == pool.classes, squares, np.inf).min(axis=1)
    twins = find_twins(pool, 1, rng)
    assert twins.score == pytest.approx(np.log(to_reference / squares[:, :100].min(1)), abs=1e-3)
    assert twins.same_class[:100] == pytest.approx(np.log(to_reference / to_own)[:100], abs=1e-3)


def test_copy_counts_match_brute_force():
    rng = np.random.default_rng(1)
    X, X_ref = rng.integers(-1, 2, (2, 200, 3)).astype(float)
    pool = pool_of(X * -1.0, X_ref, rng)  # the product holds -0.0
    equal = cdist(pool.Z, pool.Z) == 0
    same_class = equal & (pool.classes[:, None] == pool.classes)
    copies = Copies(pool)
    assert np.array_equal(copies.inputs, equal[:, :200].sum(axis=1))
    assert np.array_equal(copies.references, equal[:, 200:].sum(axis=1))
    assert np.array_equal(copies.same_class, same_class.sum(axis=1))
    assert np.array_equal(copies.rank, np.tril(same_class, -1).sum(axis=1))


@pytest.mark.parametrize("repeats", [1, 4])
def test_scores_do_not_reveal_the_table_of_a_clean_row(repeats):
    rng = np.random.default_rng(2)
    X, X_ref = rng.standard_normal((2, 1000, 6)).repeat(repeats, axis=1)
    pool = pool_of(X, X_ref, rng)
    score = measure_crowding(pool, rng)[0].score
    assert roc_auc_score(pool.is_input, score) == pytest.approx(0.5, abs=0.04)


def test_crowding_estimates_a_known_density_ratio():
    rng = np.random.default_rng(3)
    X, X_ref = rng.standard_normal((2, 3000, 5))
    extra = rng.standard_normal((9000, 5))
    pool = pool_of(np.vstack([X, extra[extra[:, 0] > extra[:, 1]]]), X_ref[:1500], rng)
    ratio = np.exp(measure_crowding(pool, rng)[0].score)
    side = pool.Z[:, 0] - pool.Z[:, 1]
    assert np.median(ratio[side < -0.5]) == pytest.approx(2, rel=0.2)
    assert np.median(ratio[side > 0.5]) == pytest.approx(8, rel=0.2)


def test_clean_rows_are_counted_despite_additions_and_removals():
    rng = np.random.default_rng(4)
    clean, reference = rng.random((2, 5000))
    added = estimate_clean_rows(np.append(clean, rng.uniform(0.6, 1, 30_000)), reference, 1)
    assert added.likely == pytest.approx(5000, rel=0.06) and added.most >= 5000
    assert estimate_clean_rows(clean[clean > 0.1], reference, 1).most > 4400


def test_no_count_is_given_without_a_floor():
    rng = np.random.default_rng(5)
    assert estimate_clean_rows(rng.normal(2.5, 1, 20_000), rng.normal(0, 1, 5000), 1) is None


def test_blend_recovers_coefficients_and_ignores_a_backward_score():
    rng = np.random.default_rng(6)
    scores = rng.standard_normal((20_000, 2))
    target = rng.logistic(size=20_000) < 0.5 + scores @ [1.5, -0.2]
    assert blend(scores, target) == pytest.approx([0.5, 1.5, 0], abs=0.08)


def test_continuity_tells_a_flipped_region_from_a_true_one():
    rng = np.random.default_rng(7)
    X = rng.standard_normal((2000, 2))
    flood, truth = X[:, 0] > 0.5, np.sin(2 * X[:, 1]) > 0
    for labels, expected in ((truth, 1), (truth ^ flood, 0)):
        pool = Pool.of(X, labels.astype(int), X, rng).take(np.arange(2000))
        assert continuity(pool, ~flood, flood) == pytest.approx(expected, abs=0.15)
