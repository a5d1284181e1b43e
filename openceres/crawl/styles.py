"""The style sheets that a page links to. They are stored with it, so that rendering needs no network."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from html import unescape
from urllib.parse import urljoin

MAX_SHEET_BYTES = 4 * 2**20
MAX_SHEETS_PER_PAGE = 40
MAX_IMPORT_DEPTH = 3
CACHE_BYTES = 64 * 2**20

_LINK = re.compile(rb"<[lL][iI][nN][kK]\s[^<>]{1,2000}>")
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_IMPORT = re.compile(rb"""@import\s*(?:url\(\s*)?["']?([^"'()\s;]{1,2000})["']?\s*\)?([^;{}]{0,200});""")

StyleSheets = tuple[tuple[str, bytes], ...]


def linked_sheets(body: bytes) -> list[str]:
    """The hrefs as written. This runs on every page, hence no parse."""
    return list(dict.fromkeys(filter(None, map(_sheet_href, _LINK.findall(body)))))[:MAX_SHEETS_PER_PAGE]


@lru_cache(maxsize=4096)
def _sheet_href(tag: bytes) -> str | None:
    found = _ATTRIBUTE.findall(tag.decode(errors="replace"))
    attributes = {name.lower(): "".join(value) for name, *value in found}
    roles = attributes.get("rel", "").lower().split()
    applies = ("stylesheet" in roles and "alternate" not in roles) or attributes.get("as") == "style"
    return unescape(attributes.get("href", "")).strip() if applies else None


def imported_sheets(css: bytes, address: str) -> Iterator[str]:
    for match in _IMPORT.finditer(css):
        if target := join(address, match[1].decode(errors="replace")):
            yield target


@lru_cache(maxsize=4096)
def join(base: str, href: str) -> str | None:
    try:
        return urljoin(base, href).partition("#")[0]
    except ValueError:
        return None


class SheetLibrary:
    """Sheets by address with their imports written in. `read` gives a sheet's own bytes, or None."""

    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self._read = read
        self._cache: dict[str, bytes] = {}
        self._cached_bytes = 0

    def for_page(self, body: bytes, address: str) -> StyleSheets:
        folder = address.partition("?")[0].rpartition("/")[0] + "/" if address.count("/") > 2 else address
        sheets = ((href, self._sheet(join(folder, href), 0)) for href in linked_sheets(body))
        return tuple((href, css) for href, css in sheets if css)

    def _sheet(self, address: str | None, depth: int) -> bytes:
        if address is None or depth > MAX_IMPORT_DEPTH:
            return b""
        if (css := self._cache.get(address)) is None:
            css = self._with_imports(self._read(address) or b"", address, depth)
            self._cached_bytes += len(css) + len(address)
            if self._cached_bytes > CACHE_BYTES:
                self._cache, self._cached_bytes = {}, len(css)
            self._cache[address] = css
        return css

    def _with_imports(self, css: bytes, address: str, depth: int) -> bytes:
        room = MAX_SHEET_BYTES - len(css)

        def write_in(match: re.Match[bytes]) -> bytes:
            nonlocal room
            imported = self._sheet(join(address, match[1].decode(errors="replace")), depth + 1)
            room -= len(imported)
            media = match[2].strip()
            if room < 0:
                return b""
            return b"@media %b{%b}" % (media, imported) if media and not media.startswith(b"layer") else imported

        return _IMPORT.sub(write_in, css.removeprefix(b"\xef\xbb\xbf"), MAX_SHEETS_PER_PAGE) if room >= 0 else b""
