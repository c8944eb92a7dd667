"""Headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 375, "height": 640}, "is_mobile": True, "has_touch": True, "device_scale_factor": 2}
PHONE_SIDEWAYS = {**PHONE, "viewport": {"width": 667, "height": 320}}


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "The tests need Chromium on the PATH."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser
