"""Whatever is altered, a certificate that passes states a true bound."""

from dataclasses import replace

import numpy as np
import pytest

from polysieve.defence.certification import certify
from polysieve.filtering.certificate import Certificate, verify_certificate
from polysieve.filtering.iterative import iterative_filter
from polysieve.polynomials import decorrelation
from polysieve.polynomials.basis import fit_basis

ROWS = 120


def tables(kind, rng):
    X, X_ref = rng.normal(size=(2, ROWS, 3))
    if kind == "cube":
        return np.sign(X), np.sign(X_ref)
    for table in (X, X_ref):
        if kind == "constant":
            table[:, 2] = 1
        elif kind == "dependent":
            table[:, 2] = table[:, 0] - table[:, 1]
    X[:10, :2] += 2
    return X, X_ref


def altered(certificate, X, weight, rng):
    """One field, the kept rows or their weights, changed by an amount of any size."""
    basis, size = certificate.basis, 10.0 ** rng.integers(-13, 4)
    column = np.arange(3) == rng.integers(3)
    fields = [
        {"scale": basis.scale * 1e12},
        {"scale": np.where(column, np.inf, basis.scale)},
        {"center": basis.center + 1e9},
        {"binary": basis.binary | column},
        {"family": "monomial"},
        {"degree": int(rng.integers(1, 4))},
    ]
    noise = size * rng.normal(size=ROWS)
    choice = rng.integers(12)
    if choice < len(fields):
        certificate = replace(certificate, basis=replace(basis, **fields[choice]))
    elif choice == 6:
        certificate = replace(certificate, m=certificate.m * (1 + size))
    elif choice == 7:
        certificate = replace(certificate, reference_weight=certificate.reference_weight + noise)
    elif choice == 8:
        certificate = Certificate(basis, 3e15, np.full(ROWS, 1e-12))
    elif choice == 9:
        weight = np.clip(weight + noise, 0, 1)
    else:
        # Opposite moves leave the means as they were.
        X, (first, second) = X.copy(), rng.choice(ROWS, 2, replace=False)
        X[first, column] += max(size, 1e-2)
        X[second, column] -= max(size, 1e-2)
    return certificate, X, weight


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["plain", "cube", "constant", "dependent"])
def test_a_linear_program_confirms_every_bound_that_passes(least_bound, kind, seed):
    rng = np.random.default_rng(seed)
    X, X_ref = tables(kind, rng)
    honest = certify(X, X_ref, ROWS, 2), X, np.ones(ROWS)
    assert verify_certificate(honest[0], X, X_ref, honest[2])
    outcomes = set()
    for _ in range(60):
        forged = altered(*honest, rng)
        certificate, rows, weight = altered(*forged, rng) if rng.random() < 0.5 else forged
        found = verify_certificate(certificate, rows, X_ref, weight)
        outcomes.add(found.valid)
        if found:
            shown = list(found.columns)
            assert len(shown) >= np.linalg.matrix_rank(X_ref - X_ref.mean(axis=0))
            degree, mass = certificate.basis.degree, weight / certificate.m
            truth = least_bound(rows[:, shown], X_ref[:, shown], mass, degree)
            assert truth <= found.bound * (1 + 1e-6)
    assert outcomes == {True, False}


def test_a_tiny_gap_fails_where_the_reference_is_tinier():
    rng = np.random.default_rng(0)
    X_ref = rng.normal(size=(ROWS, 1)) + 1e-10 * rng.normal(size=(ROWS, 2))
    certificate = Certificate(fit_basis(X_ref, 1), ROWS, np.ones(ROWS))
    assert verify_certificate(certificate, X_ref, X_ref, np.ones(ROWS))
    assert not verify_certificate(certificate, X_ref + np.array([0, 5e-9]), X_ref, np.ones(ROWS))


def test_huge_rows_cannot_swallow_a_gap():
    X_ref = np.linspace(-1, 1, ROWS)[:, None]
    certificate = Certificate(fit_basis(X_ref, 1), 3, np.ones(ROWS))
    assert not verify_certificate(certificate, [[1e30], [500], [-1e30]], X_ref, np.ones(3))


@pytest.mark.parametrize("many_features", [0, 800], ids=["by iteration", "by Gram matrix"])
def test_one_row_slightly_off_the_cube_fails(monkeypatch, many_features):
    monkeypatch.setattr(decorrelation, "MANY_FEATURES", many_features)
    X, X_ref = np.random.default_rng(1).choice([-1.0, 1.0], (2, 20_000, 3))
    run = iterative_filter(X, X_ref)
    assert verify_certificate(run.certificate, X, X_ref, run.keep)
    X[0, 0] *= 1.0001
    assert not verify_certificate(run.certificate, X, X_ref, run.keep)
