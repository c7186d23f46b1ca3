"""The configured degrees table against stored values and against methods that share no code."""

import re
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import linalg, optimize, special, stats

from polysieve.theory.degrees.table import degrees_table

KEYS = ["quantity", "concept", "marginal", "dimension", "degree"]
EXPECTED = pd.read_csv(Path(__file__).with_name("degree_values.csv"))
UNSTORED = list(EXPECTED[EXPECTED.value.isna()][KEYS].itertuples(index=False))
ENTRIES = yaml.safe_load((Path(__file__).parents[2] / "config/degrees.yaml").read_text())["degrees"]
LAWS = {
    "gaussian": stats.norm(),
    "laplace": stats.laplace(scale=0.5**0.5),
    "logistic": stats.logistic(scale=3**0.5 / np.pi),
    "uniform": stats.uniform(-(3**0.5), 2 * 3**0.5),
}


@pytest.fixture(scope="module")
def table():
    return degrees_table(ENTRIES)


def test_every_listed_row_is_computed_and_stored_values_match(table):
    assert list(table.columns) == [*KEYS, "value"]
    merged = EXPECTED.merge(table, on=KEYS, how="left", suffixes=("_stored", ""), validate="1:1")
    assert merged.value.notna().all()
    stored = merged.dropna()
    assert len(stored) > len(merged) / 2
    np.testing.assert_allclose(stored.value, stored.value_stored, rtol=0, atol=2e-6)


def test_errors_fall_with_degree_and_obey_the_norm_inequalities(table):
    for _, curve in table.sort_values("degree").groupby(KEYS[:-1]):
        assert (np.diff(curve.value) <= 1e-7).all()
    wide = table.pivot(index=KEYS[1:], columns="quantity", values="value")
    assert not (wide.l1_error > np.sqrt(wide.l2_squared_error) + 1e-7).any()
    assert not (wide.l1_error > wide.sandwich_gap / 2 + 1e-7).any()


def test_a_decision_tree_is_a_polynomial_of_its_depth(table):
    tree = table[table.concept == "decision_tree(depth=3;seed=0)"]
    assert ((tree.value > 0) == (tree.degree < 3)).all()
    assert table.concept.str.startswith("circuit").any()


@pytest.mark.parametrize("row", UNSTORED, ids=lambda row: "-".join(map(str, row)))
def test_rows_without_a_stored_value_match_another_method(table, row):
    if row.marginal == "cube":
        expected = on_the_cube(row)
    elif row.concept.startswith(("halfspace", "ball")):
        expected = on_the_line(row)
    else:
        expected = by_tensor_quadrature(row)
    assert table.set_index(KEYS).value[tuple(row)] == pytest.approx(expected, abs=2e-6)


def numbers(name):
    return [int(text) for text in re.findall(r"\d+", name)]


def on_the_cube(row):
    """Monomials in the power sums of the block weights span the symmetric polynomials."""
    width, count = numbers(row.concept) or (row.dimension, 1)
    grid = np.indices([width + 1] * count).reshape(count, -1).T
    weights, orbit = np.unique(np.sort(grid), axis=0, return_inverse=True)
    mass = np.array([Fraction(0)] * len(weights))
    np.add.at(mass, orbit, np.vectorize(comb, otypes=[object])(width, grid).prod(axis=1))
    mass /= 2**row.dimension
    positive = {"majority": 2 * weights > width, "parity": weights % 2 == 0}
    values = np.where(positive.get(row.concept, weights == width).any(axis=1), 1, -1)
    products = [(0, np.ones(len(weights), dtype=object))]
    for power in range(1, min(width, row.degree) + 1 if count > 1 else 2):
        power_sum = (weights.astype(object) ** power).sum(axis=1)
        products = [
            (used + power * times, column * power_sum**times)
            for used, column in products
            for times in range((row.degree - used) // power + 1)
        ]
    basis = exact_orthogonal([column for _, column in products], mass)
    if row.quantity == "l2_squared_error":
        return float(1 - sum((mass * values @ p) ** 2 / (mass @ p**2) for p in basis))
    if row.quantity == "sandwich_gap":
        return float(sum(exact_simplex(basis, basis @ mass, side * values) for side in (1, -1)))
    # min E|f − p| over residuals r = r⁺ − r⁻ with f − r a polynomial: the primal program.
    features = np.array([p / float(mass @ p**2) ** 0.5 for p in basis], dtype=float).T
    identity, cost = np.eye(len(mass)), 1e6 * mass.astype(float)
    fit = optimize.linprog(
        np.r_[np.zeros(len(basis)), cost, cost],
        A_eq=np.c_[features, identity, -identity],
        b_eq=values,
        bounds=[(None, None)] * len(basis) + [(0, None)] * 2 * len(mass),
    )
    return fit.fun / 1e6


def exact_orthogonal(columns, mass):
    basis = []
    for column in columns:
        rest = column - sum(p * (mass * column @ p) / (mass @ p**2) for p in basis)
        if any(rest):
            basis.append(rest * Fraction(1))
    return np.array(basis)


def exact_simplex(A, b, gain):
    """max gain·x over x >= 0 with Ax = b >= 0, in rationals, with penalised slack to start."""
    rows, columns = A.shape
    tableau = np.c_[A, np.eye(rows, dtype=object), b]
    cost = np.r_[gain.astype(object), [-(10**30)] * rows, 0] + 10**30 * tableau.sum(axis=0)
    while cost[entering := np.argmax(cost[:columns])] > 0:
        candidates = np.flatnonzero(tableau[:, entering] > 0)
        leaving = min(candidates, key=lambda i: tuple(tableau[i, ::-1] / tableau[i, entering]))
        pivot = tableau[leaving] / tableau[leaving, entering]
        tableau = tableau - np.outer(tableau[:, entering], pivot)
        tableau[leaving] = pivot
        cost = cost - cost[entering] * pivot
    return -cost[-1]


def quadrature(law, cut):
    """Gauss-Legendre nodes and masses on panels that meet at 0 and at the cut."""
    edges = np.union1d(np.linspace(law.ppf(1e-90), law.isf(1e-90), 200), [0, cut])
    nodes, weights = special.roots_legendre(20)
    half = np.diff(edges)[:, None] / 2
    x = (edges[:-1, None] + half * (1 + nodes)).ravel()
    return x, (half * weights).ravel() * law.pdf(x)


def lanczos(x, mass, degree):
    """Orthonormal polynomials at the nodes, times the root of the mass."""
    vectors = np.sqrt(mass)[:, None]
    for _ in range(degree):
        vectors = np.linalg.qr(np.c_[vectors, x * vectors[:, -1]])[0]
    return vectors


def on_the_line(row):
    if row.concept.startswith("ball"):
        radius, mass = quadrature(stats.chi(row.dimension), row.dimension**0.5)
        x, cut, degree = radius**2, row.dimension, row.degree // 2
    else:
        cut, degree = numbers(row.concept)[0], row.degree
        x, mass = quadrature(LAWS[row.marginal], cut)
    if row.quantity == "l2_squared_error":
        return 1 - np.sum((np.sqrt(mass) * np.sign(x - cut) @ lanczos(x, mass, degree)) ** 2)
    if row.quantity == "l1_error":
        return by_sign_changes(LAWS[row.marginal], degree)
    return (by_grid if row.concept.startswith("ball") else by_radau_rule)(x, mass, cut, degree)


def by_sign_changes(law, degree):
    """For odd degree, the residual's sign is odd and orthogonal to each odd power."""
    count, end = (degree + 1) // 2, law.isf(1e-30)
    nodes, weights = special.roots_legendre(60)

    def signed_moments(changes, powers):
        edges = np.r_[0, changes, end]
        half = np.diff(edges)[:, None] / 2
        x = edges[:-1, None] + half * (1 + nodes)
        signed = (-1.0) ** np.arange(count + 1)[:, None] * half * weights * law.pdf(x)
        return [np.sum(signed * x**power) / law.moment(power + power % 2) for power in powers]

    start = law.isf(0.5 * 0.4 ** (np.arange(1, count + 1) ** 1.5))
    changes = optimize.root(signed_moments, start, args=(range(1, degree + 1, 2),))
    assert changes.success
    return 2 * abs(signed_moments(changes.x, [0])[0])


def by_radau_rule(x, mass, cut, degree):
    """Twice the weight of the cut in the Gauss-Radau rule through it, by Golub's eigenproblem."""
    order = degree // 2
    vectors = lanczos(x, mass, order)
    matrix = vectors.T @ (x[:, None] * vectors)
    shifted = matrix - cut * np.eye(order + 1)
    if abs(np.linalg.det(shifted[:-1, :-1])) < 1e-9 * abs(np.linalg.det(shifted)):
        matrix = matrix[:-1, :-1]
    else:
        matrix[-1, -1] -= np.linalg.det(shifted) / np.linalg.det(shifted[:-1, :-1])
    nodes, rotation = linalg.eigh(matrix)
    return 2 * rotation[0, np.argmin(abs(nodes - cut))] ** 2


def by_grid(x, mass, cut, degree):
    """The two primal programs, with the inequalities on a fine grid that closes on the cut."""
    grid = np.r_[np.linspace(0, 4, 6000) ** 2, np.geomspace(16, 1e9, 600)] * cut
    grid = np.r_[grid, cut * (1 + 1e-12), cut * (1 - 1e-12)]
    scale = x @ mass + 2 * degree
    triangle = np.linalg.qr(np.sqrt(mass)[:, None] * np.vander(x / scale, degree + 1, True), "r")
    features = np.vander(grid / scale, degree + 1, True) @ np.linalg.inv(triangle)
    norms, mean = np.linalg.norm(features, axis=1), np.eye(degree + 1)[0] * triangle[0, 0]
    return sum(
        optimize.linprog(
            mean,
            -features / norms[:, None],
            side * np.sign(grid - cut) / norms,
            bounds=(None, None),
        ).fun
        for side in (1, -1)
    )


def by_tensor_quadrature(row):
    """Sum the squared coefficient of every multi-index, each a product of integrals."""
    (k,) = numbers(row.concept)
    cut = stats.norm.ppf(0.5 ** (1 / k)) if "balanced" in row.concept else 0
    x, mass = quadrature(LAWS["gaussian"], cut)
    factor = np.sign(x) if row.concept.startswith("ptf") else x <= cut
    integrals = np.sqrt(mass) * factor @ lanczos(x, mass, row.degree)
    # Coordinate k is a blank that takes up the unused degree.
    indices = combinations_with_replacement(range(k + 1), row.degree)
    weight = sum(integrals[np.bincount(i, minlength=k + 1)[:k]].prod() ** 2 for i in indices)
    return 1 - weight if row.concept.startswith("ptf") else 4 * ((mass @ factor) ** k - weight)
