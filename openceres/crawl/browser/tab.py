"""Running a live page's scripts in Chromium until its text has settled."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from http.cookiejar import Cookie
from importlib.resources import files
from typing import Any

from openceres.crawl import controls, urls
from openceres.crawl.browser.cookies import hand_over, take_back
from openceres.crawl.browser.gateway import Gateway
from openceres.crawl.browser.interceptor import Interceptor, RobotsCheck
from openceres.crawl.browser.script_gain import PLACEHOLDER
from openceres.crawl.http.addresses import AddressPolicy
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import Reply
from openceres.page.browser import Browser, NavigatedError, RenderError
from openceres.page.document import MAX_PAGE_BYTES, parse_page
from openceres.page.render import PAGES_PER_BROWSER

_POLL_SECONDS = 0.04


@dataclass(frozen=True)
class Rendered:
    """`moves_to` is where a script sent the visitor. `trouble` says why the page is incomplete.

    `doubt` says why it may have more to show. `links` were found by clicking, and the body lacks them.
    `clicked` says that a button offered more, and `revealed` that it or a virtual list gave further items.
    `was_refused` says that the site wanted a login for some request. `cookies` are new, as `Set-Cookie` lines.
    """

    body: bytes
    moves_to: str | None
    trouble: str | None
    doubt: str | None
    links: list[str]
    clicked: bool
    revealed: bool
    was_refused: bool
    cookies: list[str]


class Tab:
    """The browser starts with the first page, and afresh after a failure and every so many pages.

    Another thread may set `interrupted`, to end the wait for a page.
    """

    def __init__(self, job: Job, policy: AddressPolicy, robots_allow: RobotsCheck) -> None:
        self.interrupted = False
        self._job = job
        self._policy = policy
        self._robots_allow = robots_allow
        self._gateway: Gateway | None = None
        self._browser: Browser | None = None
        self._interceptor: Interceptor | None = None
        self._rendered = 0

    def render(self, reply: Reply, cookies: Sequence[Cookie]) -> Rendered:
        """The page gets these cookies and the operator's, and nothing that an earlier page has stored."""
        url = reply.url
        browser, interceptor = self._ready()
        if "#" in url:
            # Or only the fragment would change, and the last page would stay.
            browser.command("Page.navigate", url="about:blank")
        interceptor.expect(reply)
        self._rendered += 1
        given = self._job.credentials.cookies if self._job.may_see_secrets(url) else {}
        handed_over = hand_over(browser, url, given, cookies)
        browser.command("Storage.clearDataForOrigin", origin=urls.origin(url), storageTypes="local_storage,indexeddb")
        if error := browser.command("Page.navigate", url=url).get("errorText"):
            raise RenderError(f"the browser could not load it: {error}")
        self._settle(browser)
        page: dict[str, Any] = browser.evaluate(f"({read_script('snapshot.js')})({MAX_PAGE_BYTES})")
        if page["html"] is None:
            raise RenderError(f"larger than {MAX_PAGE_BYTES // 2**20} MB after its scripts ran")
        body, moves_to = page["html"].encode(), interceptor.left_for
        new_cookies = take_back(browser, url, handed_over)
        if controls.find_controls(parse_page(body, charset="utf-8").root).has_row_handlers:
            interceptor.cut_off = True
            browser.evaluate("__openceres.runHandlers()")
        clicked = browser.evaluate("__openceres.clicked()")
        if interceptor.cut_off:
            # Before the network is back, so that nothing that a handler began can finish.
            browser.command("Page.navigate", url="about:blank")
        links = [link for link in clicked["links"] if not controls.is_transaction(urls.place(link))]
        doubt = _doubt(interceptor.disallowed, page["unfinished"], clicked["needsForm"])
        revealed = page["recycles"] or clicked["addedLinks"]
        return Rendered(
            body, moves_to, page["trouble"], doubt, links, clicked["clicks"] > 0, revealed, page["refused"], new_cookies
        )

    def close(self) -> None:
        if self._browser:
            self._browser.close()
        if self._gateway:
            self._gateway.close()

    def _settle(self, browser: Browser) -> None:
        """Polled from here, since a page may reload itself at any moment."""
        deadline = time.monotonic() + self._job.settings.timeout
        while time.monotonic() < deadline and not self.interrupted:
            with suppress(NavigatedError):
                if browser.evaluate("window.__openceres?.step()"):
                    return
            time.sleep(_POLL_SECONDS)
        browser.close()
        raise RenderError("the browser did not finish in time")

    def _ready(self) -> tuple[Browser, Interceptor]:
        if self._browser and self._rendered >= PAGES_PER_BROWSER:
            self._browser.close()
        if not (self._browser and self._browser.running and self._interceptor):
            self._browser, self._rendered = self._start(), 0
            self._interceptor = Interceptor(self._browser, self._job, self._robots_allow)
        return self._browser, self._interceptor

    def _start(self) -> Browser:
        job = self._job
        self._gateway = self._gateway or Gateway(self._policy, job.credentials.proxy)
        browser = start_browser(job, self._gateway)
        options = {
            "patience": job.settings.timeout * 500,
            "waitFor": job.settings.wait_for,
            "placeholder": PLACEHOLDER.pattern,
            "controls": [
                f"^(?:{controls.MORE_LABEL.pattern})$",
                *(words.pattern for words in (controls.MORE_NAME, controls.NOT_MORE_ITEMS, controls.BUYING)),
            ],
        }
        helpers = ", ".join(map(read_script, ("consent.js", "scroll.js", "clicks.js")))
        source = f"({read_script('settle.js')})({json.dumps(options)}, {helpers})"
        browser.command("Page.addScriptToEvaluateOnNewDocument", source=source)
        browser.command("Browser.setDownloadBehavior", behavior="deny")
        # A service worker would answer from its cache, with last night's prices.
        browser.command("Network.enable", maxTotalBufferSize=0)
        browser.command("Network.setBypassServiceWorker", bypass=True)
        return browser


def start_browser(job: Job, gateway: Gateway) -> Browser:
    """All its requests pass the gateway."""
    flags = (
        f"--proxy-server=http://127.0.0.1:{gateway.port}",
        # Chromium would otherwise go straight to loopback and link-local addresses.
        "--proxy-bypass-list=<-loopback>",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--blink-settings=imagesEnabled=false",
        "--js-flags=--max-old-space-size=1024",
        f"--user-agent=Mozilla/5.0 (compatible; {job.user_agent})",
    )
    return Browser(job.browser, flags, job.settings.timeout)


def _doubt(disallowed: str | None, unfinished: bool, needs_form: bool) -> str | None:
    if disallowed:
        return "robots.txt disallows a request that its scripts make"
    if needs_form:
        return "a button on it submits a form, which the crawler never does"
    return "it still had more to show at the limit of scrolls, clicks or crawl.timeout" if unfinished else None


def read_script(name: str) -> str:
    return files("openceres.crawl.browser").joinpath(name).read_text("utf-8")
