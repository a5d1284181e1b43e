"""Known pages that redirect elsewhere for the time being. Some sites do that for good with what they have deleted."""

from collections.abc import Iterator
from typing import NamedTuple

from openceres.crawl import urls
from openceres.crawl.events import TO_ANOTHER_PAGE, Answer, Failed, Gone
from openceres.crawl.live.aliases import DETOUR
from openceres.crawl.live.frontier import Frontier

_MOST_ANSWERS = 20


class _Detour(NamedTuple):
    """`target` is None for a page that plainly stands in for others, such as an error or a login form."""

    url: str
    target: str | None
    answer: Answer | None


class Detours:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._detours: list[_Detour] = []

    def add(self, url: str, target: str | None, answer: Answer) -> None:
        self._detours.append(_Detour(url, target, answer if len(self._detours) < _MOST_ANSWERS else None))

    def settle(self, pages_read: int, is_complete: bool) -> Iterator[Failed | Gone]:
        """A page is deleted if it leads to one of the site's own, and nothing links to it any more.

        No link leads to a waiting room. Links are known to be missing only where the crawl `is_complete`.
        """
        for url, target, answer in self._detours:
            if not (target and self._is_own_page(target, url)) or pages_read < len(self._detours):
                yield Failed(url, DETOUR, answer)
            elif is_complete and not self._frontier.is_linked(url):
                yield Gone(url, "redirects to another page, and nothing links to it any more", answer)
            else:
                yield Failed(url, TO_ANOTHER_PAGE, answer)

    def _is_own_page(self, target: str, source: str) -> bool:
        return urls.is_above(target, source) or any(map(self._frontier.is_linked, (target, target.partition("?")[0])))
