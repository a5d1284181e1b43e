"""The URLs still to visit, in their order, and the reasons not to."""

import heapq
import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from openceres.crawl import content, urls
from openceres.crawl.events import Skipped
from openceres.crawl.http.job import Job
from openceres.crawl.live.routes import Routes
from openceres.crawl.live.side_pages import side_kind
from openceres.crawl.live.traps import repeats_segments
from openceres.crawl.scope import OTHER_HOST, Hosts, Patterns

MAX_QUEUED_URLS = 2_000_000
# A section with this many missing pages and no other is a dead end, as in a partial mirror.
_DEAD_SECTION_AFTER = 100
# While a crawl goes on from where the last one stopped, one visit in this many still refreshes a known page.
_REFRESH_EVERY = 4
# A kind of side page is given up once so many in a row have led to no new page.
_IDLE_SIDE_PAGES = 5
_ACTION = "a link that logs out or fills a basket"


@dataclass(frozen=True, slots=True)
class Visit:
    """`entry` is the operator's URL that led here, and `parent` the page that linked to a new URL.

    `resumed` marks what the last crawl left waiting, and what is found through it.
    A `foreign_sitemap` is on another host than the site, and is read only for the URLs that it lists.
    `names_setting` says that the link's text was that of a currency or a language.
    A page with a `side_kind` gives only links.
    """

    url: str
    entry: str | None
    depth: int = 0
    parent: str | None = None
    resumed: bool = False
    foreign_sitemap: bool = False
    names_setting: bool = False
    side_kind: str | None = None


class Frontier:
    """Known pages go first, the stalest ahead, and then new ones, as their routes say. Side pages go last.

    After a crawl that ran out of time, the URLs that it never read are the stalest of all. The `ways_out` log out,
    whether a link, a sitemap or a redirect leads to them.
    """

    def __init__(self, job: Job, report: Callable[[Skipped], None]) -> None:
        self.hosts = Hosts(job.starts, job.settings.hosts)
        self.cut_short: str | None = None
        self._job = job
        self._report = report
        self._patterns = Patterns(job.settings)
        self._known = {urls.identity(url): (rank, url) for rank, url in enumerate(job.known) if urls.origin(url)}
        self._known_queue: list[tuple[int, int, Visit]] = []
        self._new_queue: list[tuple[bool, bool, float, int, Visit]] = []
        # Only a crawl that goes breadth first knows each page's true depth.
        self._routes = None if "max_depth" in job.settings.model_fields_set else Routes()
        self._postponed: list[Visit] = []
        self._numbers, self._turns = itertools.count(), itertools.count(1)
        self.ways_out: set[str] = set()
        self._seen: set[str] = set()
        self._unlinked = set(self._known)
        self._idle_sides: Counter[str] = Counter()
        self._missing: Counter[str] = Counter()
        self._alive = {urls.section(url) for _, url in self._known.values()}

    def __len__(self) -> int:
        return len(self._known_queue) + len(self._new_queue)

    def pop(self, room_for_new: bool) -> Visit:
        """Without `room_for_new`, a new page would take a known one's place under the page limit."""
        resuming = self._job.pending and room_for_new and next(self._turns) % _REFRESH_EVERY
        if self._new_queue and ((resuming and not self._new_queue[0][-1].side_kind) or not self._known_queue):
            return heapq.heappop(self._new_queue)[-1]
        visit = heapq.heappop(self._known_queue)[-1]
        return replace(visit, url=self._known[urls.identity(visit.url)][1])

    def postpone(self, visit: Visit) -> None:
        self._postponed.append(visit)

    def run_out_of_time(self) -> dict[str, int]:
        """Returns the new URLs that still wait, with their depths."""
        waiting = [*self._postponed, *(entry[-1] for entry in sorted(self._new_queue))]
        if left := len(waiting) + len(self._known_queue):
            self.cut_short = f"its time was up with {left:,} URLs waiting, and the next run goes on from there"
        new = [visit for visit in waiting if urls.identity(visit.url) not in self._known and not visit.side_kind]
        # The rest will be found again. If it went ahead next time, the crawl would start over and never end.
        return {visit.url: visit.depth for visit in [visit for visit in new if visit.resumed] or new}

    def claim(self, url: str) -> bool:
        """True the first time, for a URL that the caller visits itself."""
        before = len(self._seen)
        self._seen.add(urls.identity(url))
        return len(self._seen) > before

    def note_links(self, links: Iterable[str]) -> None:
        """A page, a sitemap or the operator names these URLs."""
        if self._unlinked:
            self._unlinked.difference_update(map(urls.identity, links))

    def is_linked(self, url: str) -> bool:
        return urls.identity(url) in self._seen and urls.identity(url) not in self._unlinked

    def relocate(self, moves: Mapping[str, str]) -> None:
        """Each known page's turn goes to the URL where it is expected now."""
        for url, target in moves.items():
            if target not in self._job.known:
                self._known[urls.identity(target)] = self._known[urls.identity(url)][0], target

    def add(self, visit: Visit) -> None:
        """A URL that the operator, a sitemap or an earlier crawl named. It is visited or reported."""
        if self.claim(visit.url):
            self._admit(visit, self.refusal(visit.url, visit.foreign_sitemap))

    def add_links(self, links: Sequence[str], parent: str, visit: Visit, settings: Collection[str] = ()) -> list[str]:
        """Returns the links that were new to this crawl and belong to the site."""
        self.note_links(links)
        fresh, depth = [url for url in links if url in self.hosts and self.claim(url)], visit.depth + 1
        kinds = {url: self._side_kind(url, parent, visit) for url in fresh}
        for url, kind in kinds.items():
            linked = Visit(
                url, visit.entry, depth, parent, visit.resumed, names_setting=url in settings, side_kind=kind
            )
            self._admit(linked, self.refusal(url) or self._link_refusal(url, depth))
        if visit.side_kind:
            leads_on = any(not kind and not self._only_adds_parameters(url) for url, kind in kinds.items())
            self._idle_sides[visit.side_kind] = 0 if leads_on else self._idle_sides[visit.side_kind] + 1
        return fresh

    def is_on_site(self, link: str) -> bool:
        """Cheap, for a link that is not normalized yet."""
        return (urls.normalize(urls.origin(link)) or "") in self.hosts

    def refusal(self, url: str, on_any_host: bool = False) -> str | None:
        if not on_any_host and url not in self.hosts:
            return OTHER_HOST
        if self._job.credentials.logs_in and (url in self.ways_out or urls.is_action(url)):
            return _ACTION
        return "matches crawl.exclude" if self._patterns.excludes(url) else None

    def record(self, url: str, found: bool) -> None:
        if found:
            self._alive.add(urls.section(url))
        else:
            self._missing[urls.section(url)] += 1

    def is_dead_end(self, visit: Visit) -> bool:
        section = urls.section(visit.url)
        return bool(visit.parent) and section not in self._alive and self._missing[section] >= _DEAD_SECTION_AFTER

    def is_idle_side_page(self, visit: Visit) -> bool:
        return visit.side_kind is not None and self._idle_sides[visit.side_kind] >= _IDLE_SIDE_PAGES

    def _side_kind(self, url: str, parent: str, visit: Visit) -> str | None:
        is_asked_for = self._job.settings.include and not self._patterns.refusal(url)
        return None if is_asked_for or urls.identity(url) in self._known else side_kind(url, parent, visit.side_kind)

    def _only_adds_parameters(self, url: str) -> bool:
        return "?" in url and urls.identity(url.partition("?")[0]) in self._seen

    def _link_refusal(self, url: str, depth: int) -> str | None:
        path = urls.path_of(url)
        if urls.identity(url) in self._known:
            return None
        # Pages about software have names such as Node.js.
        if content.names_other_content(path) and not path.endswith((".js", ".md")):
            return content.NOT_A_PAGE
        if urls.is_action(url):
            return _ACTION
        if repeats_segments(path):
            return "its path repeats itself"
        if depth > self._job.settings.max_depth:
            self.cut_short = f"links were followed {self._job.settings.max_depth} deep (crawl.max_depth)"
            return "deeper than crawl.max_depth"
        return None

    def _admit(self, visit: Visit, refusal: str | None) -> None:
        rank, url = self._known.get(urls.identity(visit.url), (None, visit.url))
        if len(self) >= MAX_QUEUED_URLS:
            refusal = self.cut_short = f"more than {MAX_QUEUED_URLS:,} URLs were waiting"
        if refusal:
            self._report(Skipped(url, refusal))
        elif rank is not None:
            heapq.heappush(self._known_queue, (rank, next(self._numbers), replace(visit, parent=None)))
        else:
            visit = replace(visit, resumed=True) if url in self._job.pending else visit
            turn = visit.depth + (self._routes.delay(url) if self._routes and visit.parent else 0)
            heapq.heappush(
                self._new_queue, (bool(visit.side_kind), not visit.resumed, turn, next(self._numbers), visit)
            )
