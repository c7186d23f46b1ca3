import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, get_ident

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import polysieve as ps
from polysieve.polynomials.threads import block_threads, map_blocks, side_by_side


def blas_threads():
    return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


@pytest.fixture
def two_threads():
    ps.iterative_filter  # noqa: B018 (loads every BLAS library that the solvers use)
    with threadpool_limits(2, "blas"):
        if blas_threads() != 2:
            pytest.skip("this BLAS has no threads to share")
        yield


def test_blocks_borrow_the_threads_and_return_them_after_an_error(two_threads):
    with pytest.raises(ZeroDivisionError), block_threads(), block_threads():
        assert blas_threads() == 1
        assert get_ident() not in map_blocks(lambda _: get_ident(), range(8))
        list(map_blocks(lambda k: 1 / k, range(8)))
    assert blas_threads() == 2
    assert set(map_blocks(lambda _: get_ident(), range(8))) == {get_ident()}


def test_callers_in_several_threads_leave_the_count_as_it_was(two_threads):
    X = np.random.default_rng(0).normal(size=(500, 3))
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: ps.iterative_filter(X, X).certified, range(20)))
    assert blas_threads() == 2


def test_tasks_that_restore_each_others_warnings_filters_leave_none_behind(two_threads):
    step, before = Barrier(2, timeout=30), list(warnings.filters)

    def silenced():
        with warnings.catch_warnings(action="ignore"):
            step.wait(), step.wait()
        step.wait()

    def overlapping():
        step.wait()
        with warnings.catch_warnings():
            step.wait(), step.wait()

    with block_threads():
        side_by_side(silenced, overlapping)
    assert warnings.filters == before


def test_the_thread_count_changes_no_bit_of_the_result(two_threads):
    X, X_ref = np.random.default_rng(0).normal(size=(2, 80_000, 10))
    X[:8000] += 3
    shared = ps.iterative_filter(X, X_ref)
    with threadpool_limits(1, "blas"):
        alone = ps.iterative_filter(X, X_ref)
    assert np.array_equal(shared.certificate.reference_weight, alone.certificate.reference_weight)


def test_tasks_side_by_side_run_at_once_and_may_map_blocks():
    met = Barrier(3, timeout=30)

    def task():
        met.wait()
        return get_ident(), set(map_blocks(lambda _: get_ident(), range(8)))

    with threadpool_limits(2), block_threads():
        results = side_by_side(task, task, task)
    assert results[0][0] == get_ident()
    assert all(caller not in workers for caller, workers in results)
    assert side_by_side(get_ident, get_ident) == [get_ident()] * 2


def test_the_thread_count_changes_no_bit_of_a_regression(two_threads):
    rng = np.random.default_rng(0)
    A = rng.normal(size=(30_000, 150))
    y = A[:, 0] + rng.standard_cauchy(30_000)
    shared = ps.l1_regression(A, y)
    with threadpool_limits(1, "blas"):
        alone = ps.l1_regression(A, y)
    assert np.array_equal(shared.coef, alone.coef) and np.array_equal(shared.dual, alone.dual)
