"""Chromium for the tests of our pages. They skip without it, unless it is required."""

import os
import shutil
from contextlib import contextmanager

import pytest

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
AWKWARD_TEXTS = [
    '</script><script>document.title = "ran"</script><!--',
    "<img src=x onerror=\"document.title = 'ran'\"> &amp; 'single' {{ 7 * 7 }}",
    "הברז במטבח דולף, ואין מים חמים",
    "first line\nsecond line \u2028 \\n 🙂",
    "w" * 3000 + " and many words" * 1000,
]
_NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def running_chromium():
    give_up = pytest.fail if os.environ.get("SKML_WEAKLABEL_REQUIRE_BROWSER") else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        give_up("Playwright is not installed. It comes with the browser extra.")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        give_up("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_NO_BACKGROUND_TRAFFIC)
        yield browser
        browser.close()


@contextmanager
def watched_profile(browser, **device):
    """Yield a fresh profile, and fail if a page in it has an error or asks for anything."""
    profile = browser.new_context(offline=True, **device)
    requests, errors, pages = [], [], set()
    profile.on(
        "request", lambda r: pages.add(r.url) if r.is_navigation_request() else requests.append(r)
    )
    profile.on("weberror", lambda error: errors.append(error.error))
    # What the page's own security policy blocks shows only here.
    profile.on("console", lambda line: errors.append(line.text) if line.type == "error" else None)
    yield profile
    profile.close()
    assert not requests, f"A page asked for {requests}"
    assert not errors, errors
    assert all(url.startswith("file:") for url in pages), pages


def visit(profile, path):
    page = profile.new_page()
    page.goto(path.as_uri())
    return page


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
