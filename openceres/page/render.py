"""Where a page's fields stand and how they look, by one script call in a browser that has no network."""

import json
from collections.abc import Iterable
from importlib.resources import files
from typing import Self

from openceres.page.box import Box
from openceres.page.browser import Browser
from openceres.page.document import Page
from openceres.page.marking import MARK, marked_html

PAGES_PER_BROWSER = 200

_OFFLINE = ("--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server")
# The policy outlives `document.open`, so it holds for every page written into the tab.
_LOCK_DOWN = """document.write(`<meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; style-src 'unsafe-inline'; font-src data:">`); document.close()"""


class Renderer:
    """A context manager. Entering it raises `NoBrowserError` where there is no browser."""

    def __init__(self, browser: str | None = None, timeout: float = 60) -> None:
        self._setting = browser
        self._timeout = timeout
        self._measure = files("openceres.page").joinpath("measure.js").read_text("utf-8")
        self._browser: Browser | None = None
        self._rendered = 0

    def __enter__(self) -> Self:
        self._ready()
        return self

    def __exit__(self, *_: object) -> None:
        if self._browser:
            self._browser.close()

    def boxes(self, page: Page, style_sheets: Iterable[tuple[str, bytes]] = ()) -> dict[int, Box]:
        """The shown fields by index. A `RenderError` concerns this page alone."""
        arguments = json.dumps([marked_html(page, dict(style_sheets)), MARK])
        browser = self._ready()
        self._rendered += 1
        rows = json.loads(browser.evaluate(f"({self._measure})(...{arguments})"))
        return {
            index: Box(float(left), float(top), float(right), float(bottom), font, float(size), *looks)
            for index, left, top, right, bottom, font, size, *looks in rows
        }

    def _ready(self) -> Browser:
        if self._browser and self._rendered >= PAGES_PER_BROWSER:
            self._browser.close()
        if not (self._browser and self._browser.running):
            self._browser, self._rendered = Browser(self._setting, _OFFLINE, self._timeout), 0
            self._browser.evaluate(_LOCK_DOWN)
        return self._browser
