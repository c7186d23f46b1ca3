from dataclasses import replace
from math import exp, factorial, log, sqrt

import numpy as np
import pytest
from scipy import special, stats

from polysieve.theory.massart.construction import Construction
from polysieve.theory.massart.embedding import EmbeddedHalfspace
from polysieve.theory.massart.exact import ExactConstruction
from polysieve.theory.massart.learners import histogram, least_squares, tilt
from polysieve.theory.massart.schedule import schedule

DEFAULT = Construction()
# Teeth so far apart and so wide that A is visibly not Gaussian, nor flat within a tooth.
COARSE = Construction(spacing=2.5, half_width=0.24, inner=0)
DIRECTION = np.array([2, -1, 2]) / 3


def test_exact_values_of_the_default_construction():
    exact = ExactConstruction(DEFAULT)
    of_A, of_B = exact.hermite_moments(158)
    computed = [exact.mass - 1, of_A[2], of_A[158], exact.outer_mass, exact.opt, of_B[1], of_B[3]]
    expected = [
        1.024473e-34,
        -1.143946e-32,
        -0.356197,
        0.0229843,
        0.00689528,
        -0.00390806,
        6.84118e-4,
    ]
    np.testing.assert_allclose(np.array(computed, dtype=float), expected, rtol=2e-6)
    assert float(exact.chi_square_A) == pytest.approx(249, abs=1e-12)
    assert float(exact.chi_square_B) == pytest.approx(249.003629, abs=1e-6)
    assert max(abs(exact.fourier_moment(k) / exact.mass - a) for k, a in enumerate(of_A)) < 1e-77
    assert np.argmax(np.abs(of_A[1:])) + 1 == 158


@pytest.mark.parametrize("construction", [COARSE, Construction(0.9, 0.05, 2, 0.1)])
def test_exact_values_match_quadrature(construction):
    nodes, weights = special.roots_legendre(30)
    teeth = np.arange(-15, 16)[:, None]
    x = teeth * construction.spacing + construction.half_width * nodes
    density = stats.norm.pdf(x) / np.sum(construction.half_width * weights * stats.norm.pdf(x))
    mass = construction.half_width * weights * density
    moved = x - construction.shift * (abs(teeth) <= construction.inner)
    exact = ExactConstruction(construction, 30)
    chi_squares = exact.chi_square_A, exact.chi_square_B
    for points, moments, chi_square in zip(
        (x, moved), exact.hermite_moments(6), chi_squares, strict=True
    ):
        expected = [
            np.sum(mass * special.eval_hermitenorm(k, points)) / sqrt(factorial(k))
            for k in range(7)
        ]
        np.testing.assert_allclose(np.array(moments, dtype=float), expected, atol=1e-12)
        assert float(chi_square) == pytest.approx(
            np.nansum(mass * density / stats.norm.pdf(points)) - 1
        )


@pytest.mark.parametrize(("ratio", "excess"), [(8.1, 0.0084), (9, 0.0047), (10.1, 0)])
def test_printed_B_gains_mass_unless_teeth_are_narrower_than_a_tenth(ratio, excess):
    gained = ExactConstruction(DEFAULT, 30).printed_mass_excess(0.5 / ratio)
    assert float(gained) == pytest.approx(excess, abs=5e-5)


@pytest.mark.parametrize("negative", [False, True])
def test_samples_follow_the_exact_distribution_function(negative):
    teeth = np.arange(-4, 5)
    centers, width = teeth * COARSE.spacing, COARSE.half_width
    shifts = COARSE.shift * negative * (teeth == 0)

    def mass_below(x):
        ends = np.clip(x[:, None] + shifts, centers - width, centers + width)
        return np.sum(special.ndtr(ends) - special.ndtr(centers - width), axis=1)

    sample = COARSE.sample_line(np.full(50_000, negative), np.random.default_rng(0))
    assert stats.kstest(sample, lambda x: mass_below(x) / mass_below(np.array([99]))).pvalue > 0.01
    # The density falls across an outer tooth, which a uniform draw within it would miss.
    within = stats.truncnorm(2.5 - width, 2.5 + width)
    assert stats.kstest(sample[sample > 2], within.cdf).pvalue > 0.01


def test_noise_is_massart_and_the_other_directions_are_gaussian():
    X, y = DEFAULT.sample(10**6, DIRECTION, np.random.default_rng(0))
    position = X @ DIRECTION
    flipped, inner = DEFAULT.planted_labels(position) != y, DEFAULT.is_inner(position)
    assert not flipped[inner].any()
    assert flipped[~inner].mean() == pytest.approx(0.3, abs=0.01)
    assert flipped.mean() == pytest.approx(0.00689528, abs=2.5e-4)
    across = X[:20_000] @ np.array([1, 2, 0]) / sqrt(5)
    assert stats.kstest(across, "norm").pvalue > 0.01


@pytest.mark.parametrize(("inner", "points", "coordinates"), [(4, 300, 1330), (8, 40, 7770)])
def test_embedded_halfspace_computes_the_planted_polynomial(inner, points, coordinates):
    construction = replace(DEFAULT, inner=inner)
    X, _ = construction.sample(points, DIRECTION, np.random.default_rng(0))
    halfspace = EmbeddedHalfspace(construction.roots, DIRECTION)
    scores = halfspace.decision_function(X)
    assert len(halfspace.weights) == coordinates
    np.testing.assert_allclose(
        scores, np.prod((X @ DIRECTION)[:, None] - construction.roots, axis=1), rtol=1e-9
    )
    np.testing.assert_array_equal(np.sign(scores), construction.planted_labels(X @ DIRECTION))


def test_only_a_fine_histogram_along_the_true_direction_reaches_opt():
    rng = np.random.default_rng(0)
    (X, y), (X_test, y_test) = (DEFAULT.sample(40_000, DIRECTION, rng) for _ in range(2))
    errors = [
        np.mean(histogram(X, y, tilt(DIRECTION, angle, rng), 0.002)(X_test) != y_test)
        for angle in (0, 0.001, 0.01)
    ]
    assert errors == pytest.approx([0.0069, 0.046, 0.30], rel=0.2)
    along = least_squares(X @ DIRECTION[:, None], y, 4)
    assert np.mean(along(X_test @ DIRECTION[:, None]) != y_test) > 0.25
    # A low-degree hypothesis that beats η exists: the quadratic around the central tooth.
    quadratic = np.where(np.abs(X_test @ DIRECTION + 0.004) < 0.002, -1, 1)
    assert np.mean(quadratic != y_test) == pytest.approx(0.24, abs=0.01)


def test_schedule_values():
    chosen = schedule(1e4)
    assert (chosen.m, chosen.d) == (24415, 32)
    computed = chosen.log_inverse_tau, chosen.delta, chosen.k, chosen.log_epsilon / log(10)
    assert computed == pytest.approx((54.2822, 0.268246, 142.176, -224.157), rel=5e-6)
    assert exp(chosen.log_epsilon) < chosen.delta / 10


def test_schedule_fits_only_with_a_large_constant():
    for log_M in np.geomspace(1e4, 1e14, 11):
        assert schedule(log_M).embedding_share <= 1 < schedule(log_M, C_tau=1).embedding_share
    assert [schedule(log_M).log_inverse_tau > log_M for log_M in (9e6, 1e7)] == [False, True]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Construction(half_width=0.055), "spacing / 10"),
        (lambda: Construction(eta=0.6), "eta"),
        (lambda: DEFAULT.sample(1, np.ones(2), np.random.default_rng(0)), "length 1"),
        (lambda: EmbeddedHalfspace(DEFAULT.roots, np.eye(8)[0]), "above the limit"),
        (lambda: schedule(1e4, zeta=0.5), "zeta"),
        (lambda: schedule(100), "raise log M"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
