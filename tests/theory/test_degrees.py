import cvxpy as cp
import numpy as np
import pytest
from scipy import optimize, special, stats

from polysieve.theory.degrees.concepts import build_concept
from polysieve.theory.degrees.cube import unreduced
from polysieve.theory.degrees.table import QUANTITIES, degrees_table


def halfspace(marginal, threshold=0):
    return build_concept(f"halfspace(threshold={threshold})", marginal, 1)


@pytest.mark.parametrize(
    ("marginal", "gaps"),
    [
        ("uniform", [0.888889, 0.568889, 0.179446, 0.024259]),
        ("gaussian", [1.333333, 1.066667, 0.599077, 0.220269]),
        ("logistic", [1.523810, 1.341851, 1.022405, 0.722814]),
        ("laplace", [1.666667, 1.528205, 1.262937, 0.978496]),
    ],
)
def test_gaps_up_to_high_degree(marginal, gaps):
    computed = [halfspace(marginal).sandwich_gap(degree) for degree in (4, 8, 32, 256)]
    assert computed == pytest.approx(gaps, abs=1e-6)


@pytest.mark.parametrize(("marginal", "degree"), [("uniform", 12), ("gaussian", 48)])
def test_least_degree_for_a_gap_of_one_half(marginal, degree):
    step = halfspace(marginal)
    assert step.sandwich_gap(degree) <= 0.5 < step.sandwich_gap(degree - 1)


def test_logistic_gap_follows_its_closed_recurrence_to_one_half_at_degree_5428():
    k = np.arange(1.0, 4001)
    squared_terms = k**4 / (4 * k**2 - 1)
    gaps = 2 / np.cumsum(np.cumprod(np.r_[1, squared_terms[::2] / squared_terms[1::2]]))
    assert halfspace("logistic").sandwich_gap(64) == pytest.approx(gaps[16])
    assert 4 * np.argmax(gaps <= 0.5) == 5428


def test_central_gaussian_halfspace_needs_degree_25_for_squared_error_one_tenth():
    step = halfspace("gaussian")
    assert step.l2_squared_error(25) <= 0.1 < step.l2_squared_error(24)


@pytest.mark.parametrize("degree", [0, 1, 3, 7])
def test_uniform_l1_error_has_a_closed_form(degree):
    expected = np.tan(np.pi / (2 * degree + 6)) if degree else 1
    assert halfspace("uniform").l1_error(degree) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("marginal", ["gaussian", "laplace", "uniform"])
@pytest.mark.parametrize("degree", [2, 4, 6])
def test_an_even_power_cannot_help_an_odd_step(marginal, degree):
    step = halfspace(marginal)
    assert step.l1_error(degree) == pytest.approx(step.l1_error(degree - 1), abs=2e-8)


@pytest.mark.parametrize(("threshold", "degree"), [(1, 1), (-0.5, 2), (0.3, 4), (2, 3)])
def test_off_centre_steps_match_linear_programs_on_a_grid(threshold, degree):
    x = threshold + (np.arange(-1000, 1000) + 0.5) / 100
    mass, step = stats.norm.pdf(x) / 100, halfspace("gaussian", threshold)
    features = np.polynomial.hermite_e.hermevander(x, degree)
    dual = optimize.linprog(
        -1e4 * mass * np.sign(x - threshold),
        A_eq=1e4 * mass * features.T,
        b_eq=np.zeros(degree + 1),
        bounds=(-1, 1),
    )
    assert step.l1_error(degree) == pytest.approx(-dual.fun / 1e4, abs=5e-5)

    x = np.r_[x, threshold - 1e-9, threshold + 1e-9, -1e4, 1e4]
    features = np.polynomial.hermite_e.hermevander(x, degree)
    norms = np.linalg.norm(features, axis=1)
    features, values = features / norms[:, None], np.sign(x - threshold) / norms
    mean = np.eye(degree + 1)[0]
    gap = sum(
        optimize.linprog(mean, -features, side * values, bounds=(None, None)).fun
        for side in (1, -1)
    )
    assert step.sandwich_gap(degree) == pytest.approx(gap, abs=1e-3)


def test_constant_fit_to_a_ball_errs_on_its_smaller_side():
    outside = special.gammaincc(1.5, 1.5)
    ball = build_concept("ball(radius^2=dimension)", "gaussian", 3)
    assert ball.l1_error(1) == pytest.approx(2 * outside)
    assert ball.l1_error(4) < ball.l1_error(2) < ball.l1_error(1)


@pytest.mark.parametrize("seed", range(3))
def test_random_functions_on_the_cube_match_cvxpy(seed):
    values = np.random.default_rng(seed).choice([-1.0, 1.0], 32)
    function = unreduced(lambda cube: values, 5)
    low = np.bitwise_count(np.arange(32)) <= 2
    characters = (-1.0) ** np.bitwise_count(np.arange(32)[:, None] & np.arange(32)[low])
    p, q = (characters @ cp.Variable(low.sum()) for _ in range(2))
    problems = {
        "l2_squared_error": cp.Problem(cp.Minimize(cp.sum_squares(values - p))),
        "l1_error": cp.Problem(cp.Minimize(cp.norm1(values - p))),
        "sandwich_gap": cp.Problem(cp.Minimize(cp.sum(p - q)), [q <= values, values <= p]),
    }
    for quantity, problem in problems.items():
        expected = problem.solve(solver="CLARABEL") / 32
        assert getattr(function, quantity)(2) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_symmetry_reduction_loses_nothing(quantity):
    def tribes(cube):
        return np.where((cube.reshape(-1, 3, 2) > 0).all(axis=2).any(axis=1), 1.0, -1.0)

    reduced, full = build_concept("tribes(width=2;count=3)", "cube", 6), unreduced(tribes, 6)
    for degree in range(8):
        expected = getattr(full, quantity)(degree)
        assert getattr(reduced, quantity)(degree) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"concept": "majorty"}, "Unknown concept"),
        ({"marginal": "sphere"}, "Unknown marginal"),
        ({"degrees": [1]}, "entry needs"),
        ({"l1_error": [-1]}, "at least 0"),
        ({"concept": "tribes(width=2;count=2)"}, "reads 4 coordinates"),
        ({"concept": "decision_tree(depth=2;seed=0)", "dimension": 30}, "or less"),
        ({"concept": "intersection(k=2;orthant)", "marginal": "gaussian"}, "no exact method"),
    ],
)
def test_bad_entries_are_refused(change, message):
    entry = {"concept": "majority", "marginal": "cube", "dimension": 3, "l1_error": [1]}
    with pytest.raises(ValueError, match=message):
        degrees_table([entry | change])
