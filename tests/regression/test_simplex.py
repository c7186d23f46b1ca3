import numpy as np
import pytest
from scipy.optimize import linprog

from polysieve.polynomials.rows import StoredRows
from polysieve.regression.simplex import best_vertex


@pytest.mark.parametrize("exact_share", [0, 0.3])
@pytest.mark.parametrize("seed", range(5))
def test_exchanges_from_any_basis_end_at_the_optimum_of_highs(seed, exact_share):
    rng = np.random.default_rng(seed)
    A = rng.normal(size=(40, 3))
    y = A @ rng.normal(size=3) + rng.normal(size=40) * (rng.random(40) >= exact_share)
    coef, dual = best_vertex(StoredRows(A), y, np.zeros(40), rng.random(40), np.arange(40))
    best = -linprog(-y, A_eq=A.T, b_eq=np.zeros(3), bounds=(-1, 1)).fun
    assert np.abs(y - A @ coef).sum() == pytest.approx(best)
    assert dual @ y == pytest.approx(best) and np.abs(dual).max() <= 1
    np.testing.assert_allclose(dual @ A, 0, atol=1e-12)


def test_near_rows_that_cannot_hold_the_others_give_no_vertex():
    y = np.arange(9.0)
    assert best_vertex(StoredRows(np.ones((9, 1))), y, 0 * y, 1 + y, np.arange(2)) is None
