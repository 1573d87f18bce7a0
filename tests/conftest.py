import os

import browser as chromium
import pytest
from playwright.sync_api import Error, sync_playwright


@pytest.fixture(scope="module")
def browser():
    arguments = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
    with sync_playwright() as playwright:
        try:
            started = playwright.chromium.launch(
                executable_path=chromium.installed(), args=arguments
            )
        except Error:
            if os.environ.get("CI") or chromium.installed():
                raise
            pytest.skip("no Chromium: install it, or set CHROMIUM to its path")
        yield started
        started.close()
