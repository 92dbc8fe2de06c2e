"""A real server and a real Chromium. A request to another address or a console error fails the test."""

import os

import pytest
from playwright.sync_api import Error, sync_playwright

from benchmarks.driver import Tab, launch_chromium, running_server


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other modules' tests need
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error as error:
            reason = f"No Chromium on PATH, and none from `playwright install chromium`: {error.message[:80]}"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def server():
    with running_server() as running:
        yield running


@pytest.fixture
def new_tab(browser, server):
    """Opens the page, with an optional query string, in a browser tab of its own."""
    tabs, logged = [], len(server.log())

    def open_tab(query=""):
        tabs.append(Tab(browser))
        tabs[-1].load(server.url + query)
        return tabs[-1]

    yield open_tab
    problems = [problem for tab in tabs for problem in tab.problems]
    for tab in tabs:
        tab.close()
    assert not problems
    assert "Traceback" not in server.log()[logged:]


@pytest.fixture
def app(new_tab):
    return new_tab()
