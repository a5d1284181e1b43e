"""Second names for a page: redirects and duplicates. They are settled last, when the page's own fate is known."""

import pickle
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from openceres.crawl import urls
from openceres.crawl.events import Captured, Failed, Moved, PageEvent, Unchanged
from openceres.crawl.http.notes import Notes
from openceres.crawl.summary import PageSummary
from openceres.crawl.triage import no_page

# When more pages than this, all with different headings, name one canonical URL, the site's markup is wrong.
_MAX_DISTINCT_ALIASES = 3


@dataclass(frozen=True, slots=True)
class _Duplicate:
    target: str
    digest: str


class Aliases:
    def __init__(self, known: Mapping[str, Notes | None]) -> None:
        self._known = known
        self._stored: dict[str, str] = {}
        self._failed: dict[str, str] = {}
        self._redirects: dict[str, str] = {}
        self._by_content = {(urls.loose_identity(url), notes.digest): url for url, notes in known.items() if notes}
        self._duplicates: list[_Duplicate] = []
        self._headings: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `settle`

    def record(self, event: PageEvent, digest: str = "") -> None:
        if isinstance(event, Captured | Unchanged):
            self._stored[urls.identity(event.name)] = digest
        elif isinstance(event, Failed):
            self._failed[urls.identity(event.name)] = event.reason

    def redirect(self, url: str, target: str) -> None:
        self._redirects[url] = target

    def forget_redirect(self, url: str) -> None:
        self._redirects.pop(url, None)

    def hold(self, page: Captured, outline: PageSummary, canonical: str | None) -> bool:
        """Keeps the page for later if it may be another's duplicate."""
        twin = self._by_content.setdefault((urls.loose_identity(page.name), outline.digest), page.name)
        target = canonical or (page.name if page.name in self._known else twin)
        if urls.identity(target) == urls.identity(page.name):
            return False
        self._headings[target].add((outline.title, outline.heading))
        self._duplicates.append(_Duplicate(target, outline.digest))
        pickle.dump(page, self._spool)
        return True

    def settle(self, has_room: Callable[[], bool]) -> Iterator[PageEvent]:
        with self._spool:
            self._spool.seek(0)
            for duplicate in self._duplicates:
                page: Captured = pickle.load(self._spool)
                if self._merges(duplicate):
                    yield no_page(page.name, "a duplicate of another page", page.name in self._known)
                elif page.name in self._known or has_room():
                    self.record(page, duplicate.digest)
                    yield page
        ends = Counter(self._end_of(url) for url in self._redirects if url in self._known)
        for url, target in self._redirects.items():
            end = self._end_of(target)
            if end in self._redirects:
                yield Failed(url, "too many redirects")
            elif reason := self._failed.get(urls.identity(end)):
                yield Failed(url, f"redirects to a page that failed: {reason}")
            elif (
                url in self._known and urls.identity(end) in self._stored and end not in self._known and ends[end] == 1
            ):
                yield Moved(url, end)
            else:
                yield no_page(url, "redirects to another page", url in self._known)

    def _merges(self, duplicate: _Duplicate) -> bool:
        target = self._end_of(duplicate.target)
        key = urls.identity(target)
        if key not in self._stored:
            return target in self._known and key in self._failed
        is_home = urls.path_of(target) == "/" and "?" not in target
        trusted = not is_home and len(self._headings[duplicate.target]) <= _MAX_DISTINCT_ALIASES
        return trusted or self._stored[key] == duplicate.digest

    def _end_of(self, url: str) -> str:
        passed = set()
        while url in self._redirects and url not in passed:
            passed.add(url)
            url = self._redirects[url]
        return url
