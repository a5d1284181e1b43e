"""Lists of addresses: sitemaps, feeds, and files of URLs as people save them."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from openceres._tables import separator_of, text_rows
from openceres.crawl import content, urls
from openceres.page.decode import decode

MAX_LIST_BYTES = 64 * 2**20

_XML_LIST = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex|rss|feed)[\s>]")
_ENTRIES = {("url", "loc"), ("sitemap", "loc"), ("item", "link"), ("entry", "link")}
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_CDATA = re.compile(r"(<!\[CDATA\[[^\]]*\]\]>)")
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
    # Many sitemaps forget to escape the ampersands in their URLs.
    pieces = _CDATA.split(text[text.find("<") :])
    xml = "".join(piece if piece.startswith("<![CDATA[") else _BARE_AMPERSAND.sub("&amp;", piece) for piece in pieces)
    stream = io.BytesIO(xml.encode(errors="replace"))
    try:
        for _, element in etree.iterparse(stream, encoding="utf-8", recover=True, resolve_entities=False):
            parent = element.getparent()
            is_entry = parent is not None and (_local_name(parent.tag), _local_name(element.tag)) in _ENTRIES
            if is_entry and element.get("rel", "alternate") == "alternate":
                yield (element.text or element.get("href", "")).strip()
            element.clear()
    except etree.XMLSyntaxError:
        return


def _local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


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
