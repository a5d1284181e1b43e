"""Second names for a page: redirects and duplicates. They are settled last, when the page's own fate is known."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from openceres.crawl import urls
from openceres.crawl.events import Captured, Failed, Moved, PageEvent, Unchanged
from openceres.crawl.live.notes import Notes
from openceres.crawl.live.spool import Finding, Spool
from openceres.crawl.triage import no_page

DETOUR = "redirects to another page for the time being"
# When more pages than this, all with different headings, name one canonical URL, the site's markup is wrong.
_MAX_DISTINCT_ALIASES = 3


class Aliases:
    def __init__(self, known: Mapping[str, Notes], spool: Spool) -> None:
        self._known = known
        self._spool = spool
        # These three are by a URL's identity.
        self._stored: dict[str, tuple[str, Notes]] = {}
        self._failed: dict[str, str] = {}
        self._empty: set[str] = set()
        self._redirects: dict[str, str] = {}
        self._temporary: set[str] = set()
        self._by_content = {(urls.loose_identity(url), notes.digest): url for url, notes in known.items()}
        self._duplicates: dict[str, str] = {}
        self._headlines: defaultdict[str, set[str]] = defaultdict(set)

    def record(self, event: PageEvent, notes: Notes | None = None) -> None:
        """`notes` come with a page that is stored."""
        key = urls.identity(event.name)
        if notes and isinstance(event, Captured | Unchanged):
            self._stored[key] = event.name, notes
        elif isinstance(event, Failed):
            self._failed[key] = event.reason
        else:
            self._empty.add(key)

    def redirect(self, url: str, target: str, temporary: bool = False) -> None:
        self._redirects[url] = target
        if temporary:
            self._temporary.add(url)

    def forget_redirect(self, url: str) -> None:
        self._redirects.pop(url, None)

    def hold(self, finding: Finding) -> bool:
        """Keeps the page for later if it may be another's duplicate."""
        name = finding.event.name
        twin = self._by_content.setdefault((urls.loose_identity(name), finding.notes.digest), name)
        target = finding.canonical or (name if name in self._known else twin)
        if urls.identity(target) == urls.identity(name):
            return False
        self._headlines[target].add(finding.notes.headline)
        self._duplicates[name] = target
        self._spool.add(finding)
        return True

    def release_duplicates(self) -> Iterator[Finding]:
        """The held pages that stand by themselves after all. The others count as redirects from here on."""
        for finding in self._spool:
            name = finding.event.name
            if self._merges(self._duplicates[name], finding):
                self._redirects[name] = self._duplicates[name]
            else:
                del self._duplicates[name]
                yield finding

    def settle(self) -> Iterator[PageEvent]:
        """One event for each second name, unless the crawl ended before the page behind it was read."""
        heirs = self._heirs()
        for url in self._redirects:
            end, temporary = self._end_of(url)
            key = urls.identity(end)
            if end in self._redirects:
                yield Failed(url, "too many redirects")
            elif key in self._failed and key not in self._stored:
                yield Failed(url, f"redirects to a page that failed: {self._failed[key]}")
            elif url in heirs:
                yield Moved(url, heirs[url])
            elif url in self._known and temporary and not self._leads_to_itself(url):
                yield Failed(url, DETOUR)
            elif key in self._stored or key in self._empty:
                reason = "a duplicate of another page" if url in self._duplicates else "redirects to another page"
                yield no_page(url, reason, url in self._known)

    def _heirs(self) -> dict[str, str]:
        """The new page that each known one has become. Where several lead to one, their looks decide."""
        claims = defaultdict(list)
        for url in filter(self._known.__contains__, self._redirects):
            end, temporary = self._end_of(url)
            name, _ = self._stored.get(urls.identity(end), (None, None))
            if name and name not in self._known and (not temporary or self._leads_to_itself(url)):
                claims[name].append(url)
        heirs = {}
        for name, claimants in claims.items():
            if alike := claimants if len(claimants) == 1 else list(filter(self._leads_to_itself, claimants)):
                heirs[alike[0]] = name
        return heirs

    def _leads_to_itself(self, url: str) -> bool:
        stored = self._stored.get(urls.identity(self._end_of(url)[0]))
        return stored is not None and self._known[url].is_same_page(stored[1])

    def _merges(self, canonical: str, finding: Finding) -> bool:
        target, _ = self._end_of(canonical)
        key = urls.identity(target)
        if key in self._stored:
            digest = self._stored[key][1].digest
        elif target in self._known and key not in self._empty:
            digest = self._known[target].digest
        else:
            return False
        is_home = urls.path_of(target) == "/" and "?" not in target
        is_believed = not (is_home or finding.continues) and len(self._headlines[canonical]) <= _MAX_DISTINCT_ALIASES
        return digest == finding.notes.digest or is_believed

    def _end_of(self, url: str) -> tuple[str, bool]:
        """Where the redirects end, and whether one of them was temporary."""
        passed = set()
        while url in self._redirects and url not in passed:
            passed.add(url)
            url = self._redirects[url]
        return url, not passed.isdisjoint(self._temporary)
