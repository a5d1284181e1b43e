"""Headless Chromium under Selenium, in a process group that ends when we do."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from openceres.errors import OpenCeresError

if TYPE_CHECKING:
    from selenium.webdriver.remote.webdriver import WebDriver

VIEWPORT = (1280, 1024)
_START_SECONDS = 120
_BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_HOW_TO_INSTALL = (
    "Install Chromium and its driver (Debian: apt-get install chromium chromium-driver; Fedora: dnf install chromium "
    "chromedriver), or name them in OPENCERES_BROWSER and OPENCERES_CHROMEDRIVER."
)
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--disable-features=AutofillServerCommunication,BackForwardCache,HttpsUpgrades,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--hide-scrollbars",
    "--mute-audio",
    "--no-first-run",
    "--no-pings",
)
# Leads the group. Its input is a pipe from us, which closes however we end, SIGKILL included.
_WATCHDOG = 'read _; trap "" TERM; kill -TERM 0; sleep 1; rm -rf "$1"; kill -KILL 0'
_NAVIGATED = re.compile(r"navigated|execution context|context with specified id|by navigation", re.IGNORECASE)
# Chromium puts a Unix socket below its temporary folder, and such a path has about 100 bytes.
_LONGEST_TEMP_PATH = 36


class NoBrowserError(OpenCeresError):
    """No browser is installed, or it does not start."""


class RenderError(OpenCeresError):
    """One page hung or crashed the browser, which starts afresh for the next."""


class NavigatedError(RenderError):
    """The page was left while a command ran in it. The browser is fine."""


def find_browser(setting: str | None = None) -> tuple[str, str]:
    """The paths of the browser and its driver. Nothing is ever downloaded."""
    named = setting or os.environ.get("OPENCERES_BROWSER")
    browser = next(filter(None, map(shutil.which, [named] if named else _BROWSER_NAMES)), None)
    if not browser:
        raise NoBrowserError(f"No browser was found {f'at {named}' if named else 'on PATH'}. {_HOW_TO_INSTALL}")
    named = os.environ.get("OPENCERES_CHROMEDRIVER")
    places = [named] if named else [str(Path(browser).with_name("chromedriver")), "chromedriver"]
    driver = next(filter(None, map(shutil.which, places)), None)
    if not driver:
        raise NoBrowserError(f"No chromedriver was found for {browser}. {_HOW_TO_INSTALL}")
    return browser, driver


class Browser:
    """One tab. Any failed command closes the browser, so a hung page leaves nothing behind."""

    def __init__(self, setting: str | None, flags: Sequence[str], timeout: float) -> None:
        browser, driver = find_browser(setting)
        short = len(tempfile.gettempdir()) <= _LONGEST_TEMP_PATH
        self._folder = tempfile.mkdtemp(prefix="openceres-", dir=None if short else "/tmp")
        self._processes: list[subprocess.Popen[bytes]] = []
        try:
            self._driver = self._connect(self._start_driver(driver), browser, flags, timeout)
        except BaseException as error:
            self._kill()
            if not isinstance(error, Exception):
                raise
            raise NoBrowserError(f"{browser} did not start: {_first_line(error)}. {_HOW_TO_INSTALL}") from error

    @property
    def running(self) -> bool:
        return bool(self._processes)

    @property
    def tab_socket(self) -> str:
        """The tab's DevTools WebSocket, for events."""
        address = self._driver.capabilities["goog:chromeOptions"]["debuggerAddress"].replace("localhost", "127.0.0.1")
        return f"ws://{address}/devtools/page/{self._driver.current_window_handle}"

    def command(self, method: str, **parameters: object) -> dict[str, Any]:
        """Send a DevTools command."""
        try:
            reply: dict[str, Any] = self._driver.execute("executeCdpCommand", {"cmd": method, "params": parameters})
        except Exception as error:
            if _NAVIGATED.search(str(error)):
                raise NavigatedError("the page went elsewhere") from error
            self._kill()
            cause = "did not finish in time" if "timed out" in str(error).lower() else f"failed: {_first_line(error)}"
            raise RenderError(f"the browser {cause}") from error
        return reply["value"] or {}

    def evaluate(self, expression: str) -> Any:
        reply = self.command("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if failure := reply.get("exceptionDetails"):
            raise RenderError(f"the browser failed: {_first_line(failure.get('exception', {}).get('description'))}")
        return reply["result"].get("value")

    def close(self) -> None:
        try:
            if self.running:
                # Given the chance, Chromium reaps its own children, which matters in a container with no init.
                with suppress(Exception):
                    self._driver.quit()
        finally:
            self._kill()

    def _start_driver(self, driver: str) -> str:
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "openceres-browser", self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            process_group=0,
        )
        self._processes.append(watchdog)
        private = dict.fromkeys(("TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), self._folder)
        process = subprocess.Popen(
            [driver, "--port=0"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | private,
            process_group=watchdog.pid,
        )
        self._processes.append(process)
        for line in process.stdout or ():
            if started := re.search(rb"successfully on port (\d+)", line):
                return f"http://127.0.0.1:{int(started[1])}"
        raise OSError(f"{driver} exited")

    def _connect(self, address: str, browser: str, flags: Sequence[str], timeout: float) -> WebDriver:
        from selenium.webdriver.chrome.options import Options
        from selenium.webdriver.chrome.remote_connection import ChromeRemoteConnection
        from selenium.webdriver.common.proxy import Proxy
        from selenium.webdriver.remote.client_config import ClientConfig
        from selenium.webdriver.remote.webdriver import WebDriver

        options = Options()
        options.binary_location = browser
        options.page_load_strategy = "none"
        options.unhandled_prompt_behavior = "dismiss"
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        window = "--window-size={},{}".format(*VIEWPORT)
        for flag in (*_FLAGS, *sandbox, *flags, window):
            options.add_argument(flag)
        config = ClientConfig(
            address,
            proxy=Proxy({"proxyType": "DIRECT"}),
            timeout=_START_SECONDS,
            init_args_for_pool_manager={"init_args_for_pool_manager": {"retries": False}},
        )
        driver = WebDriver(ChromeRemoteConnection(address, client_config=config), options=options)
        config.timeout = timeout
        return driver

    def _kill(self) -> None:
        if self._processes:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._processes[0].pid, signal.SIGKILL)
        while self._processes:
            with self._processes.pop():
                pass
        shutil.rmtree(self._folder, ignore_errors=True)


def _first_line(error: object) -> str:
    return str(getattr(error, "msg", None) or error).strip().partition("\n")[0][:200]
