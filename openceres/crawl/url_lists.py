"""Lists of addresses: sitemaps, feeds, and files of URLs as people save them."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from openceres._tables import separator_of, text_rows
from openceres.crawl import content, urls
from openceres.page.decode import decode

MAX_LIST_BYTES = 64 * 2**20

_XML_LIST = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)[\s>]")
_ADDRESS_OF = {"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}
_TAG = re.compile(r"<(/?)(\w+:|)(url|sitemap|item|entry|loc|link)(\s[^<>]*|/)?>((?:[^<]++|<(?!/|[\w:]+[\s>]))*+)")
_ATTRIBUTE = re.compile(r"""\s(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_REFERENCE = re.compile(r"&#?\w{1,32};")
_URL_START = re.compile(r"https?://", re.IGNORECASE)
_PADDING = " \t\"'<>\u00a0\u200b\ufeff\x1a"


@dataclass
class UrlList:
    """`strays` are the numbered lines that hold no URL and are neither blank nor a comment."""

    urls: list[str] = field(default_factory=list)
    strays: list[tuple[int, str]] = field(default_factory=list)


def may_be_sitemap(url: str) -> bool:
    return "sitemap" in url.lower() or content.suffix_of(urls.path_of(url)) == ".xml"


def is_sitemap(data: bytes) -> bool:
    start = data[:4096].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    found = _XML_LIST.search(start)
    return bool(found and start.startswith("<") and "<html" not in start[: found.start()].lower())


def read_url_list(data: bytes) -> UrlList:
    text = decode(data)
    return UrlList(list(_sitemap_entries(text))) if is_sitemap(data) else _read_lines(text)


def _sitemap_entries(text: str) -> Iterator[str]:
    """Sitemaps are often not well-formed, and an XML parser that recovers loses entries without a word."""
    text = _replaced(text, _CDATA, "]]>", lambda section: html.escape(section[1]))
    wanted = None
    for tag in _TAG.finditer(_replaced(text, _COMMENT, "-->", lambda _: "")):
        closes, prefix, name, attributes, inner = tag.groups("")
        if name in _ADDRESS_OF:
            # A picture's or a video's address stands in the same entry, under another prefix.
            wanted = None if closes else (prefix, _ADDRESS_OF[name])
        elif (prefix, name) == wanted and not closes:
            given = {key: double or single for key, double, single in _ATTRIBUTE.findall(attributes)}
            if given.get("rel", "alternate") == "alternate":
                yield _REFERENCE.sub(lambda found: html.unescape(found[0]), given.get("href", inner)).strip()


def _replaced(text: str, section: re.Pattern[str], end: str, replacement: Callable[[re.Match[str]], str]) -> str:
    """No search runs past the last `end`, or sections that never close would each cost the whole text."""
    closed, mark, rest = text.rpartition(end)
    return section.sub(replacement, closed + mark) + rest


def _read_lines(text: str) -> UrlList:
    lines = [(number, line.strip(" \u00a0\ufeff\x1a")) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, line) for number, line in lines if line.strip(_PADDING + ",;") and not line.startswith("#")]
    separator = _table_separator([line for _, line in lines])
    found = UrlList()
    for number, line in lines:
        cells = (cell.strip(_PADDING) for _, row in text_rows(line, separator) for cell in row)
        url = next(filter(_URL_START.match, cells), "")
        url = re.split(r"\s+#", url)[0].rstrip(",;" + _PADDING)
        if urls.normalize(url):
            found.urls.append(url)
        else:
            found.strays.append((number, line))
    return found


def _table_separator(lines: list[str]) -> str:
    """URLs hold commas too, so the file is a table only if a row shows it. If not, only a tab ends a URL."""
    separator = separator_of("\n".join(lines))
    rows = [line for line in lines if separator in line]
    shown = any(not _URL_START.match(row) or f"{separator} " in row or f'{separator}"' in row for row in rows)
    return separator if shown and len(rows) >= 0.8 * sum(bool(_URL_START.search(line)) for line in lines) else "\t"
