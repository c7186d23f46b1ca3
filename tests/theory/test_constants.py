import numpy as np
import pytest
from scipy.special import binom, roots_hermitenorm

from polysieve.filtering.parameters import HYPERCONTRACTIVITY
from polysieve.theory.constants import (
    constants_table,
    halfspace_l2_degree,
    halfspace_sandwiching_degree,
)
from polysieve.theory.degrees.concepts import build_concept

RUNS = {
    theorem: {"rows": 10**4, "reference_rows": 10**5} for theorem in ("3.2", "4.2", "4.4", "4.8")
}


def test_values_at_the_default_setting():
    table = constants_table(RUNS)
    columns = [f"log10_{name}" for name in ("beta", "gamma", "B", "Delta", "m", "m_ref")]
    expected = [
        [109.2, 0.025, 1454, 3.44e-5, 1.47e10, 1.27e14],
        [5962, 0.025, 1.18e5, 4.23e-7, 1.18e16, 8.78e23],
        [5962, 0.06, 7.63e4, 1.57e-6, 8.51e14, 6.35e22],
        [1.78e7, 0.06, 5.04e8, 2.38e-10, 5.44e26, 3.03e42],
        [109.2, 1.39e-4, 2518, 6.62e-6, 1.43e15, 1.24e19],
        [5962, 1.39e-4, 2.05e5, 8.14e-8, 1.14e21, 8.53e28],
        [109.2, 1.04e-3, 4112, 1.52e-6, 6.79e13, 5.86e17],
        [5962, 1.04e-3, 3.34e5, 1.87e-8, 5.42e19, 4.04e27],
    ]
    np.testing.assert_allclose(10 ** table[columns], expected, rtol=5e-3)
    required = 10 ** table.groupby("theorem").log10_required_degree.first()
    np.testing.assert_allclose(required, [np.nan, 2.58e7, 2.61e9, 4.63e7], rtol=5e-3)
    assert table[["log10_m_run", "log10_m_ref_run"]].eq([4, 5]).all(axis=None)


def test_logarithms_stay_finite_at_the_required_degree():
    table = constants_table(RUNS, degrees=[2_600_000_000])
    assert np.isfinite(table[["log10_B", "log10_m", "log10_m_ref"]]).all(axis=None)


def test_asymptotic_degrees_invert_the_computed_errors():
    step = build_concept("halfspace(threshold=0)", "gaussian", 1)
    assert halfspace_l2_degree(step.l2_squared_error(101)) == pytest.approx(101, abs=2)
    assert halfspace_sandwiching_degree(step.sandwich_gap(100)) == pytest.approx(100, abs=4)


def test_squared_error_one_hundredth_needs_degree_2581():
    j = np.arange(2000)
    errors = 1 - 2 / np.pi * np.cumsum(np.abs(binom(-0.5, j)) / (2 * j + 1))
    assert 2 * np.argmax(errors <= 0.01) + 1 == 2581
    assert halfspace_l2_degree(0.01) == pytest.approx(2581, abs=2)


@pytest.mark.parametrize("degree", [1, 2, 4])
def test_default_constant_is_hypercontractive_on_gaussian_polynomials(degree):
    x, mass = roots_hermitenorm(200)
    mass /= mass.sum()
    coefficients = np.c_[
        np.eye(degree + 1), np.random.default_rng(0).normal(size=(degree + 1, 200))
    ]
    sizes = np.abs(np.vander(x, degree + 1) @ coefficients)
    for t in (2, 3, 8):
        assert np.all(
            (mass @ sizes**t) ** (1 / t) <= (HYPERCONTRACTIVITY * t) ** degree * (mass @ sizes)
        )


def test_missing_runs_and_bad_confidence_are_refused():
    with pytest.raises(ValueError, match="as its keys"):
        constants_table({"3.2": RUNS["3.2"]})
    with pytest.raises(ValueError, match="delta"):
        constants_table(RUNS, delta=1)
