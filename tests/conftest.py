import shutil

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
