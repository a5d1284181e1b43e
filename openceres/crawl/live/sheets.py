"""Fetching the style sheets that pages link to."""

import asyncio
from collections.abc import Callable

from openceres.crawl import urls
from openceres.crawl.http.fetcher import Fetcher
from openceres.crawl.http.reply import FetchError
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

MAX_SHEETS_PER_CRAWL = 300


class SheetFetcher:
    """Each sheet is fetched once, whatever its query says, since some sites put a timestamp there."""

    def __init__(self, fetcher: Fetcher, redact: Callable[[bytes], bytes]) -> None:
        self._fetcher = fetcher
        self._redact = redact
        self._fetches: dict[str, asyncio.Future[None]] = {}
        self._sheets: dict[str, bytes] = {}
        self._room = CACHE_BYTES
        self._library = SheetLibrary(lambda address: self._sheets.get(_key(address)))

    async def fetch_for(self, body: bytes, url: str) -> None:
        wanted = [address for href in linked_sheets(body) if (address := join(url, href))]
        for _ in range(MAX_IMPORT_DEPTH + 1):
            for address in wanted:
                if _key(address) not in self._fetches and len(self._fetches) < MAX_SHEETS_PER_CRAWL:
                    self._fetches[_key(address)] = asyncio.ensure_future(self._fetch(address))
            await asyncio.gather(*(self._fetches[key] for key in map(_key, wanted) if key in self._fetches))
            imports = (imported_sheets(self._sheets.get(_key(address), b""), address) for address in wanted)
            wanted = [address for addresses in imports for address in addresses][:MAX_SHEETS_PER_PAGE]

    def for_page(self, body: bytes, url: str) -> StyleSheets:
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
