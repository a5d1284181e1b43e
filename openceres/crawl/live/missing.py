"""Finding soft 404s in any language, by their likeness to the answer for a made-up name in the same section."""

import asyncio
from collections.abc import Awaitable, Callable

from openceres.crawl import urls
from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.reply import FetchError, Reply
from openceres.crawl.summary import PageSummary
from openceres.crawl.triage import FEW_LABELS, says_not_found

MISSING_PAGE = "openceres-no-such-page"
_MAX_PROBES = 50


class MissingPages:
    def __init__(self, fetcher: Fetcher, read: Callable[[Reply, bool], Awaitable[PageSummary | None]]) -> None:
        self._fetcher = fetcher
        self._read = read
        self._probes: dict[tuple[str, bool], asyncio.Future[PageSummary | None]] = {}
        self._discredited: set[str] = set()

    async def matches(self, url: str, summary: PageSummary, rendered: bool) -> bool:
        section = urls.section(url)
        # Some servers answer any name with the section's own first page.
        if urls.loose_identity(url) == urls.loose_identity(section) or "#" in url:
            return False
        if summary.labels >= FEW_LABELS and not says_not_found(summary):
            return False
        if (section, rendered) not in self._probes:
            if len(self._probes) >= _MAX_PROBES:
                return False
            self._probes[section, rendered] = asyncio.ensure_future(self._fetch(section + MISSING_PAGE, rendered))
        return _resembles(summary, url, await self._probes[section, rendered])

    async def is_only_for_missing(self, url: str, rendered: bool, other_page: str | None) -> bool:
        """For a URL that `matches`. A site that is overrun says "slow down" to made-up names too.

        A true soft 404 is the answer for further made-up names, and not for a page that exists.
        """
        section = urls.section(url)
        missing = await self._probes[section, rendered]

        async def seems_missing(other: str) -> bool:
            return _resembles(await self._fetch(other, rendered), other, missing)

        if section in self._discredited or (other_page and await seems_missing(other_page)):
            return False
        if not all([await seems_missing(f"{section}{MISSING_PAGE}-{number}") for number in (2, 3)]):
            self._discredited.add(section)
        return section not in self._discredited

    async def _fetch(self, url: str, rendered: bool) -> PageSummary | None:
        try:
            reply = await self._fetcher.get(url)
            return await self._read(reply, rendered) if reply.status == 200 else None
        except FetchError:
            return None


def _resembles(summary: PageSummary | None, url: str, missing: PageSummary | None) -> bool:
    if summary is None or missing is None or not missing.prose:
        return False
    name = urls.path_of(url).rstrip("/").rpartition("/")[2]
    echoes = {line.replace(MISSING_PAGE, name) for line in missing.lines}
    shared = echoes.intersection(summary.lines)
    return echoes.issuperset(summary.prose) and len(shared) >= 0.7 * len(echoes.union(summary.lines))
