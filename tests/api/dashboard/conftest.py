"""One browser for all of these tests. Each test fails on a console error or a request that leaves the station."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import needs

DEADLINE_MS = 90_000


@pytest.fixture(scope="package")
def browser():
    executable = needs.program("chromium")
    expect.set_options(timeout=DEADLINE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser):
    """Opens a page of a site. `tolerated` is the text of the failed requests that a test brings about."""
    complaints = []

    def watch(page, site, tolerated):
        def on_console(message):
            if message.type == "error" and not (tolerated and tolerated in message.text):
                complaints.append(f"{message.text} at {message.location['url']}")

        page.on("console", on_console)
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda sent: sent.url.startswith((f"{site.url}/", "data:")) or complaints.append(sent.url))

    with ExitStack() as stack:

        def open_page(site, path, logged_in=True, tolerated=None, width=1200):
            size = {"width": width, "height": 800}
            context = stack.enter_context(browser.new_context(viewport=size, timezone_id="America/Lima"))
            context.set_default_timeout(DEADLINE_MS)
            page = context.new_page()
            watch(page, site, tolerated)
            page.goto(f"{site.link if logged_in else site.url + '/'}#/{path}")
            return page

        yield open_page
    assert complaints == []
