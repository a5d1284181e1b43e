"""What the crawler needs to know of a page, at little more than the cost of parsing it."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote, urljoin

from lxml import etree
from lxml.etree import _Element

from openceres.crawl import urls
from openceres.crawl.controls import Controls, find_controls
from openceres.page.currencies import is_currency
from openceres.page.decode import encoding_and_text
from openceres.page.document import Page, parse_page
from openceres.page.fields import HEADING_TAGS, UNREAD_TAGS
from openceres.page.text import COLONS

_LINKS = etree.XPath("//a/@href | //area/@href | //frame/@src | //link[@rel='next']/@href", smart_strings=False)
_TEXTS = etree.XPath("descendant::text()", smart_strings=False)
_LABELLED_ROWS = etree.XPath("count(//dt | //tr[count(*) = 2])")
_LABEL = re.compile(rf"[^\W\d][^{COLONS}]{{0,30}}[{COLONS}](?:\s|$)")
_REFRESH = re.compile(r"""\s*([0-5])(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
_NUMBER_OR_CODE = re.compile(r"(?<![a-zA-Z-])[a-zA-Z-]*+\d[a-zA-Z\d-]*")
_RUNNABLE = ("", "module", "text/javascript", "application/javascript")
_MENUS = ("nav", "header", "footer", "aside", "button", "label")
_FURNITURE = ("a", *_MENUS)
_LONGEST_OFFER = 40
_BESIDE_DIGITS = re.compile(r"([^\d\s]{0,4}) ?[\d.,' ]*[1-9][\d.,' ]*([^\d\s]{0,4})")
# A menu or link that lacks its end tag swallows the rest of the page.
_HOLDING_MORE_THAN = etree.XPath(
    "(" + " | ".join(f"//{tag}[*]" for tag in _FURNITURE) + ")[string-length(normalize-space()) > $size]"
)


class Offer(NamedTuple):
    """A link, a button or a form. `label` is its text if that is short, and `target` its address as written."""

    label: str
    target: str


@dataclass(frozen=True)
class PageSummary:
    """`lines` is all the text, and `prose` what is left of it without links, menus and buttons.

    `cards` are the texts of each link outside the menus that has several, as when a whole card is one link.
    """

    title: str
    heading: str
    lines: list[str]
    prose: list[str]
    headings: int
    labels: int
    links: list[str]
    canonical: str | None
    refreshes_to: str | None
    refreshes_at_once: bool
    scripts: list[str]
    asks_for_password: bool
    controls: Controls
    offers: list[Offer]
    cards: list[list[str]]
    base_url: str

    def resolve(self, target: str) -> str:
        return _join(self.base_url, urls.origin(self.base_url), target) if target else ""

    @property
    def shows_a_price(self) -> bool:
        amounts = filter(None, map(_BESIDE_DIGITS.fullmatch, chain(self.prose, *self.cards)))
        return any(is_currency(sign) for amount in amounts for sign in amount.groups())

    @property
    def digest(self) -> str:
        return short_hash("\n".join([self.title, *self.lines]))

    @property
    def headline(self) -> str:
        return short_hash(f"{self.title}\n{self.heading}")

    @property
    def size(self) -> int:
        return len(self.prose)

    def gist(self, url: str) -> str:
        """Equal for pages that differ only in links, numbers, codes and echoes of their own address."""
        text = "\n".join(self.prose)
        for echo in (url, urls.place(url), unquote(urls.place(url))):
            text = text.replace(echo, "")
        return short_hash(f"{self.heading}\n{_NUMBER_OR_CODE.sub('0', text)}")


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def summarize(body: bytes, url: str | None, charset: str | None, link_encoding: str | None = None) -> PageSummary:
    """Raises `UnreadablePageError` as `parse_page` does. `link_encoding` is that of the page as it was served."""
    page = parse_page(body, url=url, charset=charset)
    root, title, controls = page.root, page.title, find_controls(page.root)
    encoding = cache(lambda: link_encoding or encoding_and_text(body, charset)[0])

    def encoded(link: str) -> str:
        return link if link.isascii() else urls.encode_query(link, encoding())

    follows = "nofollow" not in (page.meta("robots") or "").lower()
    links = list(map(encoded, _links(page, controls.links) if follows else ()))
    canonical = next(
        (link.get("href") for link in root.iter("link") if link.get("rel", "").lower() == "canonical"), None
    )
    canonical = encoded(page.resolve(canonical)) if canonical else None
    refresh = _REFRESH.match(page.meta("refresh") or "")
    if refresh and any(meta.get("http-equiv") for meta in root.iterfind(".//noscript//meta")):
        refresh = None
    refreshes_to = encoded(page.resolve(refresh[2])) if refresh else None
    scripts = [tag.get("src", "") for tag in root.iter("script") if tag.get("type", "").lower() in _RUNNABLE]
    etree.strip_elements(root, *UNREAD_TAGS, with_tail=False)
    heading = next(root.iter("h1"), next(root.iter("h2"), None))
    heading_text = "" if heading is None else " ".join(_lines(heading))
    lines = [" ".join(words) for text in _TEXTS(root) if (words := text.split())]
    offers = list(map(_offer, root.iter("a", "button", "form")))
    for unclosed in _HOLDING_MORE_THAN(root, size=max(sum(map(len, lines)) // 2, 1000)):
        unclosed.tag = "div"
    etree.strip_elements(root, *_MENUS, with_tail=False)
    cards = [texts for link in root.iter("a") if len(link) and len(texts := _lines(link)) > 1]
    etree.strip_elements(root, "a", with_tail=False)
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
        refreshes_at_once=bool(refresh and refresh[1] == "0"),
        scripts=scripts,
        asks_for_password=any(field.get("type", "").lower() == "password" for field in root.iter("input")),
        controls=controls if follows else Controls(),
        offers=offers,
        cards=cards,
        base_url=page.base_url or "",
    )


def _offer(element: _Element) -> Offer:
    if element.tag == "form":
        return Offer("", element.get("action", "").strip())
    label = "".join(element.itertext()) if len(element) else element.text or ""
    if not (label := " ".join(label.split())) and (picture := element.find("img")) is not None:
        label = picture.get("alt", "")
    return Offer(label if len(label) <= _LONGEST_OFFER else "", element.get("href", "").strip())


def _lines(element: _Element) -> list[str]:
    return [" ".join(words) for text in element.itertext() if (words := text.split())]


def _links(page: Page, scripted: Iterable[str]) -> list[str]:
    if not (base := page.base_url):
        return []
    origin, hrefs = urls.origin(base), dict.fromkeys(href.strip() for href in (*_LINKS(page.root), *scripted))
    return [_join(base, origin, href) for href in hrefs if href]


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
