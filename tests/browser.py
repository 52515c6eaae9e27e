"""Browsers for the tests of our pages. They skip without them, unless they are required."""

import os
import shutil
from contextlib import contextmanager

import pytest

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
SIDEWAYS = PHONE | {"viewport": {"width": 640, "height": 360}}
IS_READY = "document.querySelector('#asking[aria-busy=false] #skip[aria-disabled=false]') !== null"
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
_FIREFOX_KEEPS_QUIET = {
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    # No name is looked up, so it can reach only the addresses that a test gives it.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def give_up(reason):
    (pytest.fail if os.environ.get("SKML_WEAKLABEL_REQUIRE_BROWSER") else pytest.skip)(reason)


@contextmanager
def running_firefox(downloads):
    """Yield a driver. Playwright works only with a Firefox of its own making."""
    try:
        from selenium import webdriver
    except ImportError:
        give_up("Selenium is not installed. It comes with the browser extra.")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    if not (program and driver):
        give_up("There is no firefox, or no geckodriver, on PATH.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    for name, value in (_FIREFOX_KEEPS_QUIET | {"browser.download.dir": str(downloads)}).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        yield firefox


@contextmanager
def running_chromium():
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


@contextmanager
def served_profile(browser, **device):
    """Yield a fresh profile, and fail if a page in it has an error or leaves loopback."""
    profile = browser.new_context(**device)
    addresses, errors = [], []
    profile.on("request", lambda request: addresses.append(request.url))
    profile.on("weberror", lambda error: errors.append(error.error))
    yield profile
    profile.close()
    assert not errors, errors
    assert all(address.startswith("http://127.0.0.1:") for address in addresses), addresses


def in_browser(test):
    return pytest.mark.slow(pytest.mark.browser(test))


def ready(page):
    """Wait until a review page takes an answer."""
    page.wait_for_function(f"() => {IS_READY}")


def press(page, *keys):
    for key in keys:
        ready(page)
        page.keyboard.press(key)
    ready(page)


def ticked(page):
    return page.locator(".choice.ticked label bdi").all_text_contents()


def is_in_view(page, selector):
    """Tell whether a tap on the middle of each match would reach it."""
    reached = """each => each.length > 0 && each.every((one) => {
      const { x, y, width, height } = one.getClientRects()[0];
      return one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    })"""
    return page.locator(selector).evaluate_all(reached)


def visit(profile, path):
    page = profile.new_page()
    page.goto(path.as_uri())
    return page


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
