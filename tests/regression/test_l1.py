import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import make_classification

import polysieve as ps
from polysieve.polynomials import design as design_module
from polysieve.polynomials.basis import fit_basis, standard_basis
from polysieve.polynomials.design import Design
from polysieve.polynomials.rows import StoredRows
from polysieve.regression import conditioning, interior_point, smoothing
from polysieve.regression.repeats import distinct_rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

KINDS = [
    "labels",
    "unbalanced",
    "cauchy",
    "mostly_exact",
    "cube",
    "collinear",
    "sparse",
    "leverage",
    "one_far_point",
    "weighted",
    "wild_weights",
]


def problem(kind, rows, seed):
    rng = np.random.default_rng(seed)
    X, weight = rng.standard_normal((rows, 4)), np.ones(rows)
    if kind == "cube":
        X = np.sign(X)
    elif kind == "sparse":
        X *= rng.random(X.shape) < 0.05
    elif kind == "leverage":
        X[: rows // 10] *= 30
    elif kind == "one_far_point":
        X[: rows // 10] = 100
    A = standard_basis(4, 2).features(X)
    y = np.where((X[:, 0] + X[:, 1] * X[:, 2] > 0) ^ (rng.random(rows) < 0.1), 1.0, -1.0)
    if kind == "unbalanced":
        y = np.where(X[:, 0] > 1.5, 1.0, -1.0)
    elif kind == "cauchy":
        y = A @ rng.standard_normal(15) + rng.standard_cauchy(rows)
    elif kind == "mostly_exact":
        y = A @ rng.standard_normal(15) + 50 * (rng.random(rows) < 0.2)
    elif kind == "collinear":
        A = np.column_stack([A, A[:, 1] - 2 * A[:, 2], A[:, 3], np.zeros(rows)])
    elif kind == "weighted":
        weight = rng.random(rows) * (rng.random(rows) < 0.7)
    elif kind == "wild_weights":
        weight = 10 ** rng.uniform(-8, 2, rows)
    return A, y, weight


def oracle(A, y, weight):
    coef = cp.Variable(A.shape[1])
    cp.Problem(cp.Minimize(weight @ cp.abs(y - A @ coef))).solve(solver=cp.CLARABEL)
    return weight @ np.abs(y - A @ coef.value)


@pytest.mark.parametrize("rows", [10, 150, 1200])
@pytest.mark.parametrize("kind", KINDS)
def test_objective_and_gap_agree_with_cvxpy(kind, rows):
    A, y, weight = problem(kind, rows, seed=rows)
    fit, best = ps.l1_regression(A, y, weight), oracle(A, y, weight)
    assert fit.objective == pytest.approx(weight @ np.abs(y - A @ fit.coef), abs=1e-9)
    assert fit.objective == pytest.approx(best, rel=1e-6, abs=1e-6)
    assert 0 <= fit.gap <= 1e-7 * max(best, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_the_gap_of_a_rough_fit_still_bounds_its_excess(kind):
    A, y, weight = problem(kind, 5000, seed=1)
    rough, exact = ps.l1_regression(A, y, weight, tolerance=1e-2), ps.l1_regression(A, y, weight)
    assert rough.objective - rough.gap <= exact.objective * (1 + 1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_the_interior_point_method_alone_reaches_the_same_optimum(monkeypatch, kind):
    A, y, weight = problem(kind, 1200, seed=2)
    finished = ps.l1_regression(A, y, weight)
    monkeypatch.setattr(interior_point, "best_vertex", lambda *_: None)
    assert ps.l1_regression(A, y, weight).objective == pytest.approx(finished.objective, rel=1e-8)


def assert_proved(fit, A, y, weight):
    assert np.abs(fit.dual).max() <= 1
    assert (np.abs((weight * fit.dual) @ A) <= 1e-10 * (weight @ np.abs(A))).all()
    objective = weight @ np.abs(y - A @ fit.coef)
    assert (weight * fit.dual) @ y == pytest.approx(objective, rel=1e-7)


@pytest.mark.parametrize("kind", KINDS)
def test_a_tall_matrix_that_is_first_fitted_on_a_sample_is_proved_on_all_rows(monkeypatch, kind):
    A, y, weight = problem(kind, 8000, seed=3)
    monkeypatch.setattr(smoothing, "_TALL", 50_000)
    assert_proved(ps.l1_regression(A, y, weight), A, y, weight)


@pytest.mark.parametrize("size", [1e2, 1e5, 1e9])
def test_a_far_row_that_the_sample_misses_changes_no_proof(size):
    A, y, weight = problem("cauchy", 4000, seed=0)
    missed = np.setdiff1d(np.arange(4000), conditioning.Conditioned(StoredRows(A)).sampled)[0]
    A[missed] *= size
    assert_proved(ps.l1_regression(A, y), A, y, weight)


def test_repeated_rows_are_merged_and_each_gets_its_dual():
    A, y, weight = problem("cube", 3000, seed=0)
    positions, place = distinct_rows(StoredRows(A), y)
    assert len(positions) < 100 and np.array_equal(A[positions][place], A)
    weight[::3] = 0
    assert_proved(ps.l1_regression(A, y, weight), A, y, weight)


def test_rows_that_differ_only_in_a_tiny_column_are_not_merged():
    tiny = np.random.default_rng(0).normal(size=500)
    A = np.column_stack([np.ones(500), 1e-30 * tiny])
    assert ps.l1_regression(A, np.sign(tiny)).objective < 300


def test_among_equally_good_fits_a_central_one_is_chosen():
    y = np.concatenate([np.linspace(-9, -1, 50), np.linspace(1, 9, 50)])
    assert abs(ps.l1_regression(np.ones((100, 1)), y).coef[0]) < 0.5


@pytest.mark.parametrize("smallest", [1, 1e-1, 1e-3, 1e-5, 1e-8])
def test_the_dual_proves_the_optimum_however_the_columns_are_mixed(smallest):
    A, y, weight = problem("weighted", 3000, seed=0)
    left, right = np.linalg.qr(np.random.default_rng(0).normal(size=(2, 15, 15)))[0]
    fit = ps.l1_regression(A @ (left * np.geomspace(1, smallest, 15)) @ right, y, weight)
    assert np.abs(fit.dual).max() <= 1
    np.testing.assert_allclose((weight * fit.dual) @ A / len(y), 0, atol=1e-8)
    assert (weight * fit.dual) @ y == pytest.approx(fit.objective, rel=1e-7)


def test_a_constant_optimum_on_a_tall_table_is_settled_by_the_working_set():
    X, y = make_classification(
        100_000, 11, n_informative=6, n_redundant=0, weights=[0.85], random_state=0
    )
    fit = ps.l1_regression(fit_basis(X, 2).features(X), 2 * y - 1)
    assert fit.objective == pytest.approx(2 * y.sum(), rel=1e-8)
    assert fit.iterations < 20


def test_a_constant_fits_the_weighted_median():
    y, weight = np.array([1.0, 2, 5, 9, 100]), np.array([1, 1, 1, 4, 0.5])
    assert ps.l1_regression(np.ones((5, 1)), y, weight).coef == pytest.approx([9])


def test_whole_weights_act_as_repeated_rows():
    A, y, _ = problem("cauchy", 800, seed=0)
    counts = np.random.default_rng(0).integers(4, size=800)
    repeated = ps.l1_regression(A.repeat(counts, axis=0), y.repeat(counts))
    np.testing.assert_allclose(ps.l1_regression(A, y, counts).coef, repeated.coef, atol=1e-5)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_units_of_columns_and_targets_do_not_matter(unit):
    A, y, _ = problem("cauchy", 800, seed=0)
    units = np.geomspace(1e-9, 1e40, 15)
    rescaled = ps.l1_regression(A * units, y * unit).coef * units / unit
    np.testing.assert_allclose(rescaled, ps.l1_regression(A, y).coef, atol=1e-5)


def test_only_the_side_of_an_outlying_target_matters():
    A, y, _ = problem("cauchy", 800, seed=0)
    near, far = y.copy(), y.copy()
    near[:20], far[:20] = 500, 1e300
    coef = ps.l1_regression(A, near).coef
    np.testing.assert_allclose(ps.l1_regression(A, far).coef, coef, atol=1e-5)


def test_a_far_target_that_can_be_fitted_is_fitted():
    A = np.column_stack([np.ones(50), np.arange(50) == 0])
    y = np.append(1e9, np.ones(49))
    assert ps.l1_regression(A, y).coef == pytest.approx([1, 1e9 - 1], rel=1e-5)


@pytest.mark.parametrize("rows", [30, 2000])
def test_an_exact_fit_is_recovered(rows):
    A = problem("labels", rows, seed=0)[0]
    fit = ps.l1_regression(A, A @ np.arange(15))
    np.testing.assert_allclose(fit.coef, np.arange(15), atol=1e-9)


def test_zero_matrices_and_targets():
    fit = ps.l1_regression(np.zeros((3, 2)), [1, -2, 3])
    assert (fit.objective, fit.gap, fit.coef.tolist()) == (6, 0, [0, 0])
    assert ps.l1_regression(np.eye(3), np.zeros(3)).objective == 0


@pytest.mark.parametrize("degenerate", [False, True])
def test_an_unstored_design_reaches_the_same_objective(monkeypatch, degenerate):
    X = np.random.default_rng(0).standard_normal((6000, 4))
    X[:, 3] = np.sign(X[:, 3]) if degenerate else X[:, 3]
    basis, y = standard_basis(4, 3), np.sign(X[:, 0] * X[:, 1] + 0.2)
    stored = ps.l1_regression(basis.features(X), y)
    for module in (design_module, conditioning):
        monkeypatch.setattr(module, "STORED_ENTRIES", 0)
    assert ps.l1_regression(Design(basis, X), y).objective == pytest.approx(stored.objective, 1e-8)


def test_a_run_that_falls_short_warns_and_reports_a_true_gap(monkeypatch):
    A, y, weight = problem("cauchy", 150, seed=0)
    monkeypatch.setattr(interior_point, "_MAX_ITERATIONS", 2)
    with pytest.warns(RuntimeWarning, match="stopped at a gap"):
        fit = ps.l1_regression(A, y)
    assert 0 < fit.objective - oracle(A, y, weight) <= fit.gap


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1], [np.nan]], [1, 2]), "A has a missing or infinite value in row 1"),
        (([[1], [2]], [1]), "one value for each of 2 rows"),
        (([1, 2], [1, 2]), "matrix"),
        (([[1], [2]], [1, 2], [1, -1]), "non-negative"),
        (([["a"]], [1]), "numbers"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        ps.l1_regression(*arguments)


def test_fewer_rows_than_columns_are_fitted_exactly_without_a_search():
    A, y, _ = problem("cauchy", 10, seed=0)
    fit = ps.l1_regression(A, y)
    assert fit.iterations == 0 and fit.objective <= 1e-13 * np.abs(y).sum()
