"""What the crawler fetches for a page's sake: its style sheets, and what the site says of a page that cannot exist."""

import asyncio
from collections.abc import Awaitable, Callable

from openceres.crawl import urls
from openceres.crawl.http.fetcher import Fetcher, FetchError, Reply
from openceres.crawl.styles import (
    CACHE_BYTES,
    MAX_IMPORT_DEPTH,
    MAX_SHEET_BYTES,
    MAX_SHEETS_PER_PAGE,
    SheetLibrary,
    StyleSheets,
    imported_sheets,
    join,
    linked_sheets,
)
from openceres.crawl.summary import PageSummary
from openceres.crawl.triage import FEW_LABELS, says_not_found

MAX_SHEETS_PER_CRAWL = 300
MISSING_PAGE = "openceres-no-such-page"
_MAX_PROBES = 50


class SheetFetcher:
    """Each sheet is fetched once, whatever its query says, since some sites put a timestamp there."""

    def __init__(self, fetcher: Fetcher, redact: Callable[[bytes], bytes]) -> None:
        self._fetcher = fetcher
        self._redact = redact
        self._fetches: dict[str, asyncio.Future[None]] = {}
        self._sheets: dict[str, bytes] = {}
        self._room = CACHE_BYTES
        self._library = SheetLibrary(lambda address: self._sheets.get(_key(address)))

    async def for_page(self, body: bytes, url: str) -> StyleSheets:
        wanted = [address for href in linked_sheets(body) if (address := join(url, href))]
        for _ in range(MAX_IMPORT_DEPTH + 1):
            for address in wanted:
                if _key(address) not in self._fetches and len(self._fetches) < MAX_SHEETS_PER_CRAWL:
                    self._fetches[_key(address)] = asyncio.ensure_future(self._fetch(address))
            await asyncio.gather(*(self._fetches[key] for key in map(_key, wanted) if key in self._fetches))
            imports = (imported_sheets(self._sheets.get(_key(address), b""), address) for address in wanted)
            wanted = [address for addresses in imports for address in addresses][:MAX_SHEETS_PER_PAGE]
        return self._library.for_page(body, url)

    async def _fetch(self, address: str) -> None:
        if self._room <= 0 or not (url := urls.normalize(address)):
            return
        try:
            reply = await self._fetcher.get_resource(url, MAX_SHEET_BYTES)
        except FetchError:
            return
        if reply.status == 200 and "html" not in reply.headers.get("content-type", ""):
            self._sheets[_key(address)] = self._redact(reply.body)
            self._room -= len(reply.body)


def _key(address: str) -> str:
    path = address.partition("?")[0]
    return path if path.endswith(".css") else address


class MissingPages:
    """Finds soft 404s in any language, by their likeness to the answer for a made-up name in the same section."""

    def __init__(self, fetcher: Fetcher, read: Callable[[Reply, bool], Awaitable[PageSummary | None]]) -> None:
        self._fetcher = fetcher
        self._read = read
        self._probes: dict[tuple[str, bool], asyncio.Future[PageSummary | None]] = {}

    async def matches(self, url: str, outline: PageSummary, rendered: bool) -> bool:
        section = urls.section(url)
        # Some servers answer any name with the section's own first page.
        if urls.loose_identity(url) == urls.loose_identity(section) or "#" in url:
            return False
        if outline.labels >= FEW_LABELS and not says_not_found(outline):
            return False
        if (section, rendered) not in self._probes:
            if len(self._probes) >= _MAX_PROBES:
                return False
            self._probes[section, rendered] = asyncio.ensure_future(self._probe(section + MISSING_PAGE, rendered))
        missing = await self._probes[section, rendered]
        if missing is None or not missing.prose:
            return False
        name = urls.path_of(url).rstrip("/").rpartition("/")[2]
        echoes = {line.replace(MISSING_PAGE, name) for line in missing.lines}
        shared = echoes.intersection(outline.lines)
        return echoes.issuperset(outline.prose) and len(shared) >= 0.7 * len(echoes.union(outline.lines))

    async def _probe(self, url: str, rendered: bool) -> PageSummary | None:
        try:
            reply = await self._fetcher.get(url)
            return await self._read(reply, rendered) if reply.status == 200 else None
        except FetchError:
            return None
