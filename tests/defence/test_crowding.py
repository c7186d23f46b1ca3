"""The estimate of crowding and its parts, against known truths."""

import numpy as np
import pytest
from scipy.stats import binom

from polysieve.defence.cells import equal_rows, find_repeats, stretches
from polysieve.defence.chance import FALSE_ALARM, exceeds
from polysieve.defence.crowding import Survey
from polysieve.defence.fitting import repeatable
from polysieve.defence.models import Model, Space
from polysieve.defence.pool import Pool, stacked


@pytest.fixture(autouse=True)
def as_in_the_defence():
    with repeatable():
        yield


def pool_of(X, X_ref, codes=None):
    codes = np.zeros(len(X), dtype=int) if codes is None else codes
    return Pool.of(stacked(X, X_ref), codes, np.random.default_rng(0))


def test_the_ratio_and_the_clean_share_match_the_true_ones():
    rng = np.random.default_rng(0)
    X, X_ref = rng.random((2, 2000, 3))
    X = np.vstack([X, rng.random((1500, 3)) * [0.25, 1, 1]])
    pool = pool_of(X, X_ref)
    survey = Survey(pool, 1.25, 0, rng)
    ratio, flooded = survey.known.ratio, pool.Z[:, 0] < 0.25
    assert np.median(ratio[flooded]) == pytest.approx(4, rel=0.25)
    assert np.median(ratio[~flooded]) == pytest.approx(1, rel=0.15)
    assert survey.clean_share == pytest.approx(2000 / 3500, rel=0.12)
    assert survey.known.crowded[flooded].mean() > 0.95


def test_no_row_informs_its_own_score_even_through_copies():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(400, 4)).repeat(4, axis=0), rng.integers(2, size=400).repeat(4)
    pool = pool_of(X, rng.normal(size=(100, 4)), labels).take(slice(1600))
    model = Model(Space(pool, labels, pool.draws, rng), labels, pool.draws, 2)
    known = model.parts(pool)
    assert np.mean(known.mean(axis=0).argmax(axis=1) == labels) < 0.58
    np.testing.assert_allclose(model.parts(pool.take(slice(None))), known, atol=0.02)


def test_an_owner_is_one_draw_and_a_flood_under_one_id_is_not():
    Z = np.random.default_rng(0).normal(size=(1200, 4)).astype(np.float32)
    owners = np.arange(1200) // 3
    owners[:300] = 0
    repeats = find_repeats(Z, 600, owners)
    np.testing.assert_allclose(repeats.draws[300:], 1 / 3)
    assert repeats.copies[:300].min() >= 50 and np.median(repeats.copies[300:600]) == 1


def test_only_a_series_has_stretches():
    steps = np.random.default_rng(0).normal(size=(4000, 3))
    assert np.array_equal(stretches(steps, 2000), np.arange(4000))
    walk = steps.cumsum(axis=0)
    walk[1500:2000] = steps[:500]
    first = stretches(walk, 2000)
    assert len(np.unique(first[:1400])) < 50 and len(np.unique(first[1600:2000])) == 400


@pytest.mark.parametrize("scale", [0.5, 1, 3])
def test_counts_are_compared_by_the_exact_binomial_test(scale):
    for count, other in np.random.default_rng(0).integers(60, size=(200, 2)):
        tail = binom.sf(count - 1, count + other, scale / (1 + scale))
        assert exceeds(count, other, scale) == (tail < FALSE_ALARM)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("columns", [1, 3, 14, 40])
def test_equal_rows_are_numbered_as_a_dictionary_would(kind, columns):
    Z = np.random.default_rng(columns).choice([-1, 1], (9000, columns)).astype(kind)
    seen = {}
    numbers = [seen.setdefault(row.tobytes(), len(seen)) for row in Z]
    assert equal_rows(Z).tolist() == numbers
