"""A browser, and a real `daybook serve`."""

import shutil

import pytest
from django.db import connections

from benchmarks.harness import serve


@pytest.fixture(scope="module")
def server():
    """A real `daybook serve` on a home of its own, shared by a module's tests. It takes many seconds to start."""
    with serve() as running:
        yield running


@pytest.fixture
def browser_page(live_server, monkeypatch):
    """A Chromium page whose relative addresses go to `live_server`. An error in a page's script fails the test."""
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("Browser tests need Chromium on PATH.")
    # Playwright runs an event loop in this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(base_url=live_server.url)
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        # Under that loop Django opens connections of its own, which no other clean-up sees.
        connections.close_all()
    assert not errors
