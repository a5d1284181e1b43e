"""The URLs still to visit, and the reasons not to."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from openceres.crawl import content, urls
from openceres.crawl.events import Skipped
from openceres.crawl.http.job import Job
from openceres.crawl.http.traps import repeats_segments
from openceres.crawl.scope import Hosts, Patterns

MAX_QUEUED_URLS = 2_000_000
# A section with this many missing pages and no other is a dead end, as in a partial mirror.
_DEAD_SECTION_AFTER = 100
_ACTION = re.compile(r"[/=?&](?:log[-_]?o(?:ut|ff)|sign[-_]?out|add[-_]?to[-_]?(?:cart|basket))\b(?!-)", re.IGNORECASE)


@dataclass(frozen=True, slots=True, order=True)
class Visit:
    """Known pages go first, so a limit never trades them for new ones. Then the crawl is breadth first.

    `parent` is the page that linked to a new URL.
    """

    new: bool
    depth: int
    number: int
    url: str = field(compare=False)

    parent: str | None = field(default=None, compare=False)


class Frontier:
    def __init__(self, job: Job, report: Callable[[Skipped], None]) -> None:
        self.hosts = Hosts(job.starts, job.settings.hosts)
        self.cut_short: str | None = None
        self._job = job
        self._report = report
        self._patterns = Patterns(job.settings)
        self._queue: list[Visit] = []
        self._seen: set[str] = set()
        self._known = {urls.identity(url): url for url in job.known if urls.origin(url)}
        self._missing: Counter[str] = Counter()
        self._alive = {urls.section(url) for url in self._known.values()}

    def __bool__(self) -> bool:
        return bool(self._queue)

    def pop(self) -> Visit:
        return heapq.heappop(self._queue)

    def claim(self, url: str) -> bool:
        """True the first time, for a URL that the caller visits itself."""
        before = len(self._seen)
        self._seen.add(urls.identity(url))
        return len(self._seen) > before

    def add_listed(self, listed: Iterable[str], depth: int = 0) -> None:
        """URLs that the operator, a sitemap or an earlier crawl named. Each is visited or reported."""
        for url in listed:
            if self.claim(url):
                self._admit(url, depth, None, self.refusal(url))

    def add_links(self, links: Iterable[str], parent: str, depth: int) -> list[str]:
        """Returns the links that were new to this crawl and belong to the site."""
        fresh = [url for url in links if url in self.hosts and self.claim(url)]
        for url in fresh:
            self._admit(url, depth, parent, self.refusal(url) or self._link_refusal(url, depth))
        return fresh

    def is_on_site(self, link: str) -> bool:
        """Cheap, for a link that is not normalized yet."""
        return (urls.normalize(urls.origin(link)) or "") in self.hosts

    def refusal(self, url: str) -> str | None:
        if url not in self.hosts:
            return "on another host, which crawl.hosts does not name"
        return "matches crawl.exclude" if self._patterns.excludes(url) else None

    def record(self, url: str, found: bool) -> None:
        if found:
            self._alive.add(urls.section(url))
        else:
            self._missing[urls.section(url)] += 1

    def is_dead_end(self, visit: Visit) -> bool:
        section = urls.section(visit.url)
        return bool(visit.parent) and section not in self._alive and self._missing[section] >= _DEAD_SECTION_AFTER

    def _link_refusal(self, url: str, depth: int) -> str | None:
        path = urls.path_of(url)
        if urls.identity(url) in self._known:
            return None
        # Pages about software have names such as Node.js.
        if content.names_other_content(path) and not path.endswith((".js", ".md")):
            return content.NOT_A_PAGE
        if _ACTION.search(url, len(urls.origin(url))):
            return "a link that logs out or fills a basket"
        if repeats_segments(path):
            return "its path repeats itself"
        if depth > self._job.settings.max_depth:
            self.cut_short = f"links were followed {self._job.settings.max_depth} deep (crawl.max_depth)"
            return "deeper than crawl.max_depth"
        return None

    def _admit(self, url: str, depth: int, parent: str | None, refusal: str | None) -> None:
        url = self._known.get(urls.identity(url), url)
        if len(self._queue) >= MAX_QUEUED_URLS:
            refusal = self.cut_short = f"more than {MAX_QUEUED_URLS:,} URLs were waiting"
        if refusal:
            self._report(Skipped(url, refusal))
        else:
            new = url not in self._job.known
            heapq.heappush(self._queue, Visit(new, depth, len(self._seen), url, parent if new else None))
