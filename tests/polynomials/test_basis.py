from itertools import product

import numpy as np
import pytest
from numpy.polynomial import hermite_e, legendre

from polysieve.polynomials import design as design_module
from polysieve.polynomials.basis import Basis, feature_count, fit_basis, standard_basis
from polysieve.polynomials.design import Design
from polysieve.polynomials.rows import StoredRows
from polysieve.polynomials.whitening import independent_columns, whiten


def quadrature(family):
    if family == "walsh":
        return np.array([-1.0, 1.0]), np.ones(2)
    if family == "hermite":
        return hermite_e.hermegauss(7)
    nodes, weights = legendre.leggauss(7)
    return np.sqrt(3) * nodes, weights


@pytest.mark.parametrize(("family", "size"), [("hermite", 126), ("legendre", 126), ("walsh", 16)])
def test_standard_bases_are_orthonormal(family, size):
    nodes, weights = quadrature(family)
    points = np.array(list(product(nodes, repeat=4)))
    mass = np.prod(list(product(weights / weights.sum(), repeat=4)), axis=1)
    gram = Design(standard_basis(4, 5, family), points).gram(mass)
    np.testing.assert_allclose(gram, np.eye(size), atol=1e-11)


@pytest.mark.parametrize("binary", [0, 2, 4])
def test_exponents_are_all_those_allowed_in_graded_order(binary):
    basis = Basis(3, np.zeros(4), np.ones(4), np.arange(4) < binary, "monomial")
    allowed = [e for e in product(range(4), repeat=4) if sum(e) <= 3 and max((0, *e[:binary])) < 2]
    assert sorted(map(tuple, basis.exponents)) == allowed
    assert feature_count(4, 3, binary) == len(allowed)
    assert (np.diff(basis.exponents.sum(axis=1)) >= 0).all()
    X = np.random.default_rng(0).standard_normal((5, 4))
    np.testing.assert_allclose(basis.features(X), np.prod(X[:, None] ** basis.exponents, axis=2))


def test_a_column_is_binary_only_if_the_input_agrees():
    cube = np.random.default_rng(0).choice([-1.0, 1.0], (50, 3))
    assert fit_basis(cube, 2, X=cube + np.array([0, 0.5, 0])).binary.tolist() == [True, False, True]


def test_an_oversized_basis_is_refused_with_a_degree_that_fits():
    with pytest.raises(ValueError, match=r"53,130 features.*degree 4 would fit"):
        standard_basis(20, 5)


def test_huge_values_stay_finite_and_leave_other_rows_alone():
    X = np.random.default_rng(0).standard_normal((20, 3))
    basis = fit_basis(X * 1e-20, 6)
    features = basis.features(np.vstack([X * 1e-20, np.full(3, -1e300)]))
    assert np.isfinite(features**2).all()
    np.testing.assert_array_equal(features[:-1], basis.features(X * 1e-20))


@pytest.mark.parametrize("family", ["hermite", "legendre"])
@pytest.mark.parametrize("degree", [1, 2, 3, 6, 7])
def test_an_unstored_design_gives_the_stored_products(monkeypatch, family, degree):
    rng = np.random.default_rng(degree)
    X = np.column_stack([rng.normal(3, 2, (3000, 3)), rng.integers(2, size=3000)])
    basis = fit_basis(X, degree, family)
    features, coef, weight = basis.features(X), rng.normal(size=basis.size), rng.random(3000)
    monkeypatch.setattr(design_module, "STORED_ENTRIES", 0)
    design = Design(basis, X)
    np.testing.assert_allclose(design.values(coef), features @ coef, atol=1e-8)
    np.testing.assert_allclose(design.moments(weight), weight @ features, atol=1e-7)
    np.testing.assert_allclose(design.gram(weight), features.T * weight @ features, atol=1e-6)


@pytest.mark.parametrize(("rows", "smallest"), [(200, 1), (200, 1e-3), (200, 1e-8), (8, 1)])
def test_whitening_finds_the_rank_and_gives_identity_moments(rows, smallest):
    rng = np.random.default_rng(0)
    A = rng.normal(size=(rows, 10)) * np.geomspace(1, smallest, 10) @ rng.normal(size=(10, 14))
    A = np.column_stack([A * np.geomspace(1e-6, 1e12, 14), np.zeros(rows)])
    whitening, rank = whiten(StoredRows(A)), min(rows, 10)
    white = A @ whitening.transform
    np.testing.assert_allclose(white.T @ white / rows, np.eye(rank), atol=1e-6)
    assert whitening.null.shape[1] == 15 - rank
    np.testing.assert_allclose(A @ whitening.null, 0, atol=1e-10)


@pytest.mark.parametrize("seed", range(10))
def test_independent_columns_are_those_that_raise_the_rank_in_turn(seed):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(40, 6)) @ (rng.integers(1, 4, (6, 12)) * (rng.random((6, 12)) < 0.25))
    ranks = [np.linalg.matrix_rank(A[:, : k + 1]) for k in range(12)]
    A *= 10.0 ** rng.integers(-9, 9, 12)
    assert np.array_equal(independent_columns(A.T @ A), np.diff(ranks, prepend=0) > 0)
