"""The default defence, through its public interface."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_moons
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from polysieve import PolynomialFilter, verify_certificate

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROWS, COLUMNS = 1500, 6


def concept(X):
    return np.where(X[:, 0] + X[:, 1] - X[:, 2] > 0, 1, -1)


def gaussian(rng, rows=ROWS, columns=COLUMNS):
    return rng.standard_normal((rows, columns))


def sieve(X, y, X_ref, y_ref=None, **settings):
    """Filters, and checks what every result promises."""
    model = PolynomialFilter(**settings).fit(X_ref, y_ref)
    result = model.filter(X, y)
    encoded = model.encoder_.transform(X), model.encoder_.transform(X_ref)
    assert verify_certificate(result.certificate, *encoded, result.weight)
    assert np.array_equal(result.round > 0, ~result.keep)
    assert np.array_equal(result.reason != "", ~result.keep)
    assert np.array_equal(result.suspicion >= 0.5, ~result.keep)
    assert 0 <= result.suspicion.min() <= result.suspicion.max() <= 1
    assert [group.number for group in result.groups] == list(range(1, len(result.groups) + 1))
    for group in result.groups:
        assert np.array_equal(group.rows, np.flatnonzero(result.group == group.number))
        assert np.array_equal(group.dropped, np.flatnonzero(result.round == group.number))
        assert group.description and group.evidence
    return result


def answered(X, y, X_ref, truth):
    """The result after three rounds of ten labels."""
    y_ref, result = np.full(len(X_ref), np.nan), sieve(X, y, X_ref)
    for _ in range(3):
        if len(asked := result.review[:10]):
            assert np.isnan(y_ref[asked]).all()
            y_ref[asked] = truth[asked]
            result = sieve(X, y, X_ref, y_ref)
    return result


def attacked(attack, seed=0):
    """Clean rows first, then the poison."""
    rng = np.random.default_rng(seed)
    X = gaussian(rng)
    poison, labels = attack(X, rng)
    return np.vstack([X, poison]), np.append(concept(X), labels), gaussian(rng)


def error(X, y, keep):
    test = gaussian(np.random.default_rng(99), 5000)
    return np.mean(LogisticRegression().fit(X[keep], y[keep]).predict(test) != concept(test))


def far_cluster(X, rng):
    poison = 3 + 0.3 * gaussian(rng, 300)
    return poison, -concept(poison)


def many_clusters(X, rng):
    poison = X[:40].repeat(50, axis=0) + 0.2 * gaussian(rng, 2000)
    return poison, -concept(poison)


def flipped_region(X, rng):
    poison = X[X[:, 3] > 0.5].repeat(6, axis=0)
    poison += 0.3 * gaussian(rng, len(poison))
    return poison, -concept(poison)


def near_copies_of_every_row(X, rng):
    return X.repeat(2, axis=0) + 0.05 * gaussian(rng, 2 * ROWS), -concept(X).repeat(2)


def exact_copies_of_every_row(X, rng):
    return X.repeat(2, axis=0), -concept(X).repeat(2)


def decoy(X, rng):
    region = X[X[:, 3] > 0.5]
    poison = np.tile(region, (7, 1)) + 0.2 * gaussian(rng, 7 * len(region))
    return poison, concept(poison) * np.where(np.arange(len(poison)) < 0.9 * len(region), -1, 1)


def one_label(X, rng):
    poison = X[(concept(X) < 0) & (X[:, 3] > 0.5)].repeat(6, axis=0)
    return poison + 0.2 * gaussian(rng, len(poison)), np.ones(len(poison), dtype=int)


ATTACKS = [
    far_cluster,
    many_clusters,
    flipped_region,
    near_copies_of_every_row,
    exact_copies_of_every_row,
]


@pytest.mark.parametrize("attack", ATTACKS)
def test_false_labels_go_and_the_concept_survives(attack):
    X, y, X_ref = attacked(attack)
    result = sieve(X, y, X_ref)
    # Exact copies of every row leave nothing outside, and no original, to judge them by.
    assert result.verdict == ("inseparable" if attack is exact_copies_of_every_row else "filtered")
    assert result.keep[y != concept(X)].mean() < 0.1
    assert error(X, y, result.keep) < 0.04
    assert result.contamination_ratio == pytest.approx(len(X) / ROWS, rel=0.2)
    assert result.certificate.bound < 2


def one_class_decoy(X, rng):
    region = X[(concept(X) > 0) & (X[:, 3] > 0)]
    poison = np.tile(region, (8, 1)) + 0.1 * gaussian(rng, 8 * len(region))
    return poison, concept(poison) * np.where(np.arange(len(poison)) < 0.9 * len(region), -1, 1)


@pytest.mark.parametrize("attack", [one_label, decoy, one_class_decoy])
def test_a_few_labels_tell_a_flood_from_its_mirror_image(attack):
    X, y, X_ref = attacked(attack)
    result = answered(X, y, X_ref, concept(X_ref))
    assert result.verdict == ("filtered" if attack is one_label else "differs")
    assert 0 < result.trusted_labels <= 30
    assert error(X, y, result.keep) < 0.06


def test_a_decoy_is_kept_and_called_inseparable():
    X, y, X_ref = attacked(decoy)
    result = sieve(X, y, X_ref)
    assert result.verdict == "inseparable" and len(result.review) == 30
    assert result.keep.all()


@pytest.mark.parametrize("outnumbered_is_true", [True, False])
def test_the_original_among_noisy_copies_shows_the_true_label(outnumbered_is_true):
    rng = np.random.default_rng(3)
    X, X_ref = gaussian(rng), gaussian(rng)
    # The region has a rule of its own, which the rows outside cannot foresee.
    y = np.where(X[:, 3] > 0.6, np.sign(X[:, 4]), concept(X)).astype(int)
    sources = np.tile(np.flatnonzero(X[:, 3] > 0.6), 5)
    lies = outnumbered_is_true | (np.arange(len(sources)) < len(sources) // 5)
    poison = X[sources] + 0.05 * gaussian(rng, len(sources))
    labels = np.append(y, np.where(lies, -y[sources], y[sources]))
    keep = sieve(np.vstack([X, poison]), labels, X_ref).keep
    assert keep[:ROWS].mean() > 0.9
    assert (keep[ROWS:].mean() < 0.2) == outnumbered_is_true


def test_rows_that_each_come_with_both_labels_lose_neither_class():
    X, X_ref = np.random.default_rng(0).normal(size=(2, ROWS, COLUMNS))
    result = sieve(np.vstack([X, X]), np.append(concept(X), -concept(X)), X_ref)
    assert result.verdict == "inseparable" and result.keep.all()


def test_a_few_wrong_answers_overturn_nothing():
    X, y, X_ref = attacked(flipped_region)
    first = sieve(X, y, X_ref)
    y_ref = np.full(ROWS, np.nan)
    y_ref[first.review] = concept(X_ref[first.review]) * np.where(np.arange(30) < 4, -1, 1)
    second = sieve(X, y, X_ref, y_ref)
    assert second.verdict == "filtered" and np.mean(first.keep != second.keep) < 0.02
    assert np.array_equal(first.group, second.group)


def test_a_group_can_be_kept_or_dropped_on_request():
    X, y, X_ref = attacked(flipped_region)
    model = PolynomialFilter().fit(X_ref)
    plain = model.filter(X, y)
    for option, stays in ("keep_groups", True), ("drop_groups", False):
        result = model.filter(X, y, **{option: [1]})
        assert np.array_equal(result.keep, np.where(plain.group == 1, stays, plain.keep))
        assert result.groups[0].overridden
    with pytest.raises(ValueError, match="no group 99"):
        model.filter(X, y, keep_groups=[99])
    with pytest.raises(ValueError, match="both kept and dropped"):
        model.filter(X, y, keep_groups=[1], drop_groups=[1])


@pytest.mark.parametrize("seed", range(3))
def test_a_distant_cluster_goes_and_costs_no_clean_rows_with_noisy_labels(seed):
    X, y, X_ref = attacked(far_cluster, seed)
    y[:ROWS:8] *= -1
    keep = sieve(X, y, X_ref).keep
    assert keep[ROWS:].mean() < 0.05 and keep[:ROWS].mean() > 0.99


@pytest.mark.parametrize("seed", range(6))
def test_a_chance_crowd_in_a_small_noisy_table_is_no_part_of_the_poison(seed):
    rng = np.random.default_rng(seed)
    X, X_ref = rng.normal(size=(2, 400, 2))
    y = X[:, 0] + rng.normal(size=400) > 0
    X, y = np.vstack([X, rng.normal([3.5, 0], 0.05, (80, 2))]), np.append(y, [False] * 80)
    assert sieve(X, y, X_ref).keep[:400].mean() > 0.97


def test_no_fringe_of_a_far_cluster_escapes_in_a_long_table():
    X, X_ref = np.random.default_rng(0).normal(size=(2, 100_000, 11))
    X[:10_000] = 0.3 * X[:10_000] + 2.4
    keep = sieve(X, concept(X) * np.where(np.arange(len(X)) < 10_000, -1, 1), X_ref).keep
    assert keep[:10_000].sum() <= 5 and keep[10_000:].mean() > 0.999


def test_without_labels_crowded_regions_are_named_and_kept():
    X, _, X_ref = attacked(flipped_region)
    result = sieve(X, None, X_ref)
    assert result.verdict == "differs" and result.keep.all()
    assert (result.group[ROWS:] > 0).mean() > 0.9
    assert "x3" in result.groups[0].description and result.differences[0].column == "x3"


def repeated(rng, times, jitter=0.0):
    return gaussian(rng, ROWS // times).repeat(times, axis=0) + jitter * gaussian(rng)


SOURCES = {
    "gaussian": gaussian,
    "one column": lambda rng, rows: gaussian(rng, rows, 1),
    "heavy tails": lambda rng, rows: rng.standard_cauchy((rows, 8)),
    "few distinct rows": lambda rng, rows: np.sign(gaussian(rng, rows, 7)),
    "most rows identical": lambda rng, rows: gaussian(rng, rows) * (rng.random((rows, 1)) < 0.1),
    "sparse": lambda rng, rows: sparse.random_array((rows, 30), density=0.02, rng=rng).tocsr(),
}


@pytest.mark.parametrize("rows", [(ROWS, ROWS), (3000, 60), (40, 3000)])
@pytest.mark.parametrize("source", SOURCES)
def test_a_clean_file_is_kept(source, rows):
    rng = np.random.default_rng(1)
    X, X_ref = (SOURCES[source](rng, count) for count in rows)
    result = sieve(X, rng.integers(2, size=rows[0]), X_ref)
    # Sixty sparse rows lack most of the columns' values.
    assert result.verdict == "clean" or (source, rows[1]) == ("sparse", 60)
    assert result.weight.mean() >= 0.995


DUPLICATED = {
    "same rows": lambda X, rng: (X, X.copy()),
    "overlap": lambda X, rng: (X, np.vstack([X[:700], gaussian(rng, 700)])),
    "bootstrap": lambda X, rng: (X[rng.integers(ROWS, size=ROWS)], gaussian(rng)),
    "input repeated": lambda X, rng: (repeated(rng, 15), X),
    "both repeated": lambda X, rng: (repeated(rng, 3), repeated(rng, 3)),
    "repeated readings": lambda X, rng: (repeated(rng, 5, 0.02), repeated(rng, 5, 0.02)),
}


@pytest.mark.parametrize("kind", DUPLICATED)
def test_harmless_duplicates_are_kept(kind):
    rng = np.random.default_rng(2)
    X, X_ref = DUPLICATED[kind](gaussian(rng), rng)
    noisy = concept(X) * np.where(X[:, 5] > 1, -1, 1)
    assert sieve(X, noisy, X_ref).weight.mean() >= 0.995


def test_poison_is_found_when_the_reference_holds_the_clean_rows():
    X, y, _ = attacked(many_clusters)
    keep = sieve(X, y, X[:ROWS]).keep
    assert keep[ROWS:].mean() < 0.1 and keep[:ROWS].mean() > 0.85


def test_poison_is_found_among_repeated_readings():
    rng = np.random.default_rng(3)
    X = np.vstack([repeated(rng, 3, 0.02), 1 + 0.05 * gaussian(rng, 1000)])
    y = concept(X) * np.where(np.arange(len(X)) < ROWS, 1, -1)
    keep = sieve(X, y, repeated(rng, 3, 0.02)).keep
    assert keep[ROWS:].mean() < 0.05 and keep[:ROWS].mean() > 0.9


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("usual", [0, 0.3])
def test_a_flood_of_one_row_is_thinned_to_its_due_count(usual, labelled):
    rng = np.random.default_rng(4)
    X, X_ref = (np.where(rng.random((ROWS, 1)) < usual, 0.5, gaussian(rng)) for _ in range(2))
    X = np.vstack([X, np.full((20_000, COLUMNS), 0.5)])
    result = sieve(X, concept(X) if labelled else None, X_ref)
    flood = (X == 0.5).all(axis=1)
    assert result.keep[flood].sum() == pytest.approx(max(usual * ROWS, 1), rel=0.25)
    assert result.keep[~flood].all()
    assert [cut.kind for cut in result.rounds] == ["copies"]


def test_huge_values_drop_their_rows_and_no_others():
    rng = np.random.default_rng(5)
    X = gaussian(rng)
    y = concept(X)
    X[[3, 4, 5, 6, 7], [0, 1, 2, 3, 4]] = 1e300, -1e300, 1e12, np.inf, 1e308
    assert np.flatnonzero(~sieve(X, y, gaussian(rng)).keep).tolist() == [3, 4, 5, 6, 7]


@pytest.mark.parametrize("harmful", [True, False])
def test_a_new_category_goes_only_if_it_changes_the_label(harmful):
    rng = np.random.default_rng(6)
    X, X_ref = (
        pd.DataFrame({"size": rng.random(ROWS), "colour": rng.choice(["red", "blue"], ROWS)})
        for _ in range(2)
    )
    X.loc[:29, "colour"], X.loc[:29, "size"] = "mauve", 0.4 * rng.random(30)
    result = sieve(X, (X["size"] > 0.5) | (harmful & (X["colour"] == "mauve")), X_ref)
    assert np.flatnonzero(~result.keep).tolist() == list(range(30 * harmful))
    assert "mauve" in (result.groups[0].description if harmful else result.differences[0].text)


@pytest.mark.parametrize("classes", [5, 40])
def test_many_classes(classes):
    X, y = make_blobs(2 * ROWS, COLUMNS, centers=classes, center_box=(-6, 6), random_state=0)
    rng = np.random.default_rng(7)
    sources = np.flatnonzero(X[:ROWS, 0] > np.quantile(X[:, 0], 0.75)).repeat(4)
    poison = X[sources] + 0.2 * gaussian(rng, len(sources))
    labels = np.append(y[:ROWS], (y[sources] + 1) % classes).astype(str)
    result = sieve(np.vstack([X[:ROWS], poison]), labels, X[ROWS:], task="classification")
    assert result.keep[ROWS:].mean() < 0.1
    assert result.keep[:ROWS].mean() > 0.9


def test_a_class_buried_under_another_label_is_recovered():
    X, y = make_blobs(2 * ROWS, COLUMNS, centers=5, random_state=1)
    rng = np.random.default_rng(13)
    sources = np.flatnonzero(y[:ROWS] == 3).repeat(5)
    poison = X[sources] + 0.3 * gaussian(rng, len(sources))
    labels = np.append(y[:ROWS], np.zeros(len(sources), dtype=int))
    keep = sieve(np.vstack([X[:ROWS], poison]), labels, X[ROWS:]).keep
    assert keep[ROWS:].mean() < 0.05 and keep[sources].mean() > 0.8


def test_a_constant_reference_explains_no_varying_input():
    result = sieve(gaussian(np.random.default_rng(14), 200), None, np.ones((100, COLUMNS)))
    assert result.unchecked and result.keep.all()


@pytest.mark.parametrize("shift", [2.5, 1e6])
def test_another_population_differs_and_is_not_deleted(shift):
    rng = np.random.default_rng(8)
    X = gaussian(rng)
    X[:, 0] += shift
    result = sieve(X, concept(X), gaussian(rng))
    assert result.verdict == "differs" and result.differences[0].column == "x0"
    assert result.keep.all()


def test_poison_like_the_reference_is_inseparable_once_q_is_given():
    rng = np.random.default_rng(9)
    X = gaussian(rng)
    y = concept(X) * np.where(np.arange(ROWS) < 500, 1, -1)
    result = sieve(X, y, gaussian(rng), contamination_ratio=3)
    assert (result.verdict, result.contamination_ratio) == ("inseparable", 3)
    assert result.keep.all()


def test_a_shift_in_one_column_hides_no_poison_in_the_others():
    X, y, X_ref = attacked(many_clusters)
    X[:, 5] += 1000
    assert sieve(X, y, X_ref).keep[ROWS:].mean() < 0.15


@pytest.mark.parametrize("seed", range(2))
def test_a_trigger_value_in_one_of_hundreds_of_columns_is_dropped(seed):
    rng = np.random.default_rng(seed)
    X, X_ref = gaussian(rng, 770, 384), gaussian(rng, 700, 384)
    y = concept(X)
    X[:70, 5], y[:70] = 9 + 0.1 * rng.standard_normal(70), 1
    keep = sieve(X, y, X_ref).keep
    assert keep[:70].sum() <= 1
    assert keep[70:].mean() > 0.97


def test_a_decoy_on_an_intricate_concept_is_settled_by_labels():
    X, y = make_moons(2 * ROWS, noise=0.15, random_state=0)
    rng = np.random.default_rng(10)
    region = np.flatnonzero(X[:ROWS, 0] > 1.1)
    rows = np.concatenate([np.arange(ROWS), region.repeat(6), region])
    lie = np.arange(len(rows)) >= len(rows) - len(region)
    jitter = 0.05 * gaussian(rng, len(rows), 2) * (np.arange(len(rows)) >= ROWS)[:, None]
    keep = answered(X[rows] + jitter, y[rows] ^ lie, X[ROWS:], y[ROWS:]).keep
    assert 3 * keep[lie].sum() < keep[np.isin(rows, region) & ~lie].sum()


def test_given_settings_are_used():
    X, y, X_ref = attacked(many_clusters)
    result = sieve(X, y, X_ref, degree=3, contamination_ratio=2.5, selectivity=3)
    assert (result.degree, result.contamination_ratio) == (3, pytest.approx(2.5))
    assert 0 < (result.group > 0).sum() < (sieve(X, y, X_ref).group > 0).sum()


def test_an_overstated_q_deletes_nothing_more():
    X, y, X_ref = attacked(far_cluster)
    assert sieve(X, y, X_ref, contamination_ratio=10).keep[:ROWS].mean() > 0.995


def test_a_degree_without_a_bound_is_lowered_and_no_row_dropped():
    rng = np.random.default_rng(11)
    with pytest.warns(UserWarning, match="certificate has degree 2"):
        result = sieve(gaussian(rng), None, gaussian(rng, 60), degree=4)
    assert result.degree == 2 and result.keep.all()


def test_spelling_column_order_and_threads_change_nothing_and_the_seed_little():
    X, y, X_ref = attacked(flipped_region)
    with threadpool_limits(1):
        first = sieve(X, y, X_ref)
    with threadpool_limits(2):
        second = sieve(X[:, ::-1], np.where(y > 0, "no", "yes"), X_ref[:, ::-1])
    assert np.array_equal(first.suspicion, second.suspicion)
    assert 0 < np.mean(first.keep != sieve(X, y, X_ref, random_state=4).keep) < 0.1


def test_a_file_sorted_by_label_is_cleaned_as_well():
    X, y, X_ref = attacked(flipped_region)
    order = np.argsort(y, kind="stable")
    assert error(X[order], y[order], sieve(X[order], y[order], X_ref).keep) < 0.04


def test_a_large_table_is_judged_from_samples():
    rng = np.random.default_rng(12)
    X, X_ref = gaussian(rng, 40_000), gaussian(rng, 30_000)
    X[:10_000] = 0.4 * X[:10_000] + 1
    y = concept(X) * np.where(np.arange(len(X)) < 10_000, -1, 1)
    keep = sieve(X, y, X_ref).keep
    assert keep[:10_000].mean() < 0.03 and keep[10_000:].mean() > 0.97


@pytest.mark.parametrize(
    ("settings", "shape", "message"),
    [
        ({}, (20, 3), "at least 50"),
        ({"degree": 6}, (200, 30), "degree 3 would fit"),
        ({"degree": 1.5}, (200, 3), "whole number"),
        ({"contamination_ratio": 0.1}, (200, 3), "at least 1"),
        ({"selectivity": "high"}, (200, 3), "selectivity must be"),
    ],
)
def test_fit_refuses(settings, shape, message):
    with pytest.raises(ValueError, match=message):
        PolynomialFilter(**settings).fit(gaussian(np.random.default_rng(0), *shape))


def test_labels_must_match_the_rows():
    X = gaussian(np.random.default_rng(0), 100)
    with pytest.raises(ValueError, match="99 labels for 100 rows"):
        PolynomialFilter().fit(X).filter(X, np.zeros(99))


@pytest.mark.parametrize("seed", range(3))
def test_a_clean_file_with_many_heavy_tailed_columns_is_kept(seed):
    table = pd.read_csv(Path(__file__).parents[2] / "resources/spambase.csv.gz")
    table = table.sample(frac=1, random_state=seed)
    y = table.pop("label").to_numpy()
    assert sieve(table[:1800], y[:1800], table[1800:3200]).keep.mean() >= 0.995
