"""Endless calendars and facets, known by what they are: pages that lead to more of their kind and say nothing new."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from urllib.parse import unquote

from openceres.crawl import urls
from openceres.crawl.summary import PageSummary
from openceres.crawl.triage import FEW_LABELS

_WORD = re.compile(r"[^\W\d_]+")
_MOST_REMEMBERED = 500_000
_COMBINATIONS_OF_FACETS = 5


def repeats_segments(path: str) -> bool:
    """Such as /a/b/a/b/a/b, which a relative link makes on a server that answers any path."""
    return path.count("/") > 3 and any(
        n > 3 for part, n in Counter(path.split("/")).items() if part and not part.isdigit()
    )


def continues(url: str, parent: str) -> bool:
    """The URL is its parent's with other numbers or parameters, or with more on the end."""
    path, before = urls.mask_digits(urls.path_of(url)), urls.mask_digits(urls.path_of(parent))
    return path == before or (before != "/" and path.startswith(before))


@lru_cache(maxsize=2048)
def _words_of(line: str) -> tuple[str, ...]:
    """Most of a page's lines are its template's."""
    return tuple(_WORD.findall(line.lower()))


class Traps:
    def __init__(self, max_repeats: int) -> None:
        self._max_repeats = max_repeats
        self._lines: set[int] = set()
        self._linked_paths: set[int] = set()
        self._combinations: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        self._repeats: set[str] = set()
        self._per_section: Counter[str] = Counter()

    def observe(self, url: str, parent: str | None, summary: PageSummary) -> None:
        is_idle = not self._says_something_new(url, summary) and parent is not None and continues(url, parent)
        leads_on = _grows(self._linked_paths, {hash(urls.path_of(link)) for link in summary.links})
        if is_idle and (summary.labels < FEW_LABELS or (not leads_on and self._is_faceted(url))):
            self._repeats.add(url)
            self._per_section[urls.section(url)] += 1

    def mark_repeat(self, url: str) -> None:
        self._repeats.add(url)

    def is_repeat(self, url: str) -> bool:
        return url in self._repeats

    def stops(self, url: str, parent: str | None) -> bool:
        if parent is None or parent not in self._repeats:
            return False
        return self._per_section[urls.section(parent)] >= self._max_repeats and continues(url, parent)

    def _says_something_new(self, url: str, summary: PageSummary) -> bool:
        """Numbers do not count, nor do words that only echo the URL."""
        echoes = set(_WORD.findall(unquote(url).lower()))
        words = map(_words_of, summary.lines)
        lines = {hash(own if echoes.isdisjoint(own) else tuple(w for w in own if w not in echoes)) for own in words}
        return _grows(self._lines, lines)

    def _is_faceted(self, url: str) -> bool:
        """Labelled pages that differ in numbers alone may be products. Only facets combine parameters in many ways."""
        address, _, query = url.partition("?")
        if not query:
            return False
        self._combinations[address].add(tuple(sorted(pair.partition("=")[0] for pair in query.split("&"))))
        return len(self._combinations[address]) >= _COMBINATIONS_OF_FACETS


def _grows(seen: set[int], found: set[int]) -> bool:
    if len(seen) > _MOST_REMEMBERED:
        seen.clear()
    before = len(seen)
    seen |= found
    return len(seen) > before
