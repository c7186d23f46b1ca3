import shutil

import numpy as np
import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep tests that share fixtures in one process, and start the longest group first."""
    items.sort(key=lambda item: item.path.parent.name != "workflow")
    for item in items:
        shared = item.path.parent if item.path.parent.name == "workflow" else item.path
        item.add_marker(pytest.mark.xdist_group(shared.stem))


@pytest.fixture
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    names = ["chromium", "chromium-browser", "google-chrome"]
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium on PATH")
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with playwright.sync_playwright() as driver:
        started = driver.chromium.launch(executable_path=chromium, args=flags)
        yield started
        started.close()


@pytest.fixture(scope="session")
def least_bound():
    """The largest Σ weight·p(x) / E_ref|p|, by a linear program that uses nothing of ours."""
    from scipy.optimize import linprog
    from sklearn.preprocessing import PolynomialFeatures

    def solve(X, X_ref, weight, degree):
        monomials = PolynomialFeatures(degree).fit(X_ref).transform
        moments, rows = weight @ monomials(X), len(X_ref)
        # The most of these moments that weights within [-1, 1] reach is 1 / bound.
        size = np.abs(moments).max()
        equal = np.column_stack([monomials(X_ref).T / rows, -moments / size])
        limits = [(-1, 1)] * rows + [(0, None)]
        cost = np.append(np.zeros(rows), -1)
        reach = linprog(cost, A_eq=equal, b_eq=np.zeros(len(equal)), bounds=limits).x[-1]
        return size / reach if reach > 1e-9 else np.inf

    return solve
