"""The sites in a headless browser.

A test that takes `visit` runs at desktop width over HTTP, and at phone width from a folder. With OPSPEC_ALL_VIEWS=1 it
runs in the other two ways as well. OPSPEC_BROWSER=firefox drives Firefox in place of Chromium.
"""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

IS_FIREFOX = os.environ.get("OPSPEC_BROWSER") == "firefox"
PROGRAMS = ("firefox-esr", "firefox") if IS_FIREFOX else ("chromium", "chromium-browser", "google-chrome")
VIEWS = ["desktop-http", "phone-folder"] + ["desktop-folder", "phone-http"] * bool(os.environ.get("OPSPEC_ALL_VIEWS"))
SIZES = {"desktop": {"width": 1920, "height": 1000}, "phone": {"width": 360, "height": 740}}

expect.set_options(timeout=20_000)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="package")
def server(built):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=built.parents[1])) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program and not os.environ.get("CI"):
        pytest.skip(f"{PROGRAMS[0]} is not installed")
    with sync_playwright() as playwright:
        if IS_FIREFOX:
            no_back_cache = {"browser.sessionhistory.max_total_viewers": 0}  # Playwright loses a page that it restores.
            yield playwright.firefox.launch(
                executable_path=program, channel="moz-firefox", firefox_user_prefs=no_back_cache
            )
        else:
            yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def open_site(browser):
    """Opens a page for a site's address. The test fails on a script error, or on a request that leaves the site."""
    pages, errors = [], []

    def open_page(address, **options):
        page = browser.new_context(base_url=address, locale="en-US", **options).new_page()
        page.address, page.requests = address, []
        page.on("request", lambda request: page.requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.context.close()
        assert all(url.startswith(page.address) for url in page.requests)
    assert not errors


@pytest.fixture(params=VIEWS)
def visit(request, open_site, server, hard):
    """Goes to a page of the hard site, with its security policy on."""
    size, _, way = request.param.partition("-")
    page = open_site(f"{server}team/hard/" if way == "http" else f"{hard.as_uri()}/", viewport=SIZES[size])
    page.is_phone = size == "phone"

    def go(path):
        page.goto(page.address + path)
        return page

    return go


@pytest.fixture
def compose():
    """Types a word as an input method does. `during` runs while the box holds only its Latin spelling."""

    def in_chromium(page, spelling, word, during):
        session = page.context.new_cdp_session(page)
        session.send("Input.imeSetComposition", {"text": spelling, "selectionStart": 1, "selectionEnd": 1})
        during()
        session.send("Input.insertText", {"text": word})

    def with_events(page, spelling, word, during):
        """Firefox's protocol has no input method, so its events are made by hand."""
        step = """([text, last]) => {
            const box = Object.assign(document.activeElement, {value: text});
            if (last) box.dispatchEvent(new CompositionEvent("compositionend", {bubbles: true}));
            box.dispatchEvent(new InputEvent("input", {isComposing: !last, bubbles: true}));
        }"""
        page.evaluate(step, [spelling, False])
        during()
        page.evaluate(step, [word, True])

    return with_events if IS_FIREFOX else in_chromium
