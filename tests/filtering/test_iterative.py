from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import linprog

import polysieve as ps
from polysieve.filtering import iterative
from polysieve.filtering import reference as reference_module
from polysieve.filtering.certificate import Certificate
from polysieve.filtering.cuts import find_cut
from polysieve.filtering.exact import decide_exactly
from polysieve.filtering.parameters import FilterParameters
from polysieve.filtering.reference import Reference
from polysieve.filtering.witness import Decision, decide, tighten
from polysieve.polynomials import decorrelation
from polysieve.polynomials import design as design_module
from polysieve.polynomials.basis import fit_basis

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

KINDS = [
    "clean",
    "cluster",
    "shell",
    "cube",
    "off_cube",
    "collinear",
    "copies",
    "sparse",
    "laplace",
]


def samples(kind, seed, rows=300):
    """An input whose first fifth is poison, and a reference."""
    rng = np.random.default_rng(seed)
    both = rng.laplace(size=(2 * rows, 3)) if kind == "laplace" else rng.normal(size=(2 * rows, 3))
    bad = slice(rows // 5)
    if kind in ("cluster", "collinear", "laplace"):
        both[bad] = 0.2 * both[bad] + rng.uniform(2.5, 5)
    if kind == "shell":
        both[bad] *= rng.uniform(3, 6)
    elif kind in ("cube", "off_cube"):
        both = np.sign(rng.normal(size=(2 * rows, 6)))
        both[bad] = 1 if kind == "cube" else 0.5
    elif kind == "collinear":
        both = np.column_stack([both, both[:, 0] - both[:, 1], np.full(2 * rows, 7.0)])
    elif kind == "copies":
        both[bad] = both[-1] * 2
    elif kind == "sparse":
        both *= rng.random(both.shape) < 0.1
        both[bad, 0] = 1
    return both[:rows], both[rows:]


def least_bound(basis, X, X_ref, m):
    """min max|w| over weightings with the input's moments, by an independent solver."""
    features, moments = basis.features(X_ref), basis.features(X).sum(axis=0) / m
    equalities = np.column_stack([features.T / len(X_ref), -moments])
    cost = np.append(np.zeros(len(X_ref)), -1)
    bounds = [(-1, 1)] * len(X_ref) + [(0, None)]
    return -1 / linprog(cost, A_eq=equalities, b_eq=0 * moments, bounds=bounds).fun


def assert_every_line_holds(run, X, X_ref, m):
    parameters, left = run.parameters, ~run.unbounded
    for cut in run.rounds:
        values, reference = (run.basis.features(part) @ cut.coef for part in (X, X_ref))
        assert np.abs(reference).mean() <= parameters.gamma * (1 + 1e-6)
        assert np.mean(reference**2) <= parameters.beta
        assert values[left].sum() / m == pytest.approx(cut.value, rel=1e-6)
        assert cut.value > parameters.epsilon
        tail = left & (np.abs(values) > cut.threshold)
        assert np.array_equal(np.flatnonzero(tail), cut.removed)
        assert cut.input_tail == tail.sum()
        assert cut.reference_tail == np.sum(np.abs(reference) > cut.threshold)
        assert tail.sum() / m >= parameters.R * cut.reference_tail / len(X_ref) + parameters.delta
        left = left & ~tail
    assert np.array_equal(left, run.keep)
    check = ps.verify_certificate(run.certificate, X, X_ref, run.keep)
    assert check.valid
    assert check.bound <= 2 * parameters.R * (1 + 1e-5)


@pytest.mark.parametrize(("seed", "degree", "R"), [(0, 2, 2), (1, 3, 1.2), (2, 1, 1)])
@pytest.mark.parametrize("kind", KINDS)
def test_both_solvers_decide_alike_and_obey_every_line(kind, seed, degree, R):
    X, X_ref = samples(kind, seed)
    fast, exact, literal = (
        ps.iterative_filter(X, X_ref, m=300, degree=degree, R=R, solver=solver)
        for solver in ("fast", "exact", "cvxpy")
    )
    assert bool(fast.rounds) == bool(exact.rounds) == bool(literal.rounds)
    if fast.rounds:
        assert fast.rounds[0].value <= literal.rounds[0].value * (1 + 1e-6)
        assert exact.rounds[0].value == pytest.approx(literal.rounds[0].value, rel=1e-5)
    for run in (fast, exact, literal):
        assert_every_line_holds(run, X, X_ref, 300)


@pytest.mark.parametrize("margin", [1e-1, 1e-3, 1e-6])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "off_cube"])
def test_the_decision_is_exact_close_to_the_bound(kind, margin):
    X, X_ref = samples(kind, seed=3)
    basis = fit_basis(X_ref, 2, X=X)
    reference, moments = Reference(basis, X_ref), basis.features(X).mean(axis=0)
    least = least_bound(basis, X, X_ref, len(X))
    assert decide(reference, moments, least * (1 - margin)).witness is not None
    assert decide(reference, moments, least * (1 + margin)).weights is not None
    assert decide_exactly(reference, moments, least * (1 - margin)).lower == pytest.approx(least)
    assert decide_exactly(reference, moments, least * (1 + margin)).upper == pytest.approx(least)
    assert least * (1 - 1e-7) <= tighten(reference, moments).upper <= least * 1.031


@pytest.mark.parametrize("solver", ["fast", "exact"])
def test_a_set_exactly_on_the_bound_is_kept(solver):
    X_ref = samples("clean", 0)[1]
    run = ps.iterative_filter(np.tile(X_ref, (4, 1)), X_ref, m=len(X_ref), R=2, solver=solver)
    assert run.certified
    assert run.keep.all()


def test_line_3_follows_the_cone_program():
    X_ref = samples("clean", 0, rows=100)[1]
    X = np.geomspace(1, 1e4, 25)[:, None] * np.array([1, -0.5, 0.2])
    run = ps.iterative_filter(X, X_ref, m=10**7)
    coef, parameters = cp.Variable(run.basis.size), run.parameters
    values = run.basis.features(X_ref) @ coef
    family = [
        cp.norm1(values) <= 100 * parameters.gamma,
        cp.norm2(values) ** 2 <= 100 * parameters.beta,
    ]
    largest = [cp.Problem(cp.Maximize(row @ coef), family).solve() for row in run.basis.features(X)]
    excess = np.array(largest) / parameters.B
    assert excess[run.unbounded].min() > 1
    assert excess[~run.unbounded].max() < 2


def test_line_3_takes_a_row_that_only_a_witness_exposes():
    X_ref = samples("clean", 0)[1]
    basis, parameters = fit_basis(X_ref, 2), FilterParameters(3, 2, 2, 0.1)
    line = np.geomspace(10, 1000, 800)[:, None] * np.ones(3)
    leverage = Reference(basis, X_ref).leverage(design_module.Design(basis, line))
    row = line[leverage < parameters.B / parameters.gamma][-1]
    run = ps.iterative_filter(np.vstack([X_ref, row]), X_ref)
    assert (np.flatnonzero(run.unbounded).tolist(), run.rounds) == ([300], [])


def test_rows_off_the_span_or_huge_go_without_touching_the_rest():
    X, X_ref = samples("collinear", 0)
    odd = np.vstack([X[-1] + np.array([0, 0, 0, 0, 1e-3]), np.full(5, 1e300)])
    run = ps.iterative_filter(np.vstack([X, odd]), X_ref, m=300, degree=4)
    assert run.unbounded[-2:].all()
    assert np.array_equal(run.keep[:-2], ps.iterative_filter(X, X_ref, m=300, degree=4).keep)


def test_an_affine_change_of_columns_changes_nothing():
    X, X_ref = samples("cluster", 1)
    mixing = np.random.default_rng(0).normal(size=(3, 3)) * np.array([1e-9, 1, 1e12])
    run, moved = (
        ps.iterative_filter(X, X_ref),
        ps.iterative_filter((X + 3) @ mixing, (X_ref + 3) @ mixing),
    )
    assert run.rounds
    assert np.array_equal(run.keep, moved.keep)


def test_no_stored_features_and_no_gram_matrix_still_certify(monkeypatch):
    X, X_ref = samples("cluster", 0, rows=4000)
    monkeypatch.setattr(design_module, "STORED_ENTRIES", 0)
    monkeypatch.setattr(decorrelation, "MANY_FEATURES", 0)
    monkeypatch.setattr(reference_module, "_FEATURES_PER_STEP", 1)
    monkeypatch.setattr(reference_module, "whiten", None)
    run = ps.iterative_filter(X, X_ref, degree=3, rule="largest_excess")
    assert run.keep[:800].mean() < 0.1 < 0.9 < run.keep[800:].mean()
    assert_every_line_holds(run, X, X_ref, 4000)


def many_columns(kind, columns=40):
    """A tenth of the input is a tight cluster of ordinary norm."""
    rng = np.random.default_rng(0)
    both = rng.normal(size=(9000, columns))
    both[:300] = 0.1 * both[:300] + 1.1
    if kind == "cube":
        both = np.sign(both)
    elif kind == "correlated":
        both = 5 + both @ (rng.normal(size=(columns, columns)) + 3 * np.eye(columns))
    elif kind == "mixed":
        both[:, ::3] = both[:, ::3] > 0.3
    return both[:3000], both[3000:]


@pytest.mark.parametrize("kind", ["gaussian", "cube", "correlated", "mixed"])
def test_a_quadratic_in_many_columns_needs_no_gram_matrix(monkeypatch, kind):
    X, X_ref = many_columns(kind)
    monkeypatch.setattr(reference_module, "whiten", None)
    X[-2:] *= [[1e4], [1e200]] if kind in ("gaussian", "correlated") else 1
    run = ps.iterative_filter(X, X_ref, rule="largest_excess")
    assert run.keep[:300].mean() < 0.1 < 0.95 < run.keep[300:].mean()
    assert run.unbounded.sum() == 2 * (kind in ("gaussian", "correlated"))
    assert_every_line_holds(run, X, X_ref, 3000)


def test_a_product_that_the_reference_lacks_is_noticed_among_many_columns():
    X, X_ref = many_columns("gaussian")
    for sample in (X[:-1], X_ref):
        sample[::2, 0] = sample[1::2, 1] = 0
    run = ps.iterative_filter(X, X_ref)
    assert np.flatnonzero(run.unbounded).tolist() == [2999]


def test_many_columns_are_decided_close_to_the_bound(monkeypatch):
    X, X_ref = samples("cluster", 0, rows=2000)
    basis = fit_basis(X_ref, 2)
    moments, least = basis.features(X).mean(axis=0), least_bound(basis, X, X_ref, len(X))
    monkeypatch.setattr(design_module, "STORED_ENTRIES", 0)
    monkeypatch.setattr(decorrelation, "MANY_FEATURES", 0)
    for factor in (0.5, 1 - 1e-6, 1 + 1e-6, 2):
        reference = Reference(basis, X_ref)
        assert reference.whitening is None
        decision = decide(reference, moments, least * factor)
        assert (decision.witness is None, decision.weights is None) == (factor > 1, factor < 1)


def test_too_few_reference_rows_for_a_huge_basis_are_refused():
    X = np.random.default_rng(0).normal(size=(50, 160))
    with pytest.raises(ValueError, match=r"13,041 features.*twice as many rows"):
        ps.iterative_filter(X, X)


@pytest.mark.parametrize("solver", ["fast", "exact"])
def test_a_reference_of_one_row_keeps_its_copies(solver):
    run = ps.iterative_filter([[1, 2], [1, 2], [1, 3]], [[1, 2]], solver=solver)
    assert (run.certified, run.keep.tolist()) == (True, [True, True, False])


@pytest.mark.parametrize("solver", ["fast", "exact"])
def test_too_small_an_m_empties_the_set_and_is_no_success(solver):
    run = ps.iterative_filter(*samples("clean", 0), m=30, solver=solver)
    assert (run.status, run.certified, run.keep.any()) == ("emptied", False, False)


def test_a_failed_search_is_no_success(monkeypatch):
    monkeypatch.setattr(iterative, "decide", lambda *args, **kwargs: Decision())
    with pytest.warns(RuntimeWarning, match="without a certificate"):
        run = ps.iterative_filter(*samples("clean", 0))
    assert (run.status, run.certified, run.certificate) == ("uncertified", False, None)


def test_the_check_fails_on_any_alteration():
    X, X_ref = samples("cluster", 0)
    run = ps.iterative_filter(X, X_ref)
    stored = Certificate.from_arrays(run.certificate.to_arrays())
    assert ps.verify_certificate(stored, X, X_ref, run.keep)
    one_row = np.arange(300) == np.argmax(run.keep)
    assert not ps.verify_certificate(stored, X + 0.01 * one_row[:, None], X_ref, run.keep)
    assert not ps.verify_certificate(stored, X, X_ref, run.keep - 0.01 * one_row)
    assert not ps.verify_certificate(stored, X, X_ref[1:], run.keep)
    shrunk = replace(stored, reference_weight=0.99 * stored.reference_weight)
    assert not ps.verify_certificate(shrunk, X, X_ref, run.keep)


@pytest.mark.parametrize("seed", range(25))
def test_both_rules_pick_the_brute_force_threshold(seed):
    rng = np.random.default_rng(seed)
    score, reference, weight = rng.integers(12, size=40), rng.integers(10, size=30), rng.random(40)
    excess = {t: weight @ (score > t) / 20 - 1.3 * np.mean(reference > t) for t in range(12)}
    valid = [t for t in excess if excess[t] >= 0.1]
    for rule, pick in (("smallest", lambda t: t), ("largest_excess", lambda t: -excess[t])):
        cut = find_cut(score, reference, 20, 1.3, 0.1, rule, weight)
        expected = pytest.approx(min(valid, key=pick), abs=1e-8) if valid else None
        assert (cut and cut.threshold) == expected


def test_constants_match_line_1():
    parameters = FilterParameters(dimension=3, degree=2, R=5, epsilon=0.5, A=1)
    assert (parameters.beta, parameters.gamma) == pytest.approx((32, 0.05))
    assert (parameters.B, parameters.delta) == pytest.approx((128, 1 / 512))


@pytest.mark.parametrize(
    "bad",
    [
        {"m": 0},
        {"degree": 0},
        {"degree": 2.5},
        {"R": 0.5},
        {"epsilon": 1},
        {"solver": "x"},
        {"rule": "x"},
    ],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} "):
        ps.iterative_filter(*samples("clean", 0), **bad)


@pytest.mark.parametrize("kind", ["cluster", "sparse", "laplace"])
def test_a_sampled_hessian_reaches_the_same_bound(monkeypatch, kind):
    X, X_ref = samples(kind, seed=1, rows=3000)
    basis = fit_basis(X_ref, 2, X=X)
    moments, least = basis.features(X).mean(axis=0), least_bound(basis, X, X_ref, len(X))
    monkeypatch.setattr(Reference, "tall", True)
    monkeypatch.setattr(reference_module, "_SAMPLED_ROWS_PER_FEATURE", 50)
    found = tighten(Reference(basis, X_ref), moments, precision=0.01)
    assert found.lower * (1 - 1e-7) <= least <= found.upper * (1 + 1e-7) <= 1.0101 * found.lower
    np.testing.assert_allclose(found.weights @ basis.features(X_ref) / 3000, moments, atol=1e-7)
