import base64
import shutil

import numpy as np
import pytest

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture
def unpacked():
    """The numbers in one of a trace's arrays."""

    def numbers(array):
        shape = [int(size) for size in array["shape"].split(",")]
        return np.frombuffer(base64.b64decode(array["bdata"]), "<f4").reshape(shape)

    return numbers


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def open_report(browser):
    """Open a report's file as a Playwright page, with the plots of its open sections drawn.

    The test fails if the page raises an error, opens a dialog or asks for anything but its file.
    """
    context = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True)
    troubles = []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: message.type == "error" and troubles.append(message))
        page.on("request", lambda sent: sent.url.startswith("http") and troubles.append(sent))
        page.goto(path.resolve().as_uri())
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        for plot in page.locator("header .plot, details[open] .plot").all():
            plot.locator(".main-svg").first.wait_for()
        return page

    yield open_page
    context.close()
    assert not troubles
