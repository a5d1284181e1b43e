"""Noticing that the operator's login has ended, when the site goes on answering with what a guest may see."""

import re
from collections.abc import Awaitable, Callable
from enum import IntEnum
from typing import NamedTuple

from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.reply import FetchError, Reply
from openceres.crawl.summary import PageSummary
from openceres.crawl.triage import says_login

SIGNED_OUT = "shown as to a guest, so the login has ended; check `login`, or renew crawl.cookies or crawl.headers"

_LOGOUT = re.compile(
    r"(?<![a-z])(?:log|sign)[ _-]?o(?:ut|ff)\b|abmeld|ausloggen|d[ée]connexion|déconnecter|cerrar[ -]sesi[óo]n"
    r"|uitloggen|wyloguj|odhlásit|logga ut|çıkış yap|выйти|ログアウト|退出|登出|로그아웃|تسجيل الخروج"
    r"|^(?:sair|esci|salir|выход)$",
    re.IGNORECASE,
)


class Access(IntEnum):
    """What a page's links and buttons offer: only a way in, neither, or a way out."""

    GUEST = 0
    UNCLEAR = 1
    MEMBER = 2


class _Witness(NamedTuple):
    access: int
    url: str
    rendered: bool


def says_logout(text: str) -> bool:
    return _LOGOUT.search(text) is not None


def ways_out(summary: PageSummary) -> list[str]:
    """The addresses, as written, of the page's links and forms that log out."""
    offers = (own for own in summary.offers if says_logout(own.label) or says_logout(own.target))
    return [own.target for own in offers if own.target.strip("#/")]


def access_of(summary: PageSummary) -> Access:
    offers = [text for offer in summary.offers for text in (offer.label, offer.target.partition("?")[0], offer.target)]
    if any(map(says_logout, offers)):
        return Access.MEMBER
    return Access.GUEST if summary.asks_for_password or any(map(says_login, offers)) else Access.UNCLEAR


class Login:
    """A witness is a page that this crawl saw with the most access. If it has less now, the login has ended."""

    def __init__(self, fetcher: Fetcher, read: Callable[[Reply, bool], Awaitable[PageSummary | None]]) -> None:
        self._fetcher = fetcher
        self._read = read
        self._witness: _Witness | None = None
        self._has_ended = False

    def note(self, url: str, access: int | None, rendered: bool) -> None:
        if access and (not self._witness or access > self._witness.access):
            self._witness = _Witness(access, url, rendered)

    async def is_lost_on(self, now: Access, before: int | None) -> bool:
        """`before` is the page's access when it was last stored, if that is known."""
        if (before, now) == (Access.MEMBER, Access.GUEST):
            return True
        usual = self._witness.access if before is None and self._witness else before
        return usual is not None and now < usual and await self.has_ended()

    async def has_ended(self) -> bool:
        if (witness := self._witness) and not self._has_ended:
            try:
                reply = await self._fetcher.get(witness.url)
                summary = await self._read(reply, witness.rendered) if reply.status == 200 else None
            except FetchError:
                return True
            if reply.is_outage:
                return True
            self._has_ended = summary is None or access_of(summary) < witness.access
        return self._has_ended
