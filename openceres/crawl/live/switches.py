"""Links that switch the currency, the language or another setting, and so would change every page read after them.

A site may keep the setting in its session, where no cookie shows it. So a link that looks like a switch is first tried
by a stranger, whose session does not matter.
"""

import asyncio
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from openceres.crawl import urls
from openceres.crawl.http.cookies import Cookies
from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.reply import FetchError
from openceres.crawl.triage import Rejection, judge_stored, says_login
from openceres.page.currencies import is_currency
from openceres.page.vocabulary import is_word

SWITCH = "a link that switches the currency, the language or another setting"

_SETTING = (
    r"currenc|w(?:ae|ä)hrung|devise|moneda|moeda|valut|walut|lang(?![a-t])|locale|culture|sprache|idioma|lingua"
    r"|country|region|___store|(?<![a-z])(?:curr?|lng|hl|vat|units)(?![a-z])"
)
_NAMES_SETTING = re.compile(_SETTING, re.IGNORECASE)
_VERB = r"(?:(?<![a-z])(?:set|change|switch|select|choose|submit|toggle))"
_SAYS_SWITCH = re.compile(
    rf"{_VERB}[\W_]?(?:{_SETTING}|store|tax)|(?:{_SETTING}|store)[a-z]*[\W_]?{_VERB}(?![a-z])", re.IGNORECASE
)
_SETTING_IN_PATH = re.compile(rf"/(?:{_SETTING})[a-z]*(?:\.\w+$|/[\w-]{{1,5}}/?$|/?$)", re.IGNORECASE)


class Verdict(NamedTuple):
    """`leads_to` is where a switch redirects, unless it returns to its page. That is then a link like any other."""

    is_switch: bool
    leads_to: str | None = None


@lru_cache(maxsize=2**14)
def names_a_setting(label: str) -> bool:
    """Whether a link's text is that of a currency or a language."""
    words = re.findall(r"[^\s()|/,-]+", label)
    return (
        0 < len(words) <= 4
        and not any(map(str.isdigit, label))
        and (any(map(is_currency, words)) or is_word(words[0], "language"))
    )


class Switches:
    def __init__(self, fetcher: Fetcher, cookies: Cookies, refusal: Callable[[str], str | None]) -> None:
        self._fetcher = fetcher
        self._cookies = cookies
        self._refusal = refusal
        self._trials: dict[tuple[object, ...], tuple[str, asyncio.Future[Verdict]]] = {}

    async def judge(self, link: str, parent: str, by_label: bool) -> Verdict:
        """Where the links of many pages differ only in the page that they return to, the first stands for all."""
        path, query, own_query = urls.path_of(link), _parameters(link), _parameters(parent)
        named = [pair for pair in query if pair not in own_query and (by_label or _NAMES_SETTING.search(pair[0]))]
        in_place = bool(named) and path in (urls.path_of(parent), "/") and len(query) - len(named) <= len(own_query)
        if in_place:
            kind: tuple[object, ...] = tuple(named)
        elif by_label or _SAYS_SWITCH.search(urls.place(link)) or _SETTING_IN_PATH.search(path):
            kind = (path, *(pair for pair in query if not _returns_to(parent, pair[1])))
        elif any(_returns_to(parent, value) for _, value in query):
            kind = (urls.mask_digits(path), *(name for name, _ in query))
        else:
            return Verdict(False)
        if kind not in self._trials:
            self._trials[kind] = link, asyncio.ensure_future(self._try(link, parent, in_place))
        tried, trial = self._trials[kind]
        verdict = await trial
        return await self._try(link, parent, in_place) if verdict.leads_to and tried != link else verdict

    async def _try(self, link: str, parent: str, in_place: bool) -> Verdict:
        by_its_words = Verdict(in_place or _SAYS_SWITCH.search(urls.place(link)) is not None)
        with self._cookies.visit(is_stranger=True):
            try:
                reply = await self._fetcher.get_resource(link, refusal=self._refusal)
            except FetchError:
                return by_its_words
            sets_cookies = bool(self._cookies.current())
        if reply.status != 200 or judge_stored(reply.body) is Rejection.LOGIN:
            return by_its_words
        if urls.identity(reply.url) == urls.identity(link):
            return by_its_words if sets_cookies else Verdict(False)
        if says_login(urls.path_of(reply.url)):
            return by_its_words
        return Verdict(True, None if reply.url == parent else reply.url)


def _parameters(url: str) -> list[tuple[str, str]]:
    return parse_qsl(url.partition("#")[0].partition("?")[2], keep_blank_values=True)


def _returns_to(parent: str, value: str) -> bool:
    return value in (unquote(parent), unquote(urls.place(parent)), parent, urls.place(parent))
