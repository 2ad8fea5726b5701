"""Chromium on a real `kgalign serve` with its workers. All browser tests share the site, so each makes its own data."""

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.site import Site, session_cookie
from tests import needs

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """`site.url`; `site.call(function, ...)` runs a module-level function on the site's database."""
    with Site(tmp_path_factory.mktemp("site")) as running:
        running.serve()
        yield running


@pytest.fixture(scope="package")
def browser():
    # Not for the whole session: Playwright leaves an event loop running, which Django and asyncio.run refuse.
    program = needs.program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


@pytest.fixture
def page_of(site, browser):
    """`page_of("ada")` is a page signed in as that user, who is made if need be; `page_of(None)` is a visitor's.

    A script error or a breach of the content security policy on any of them fails the test.
    """
    contexts, faults = [], []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(name, **options):
        context = browser.new_context(**{"base_url": site.url, "viewport": {"width": 1366, "height": 768}} | options)
        contexts.append(context)
        if name:
            cookie, value = site.call(session_cookie, name)
            context.add_cookies([{"name": cookie, "value": value, "url": site.url}])
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", note_breach)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(page_of):
    """A page signed in as `admin`, the site admin."""
    return page_of("admin")
