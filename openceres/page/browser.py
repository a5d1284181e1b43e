"""Headless Chromium under Selenium, in a process group that ends when we do."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from openceres._processes import Child
from openceres.errors import OpenCeresError

if TYPE_CHECKING:
    from selenium.webdriver.remote.webdriver import WebDriver

VIEWPORT = (1280, 1024)
_START_SECONDS = 120
_PORT_TRIES = 8
_BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_HOW_TO_INSTALL = (
    "Install Chromium and its driver (Debian: apt-get install chromium chromium-driver; Fedora: dnf install chromium "
    "chromedriver), or name them in OPENCERES_BROWSER and OPENCERES_CHROMEDRIVER."
)
_HOW_TO_SANDBOX = (
    "Allow unprivileged user namespaces (Docker: in the seccomp profile; Ubuntu: in an AppArmor profile for the "
    "browser), or install Chromium's helper (Debian: apt-get install chromium-sandbox)."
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
    "--log-level=2",
    "--mute-audio",
    "--no-first-run",
    "--no-pings",
)
_NAVIGATED = re.compile(r"navigated|execution context|context with specified id|by navigation", re.IGNORECASE)
# Chromium puts a Unix socket below its temporary folder, and such a path has about 100 bytes.
_LONGEST_TEMP_PATH = 36


class NoBrowserError(OpenCeresError):
    """No browser is installed, or it does not start."""


class _PortTakenError(NoBrowserError):
    """The driver picks a port that is free for IPv6, and exits if it is taken for IPv4."""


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
        for _ in range(_PORT_TRIES - 1):
            with suppress(_PortTakenError):
                self._start(browser, driver, flags, timeout)
                return
        self._start(browser, driver, flags, timeout)

    def _start(self, browser: str, driver: str, flags: Sequence[str], timeout: float) -> None:
        short = len(tempfile.gettempdir()) <= _LONGEST_TEMP_PATH
        folder = tempfile.mkdtemp(prefix="openceres-", dir=None if short else "/tmp")
        log = Path(folder, "stderr")
        private = dict.fromkeys(("TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), folder)
        with ExitStack() as cleanup, log.open("wb") as stderr:
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            try:
                command = [driver, "--port=0", "--enable-chrome-logs"]
                child = Child(command, scratch=folder, stdout=subprocess.PIPE, stderr=stderr, env=os.environ | private)
                self._child = cleanup.enter_context(child)
                self._driver = self._connect(_driver_address(child), browser, flags, timeout)
            except _PortTakenError:
                raise
            except Exception as error:
                raise NoBrowserError(_explain_start(browser, error, log.read_text(errors="replace"))) from error
            cleanup.pop_all()

    @property
    def running(self) -> bool:
        return self._child.returncode is None

    @property
    def tab_id(self) -> str:
        return self._driver.current_window_handle

    @property
    def socket(self) -> str:
        """The DevTools WebSocket of the whole browser, for events."""
        profile = Path(self._driver.capabilities["chrome"]["userDataDir"])
        port, path = (profile / "DevToolsActivePort").read_text().split()
        return f"ws://127.0.0.1:{port}{path}"

    def command(self, method: str, **parameters: object) -> dict[str, Any]:
        """Send a DevTools command."""
        try:
            reply: dict[str, Any] = self._driver.execute("executeCdpCommand", {"cmd": method, "params": parameters})
        except Exception as error:
            if _NAVIGATED.search(str(error)):
                raise NavigatedError("the page went elsewhere") from error
            self._child.stop()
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
            self._child.stop()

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
        # What Chromium loads ahead of a click passes no request interceptor.
        options.add_experimental_option("prefs", {"net.network_prediction_options": 2})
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


def _driver_address(driver: Child) -> str:
    for line in driver.stdout or ():
        if started := re.search(rb"successfully on port (\d+)", line):
            return f"http://127.0.0.1:{int(started[1])}"
        if b"port not available" in line:
            raise _PortTakenError("The browser's driver found no free port. Run again when fewer are in use.")
    raise OSError("its driver exited")


def _explain_start(browser: str, error: Exception, log: str) -> str:
    """The driver says only that the browser exited. The reason is in what the browser printed."""
    if "No usable sandbox" in log:
        return f"{browser} is installed, but this machine does not let it start its sandbox. {_HOW_TO_SANDBOX}"
    last_line = log.strip().rpartition("\n")[2]
    return f"{browser} did not start: {_first_line(last_line or error)}. {_HOW_TO_INSTALL}"


def _first_line(error: object) -> str:
    return str(getattr(error, "msg", None) or error).strip().partition("\n")[0][:200]
