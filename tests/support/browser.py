"""Opens the web viewer, running in this process, in Debian's Chromium."""

import os
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import uvicorn
from selenium import webdriver

from thinkingbox.base.listening import LOOPBACK, listen, refuse_cross_site_requests, url_of
from thinkingbox.reports.web.app import create_viewer
from thinkingbox.reports.web.run_index import RunIndex


def chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("It needs chromium and chromedriver: apt-get install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "no-proxy-server", "disable-background-networking"):
        options.add_argument(f"--{flag}")
    options.add_argument(f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def emulate(browser, width, scheme="light", height=900):
    size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )


@contextmanager
def viewing(*folders):
    app = refuse_cross_site_requests(create_viewer(RunIndex([Path(folder).resolve() for folder in folders])), LOOPBACK)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with listen(LOOPBACK, 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url_of(LOOPBACK, listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()
