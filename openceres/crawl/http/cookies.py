"""The cookies that a site has set, and how long each is kept.

Every page should look as it does to someone who came from the start and changed no setting. So the start's cookies
and those that hold a session last for the crawl, and any other lasts only for the visit that got it.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from email.message import Message
from http.cookiejar import Cookie, CookieJar
from urllib.request import Request
from urllib.response import addinfourl

from openceres.crawl.http.secrets import is_credential

_Key = tuple[str, str, str]


@dataclass
class _Visit:
    """`changes` has None for a cookie that the site deleted."""

    keeps_all: bool = False
    is_stranger: bool = False
    changes: dict[_Key, Cookie | None] = field(default_factory=dict)


# Each visit is a task of its own, and so has its own value.
_visit: ContextVar[_Visit] = ContextVar("visit")


class Cookies:
    def __init__(self) -> None:
        self._lasting: dict[_Key, Cookie | None] = {}

    @contextmanager
    def visit(self, keeps_all: bool = False, is_stranger: bool = False) -> Iterator[None]:
        """A stranger is sent none of the crawl's cookies, and leaves none behind."""
        token = _visit.set(_Visit(keeps_all, is_stranger))
        try:
            yield
        finally:
            _visit.reset(token)

    @property
    def is_stranger(self) -> bool:
        return _visit.get(_Visit()).is_stranger

    def keep_those_of_visit(self) -> None:
        """For cookies without which the site shows no page."""
        changes = _visit.get().changes
        self._lasting |= changes
        changes.clear()

    def current(self) -> list[Cookie]:
        visit = _visit.get(_Visit())
        known = visit.changes if visit.is_stranger else self._lasting | visit.changes
        return [cookie for cookie in known.values() if cookie and not cookie.is_expired()]

    def header(self, url: str) -> str:
        request = Request(url)
        _jar(self.current()).add_cookie_header(request)
        return request.get_header("Cookie", "")

    def receive(self, url: str, set_cookie_lines: Sequence[str]) -> None:
        lines, before = Message(), self.current()
        for line in set_cookie_lines:
            lines["Set-Cookie"] = line
        jar = _jar(before)
        jar.extract_cookies(addinfourl(io.BytesIO(), lines, url), Request(url))  # type: ignore[arg-type]
        visit, old, new = _visit.get(_Visit()), _by_key(before), _by_key(jar)
        for key, cookie in (old | new).items():
            if old.get(key) is not new.get(key):
                lasts = not visit.is_stranger and (visit.keeps_all or is_credential(cookie.name, cookie.value or ""))
                visit.changes.pop(key, None)
                (self._lasting if lasts else visit.changes)[key] = new.get(key)


def _jar(cookies: Iterable[Cookie]) -> CookieJar:
    jar = CookieJar()
    for cookie in cookies:
        jar.set_cookie(cookie)
    return jar


def _by_key(cookies: Iterable[Cookie]) -> dict[_Key, Cookie]:
    return {(cookie.domain, cookie.path, cookie.name): cookie for cookie in cookies}
