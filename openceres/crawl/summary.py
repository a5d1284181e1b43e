"""What the crawler needs to know of a page, at little more than the cost of parsing it."""

import hashlib
import re
from dataclasses import dataclass
from urllib.parse import urljoin

from lxml import etree
from lxml.etree import _Element

from openceres.crawl import urls
from openceres.page.document import Page, parse_page
from openceres.page.fields import HEADING_TAGS, UNREAD_TAGS
from openceres.page.text import COLONS

_LINKS = etree.XPath("//a/@href | //area/@href | //frame/@src | //link[@rel='next']/@href", smart_strings=False)
_LABELLED_ROWS = etree.XPath("count(//dt | //tr[count(*) = 2])")
_LABEL = re.compile(rf"[^\W\d][^{COLONS}]{{0,30}}[{COLONS}](?:\s|$)")
_REFRESH = re.compile(r"""\s*[0-5](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_RUNNABLE = ("", "module", "text/javascript", "application/javascript")
_FURNITURE = ("a", "nav", "header", "footer", "aside", "button", "label")
# A menu or link that lacks its end tag swallows the rest of the page.
_HOLDING_MORE_THAN = etree.XPath(
    "(" + " | ".join(f"//{tag}[*]" for tag in _FURNITURE) + ")[string-length(normalize-space()) > $size]"
)


@dataclass(frozen=True)
class PageSummary:
    """`lines` is all the text, and `prose` what is left of it without links, menus and buttons."""

    title: str
    heading: str
    lines: list[str]
    prose: list[str]
    headings: int
    labels: int
    links: list[str]
    canonical: str | None
    refreshes_to: str | None
    scripts: list[str]
    asks_for_password: bool

    @property
    def digest(self) -> str:
        return short_hash("\n".join([self.title, *self.lines]))


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def read_outline(body: bytes, url: str | None, charset: str | None) -> PageSummary:
    """Raises `UnreadablePageError` as `parse_page` does."""
    page = parse_page(body, url=url, charset=charset)
    root, title, links = page.root, page.title, _links(page)
    canonical = next(
        (link.get("href") for link in root.iter("link") if link.get("rel", "").lower() == "canonical"), None
    )
    canonical = page.resolve(canonical) if canonical else None
    refresh = _REFRESH.match(page.meta("refresh") or "")
    if refresh and any(meta.get("http-equiv") for meta in root.iterfind(".//noscript//meta")):
        refresh = None
    refreshes_to = page.resolve(refresh[1]) if refresh else None
    scripts = [tag.get("src", "") for tag in root.iter("script") if tag.get("type", "").lower() in _RUNNABLE]
    # A shadow root written out in HTML needs the browser as much as one that a script attaches.
    scripts += ["" for tag in root.iter("template") if tag.get("shadowrootmode")]
    etree.strip_elements(root, *UNREAD_TAGS, with_tail=False)
    heading = next(root.iter("h1"), next(root.iter("h2"), None))
    heading_text = "" if heading is None else " ".join(_lines(heading))
    lines = _lines(root)
    for unclosed in _HOLDING_MORE_THAN(root, size=max(sum(map(len, lines)) // 2, 1000)):
        unclosed.tag = "div"
    etree.strip_elements(root, *_FURNITURE, with_tail=False)
    prose = _lines(root)
    return PageSummary(
        title=title,
        heading=heading_text,
        lines=lines,
        prose=prose,
        headings=sum(len(_lines(element)) for element in root.iter(*HEADING_TAGS)),
        labels=int(_LABELLED_ROWS(root)) + sum(1 for line in prose if _LABEL.match(line)),
        links=links,
        canonical=canonical,
        refreshes_to=refreshes_to,
        scripts=scripts,
        asks_for_password=any(field.get("type", "").lower() == "password" for field in root.iter("input")),
    )


def _lines(element: _Element) -> list[str]:
    return [" ".join(words) for text in element.itertext() if (words := text.split())]


def _links(page: Page) -> list[str]:
    base = page.base_url
    if not base or "nofollow" in (page.meta("robots") or "").lower():
        return []
    origin = urls.origin(base)
    return [_join(base, origin, href) for href in dict.fromkeys(href.strip() for href in _LINKS(page.root)) if href]


def _join(base: str, origin: str, href: str) -> str:
    """`urljoin` on every link would cost more than the parse."""
    if "/." not in href:
        if href.startswith(("http://", "https://")):
            return href
        if href[0] == "/" and not href.startswith("//"):
            return origin + href
    try:
        return urljoin(base, href)
    except ValueError:
        return ""
