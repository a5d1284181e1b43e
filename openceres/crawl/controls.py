"""What a page offers behind a click instead of a plain link."""

import re
from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element

# The browser's scripts are given these patterns too, so they keep to what both languages read alike.
MORE_LABEL = re.compile(
    r"(?:(?:load|show|view|see|display)(?: \d+)? more|more(?= (?:results|items|products))"
    r"|(?:mehr|weitere)(?: \S+)? (?:laden|anzeigen)|(?:voir|afficher|charger) plus|(?:ver|cargar|mostrar) más"
    r"|(?:ver|carregar|mostrar) mais|(?:mostra|carica) (?:altr[aeio]|di più)|meer (?:laden|tonen)|(?:toon|laad) meer"
    r"|(?:pokaż|załaduj) więcej|(?:показать|загрузить) (?:ещ[её]|больше)|daha fazla (?:göster|yükle)"
    r"|もっと見る|さらに表示|加载更多|查看更多|더 ?보기).{0,25}",
    re.IGNORECASE,
)
MORE_NAME = re.compile(r"load[-_]?more", re.IGNORECASE)
NOT_MORE_ITEMS = re.compile(r"review|comment|detail|\binfo|filter|bewertung|kommentar|\bavis\b|отзыв", re.IGNORECASE)
BUYING = re.compile(
    r"\b(?:buy|purchase|order now|check ?out|subscribe|kaufen|bestellen|acheter|comprar?)\b"
    r"|\bto (?:cart|basket|bag)\b|warenkorb|panier|carrito|купить|корзин",
    re.IGNORECASE,
)

_TRANSACTION = re.compile(
    r"[/=?&](?:cart|basket|checkout|buy|purchase|order|pay|subscribe|delete|remove)(?:\.\w+)?(?:[/?&=]|$)(?<!order=)",
    re.IGNORECASE,
)
_IN_PAGER = etree.XPath("boolean(ancestor::*[contains(@class, 'pagina') or contains(@class, 'pager')])")
_NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\(|\bwindow\.open\()\s*(["'])([^"']+)\1(?!\s*\+)"""
)
_LITERAL = re.compile(r"""'[^']*'|"[^"]*"|\d+""")
_ROWS_ALIKE = 3
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Controls:
    """`links` are written out in handlers. With `has_row_handlers`, only running the handlers shows where they lead."""

    links: tuple[str, ...] = ()
    has_more_button: bool = False
    has_row_handlers: bool = False
    has_pager: bool = False

    @property
    def need_clicks(self) -> bool:
        return self.has_more_button or self.has_row_handlers


def is_transaction(place: str) -> bool:
    """Whether a URL's path and query may buy or delete something. Behind a button that is common, unlike in a link."""
    return _TRANSACTION.search(place) is not None


def find_controls(root: _Element) -> Controls:
    links, more, pager = [], False, False
    calls = defaultdict(set)
    for element in (own for body in root.iter("body") for own in body.iterdescendants("*") if _is_control(own)):
        label = " ".join(("".join(element.itertext()) or element.get("value", "")).split())
        href, code = element.get("href", ""), element.get("onclick", "")
        if href.startswith("javascript:"):
            code += unquote(href.removeprefix("javascript:"))
        elif href not in ("", "#"):
            continue
        if len(label) < _LONGEST_LABEL and BUYING.search(label) and not element.xpath(".//button | .//a"):
            continue
        if found := [match[2] for match in _NAVIGATION.finditer(code)] or [*filter(None, [element.get("data-href")])]:
            links += [link.replace("\\/", "/") for link in found if not is_transaction(f"/{link}")]
        elif _offers_more(element, label):
            more = True
        elif _IN_PAGER(element):
            pager = pager or label.isdecimal()
        elif label and code:
            calls[_LITERAL.sub("", code)].add(code)
    return Controls(tuple(links), more, any(len(codes) >= _ROWS_ALIKE for codes in calls.values()), pager)


def _is_control(element: _Element) -> bool:
    """An XPath with these tests takes longer than the parse."""
    for name, value in element.items():
        if name in ("class", "id"):
            if "load-more" in value:
                return True
        elif name in ("onclick", "data-href") or (name == "role" and value == "button"):
            return True
    if (tag := element.tag) == "a":
        return (href := element.get("href", "")) in ("", "#") or href.startswith("javascript:")
    return tag == "button" or (tag == "input" and element.get("type") in ("button", "submit"))


def _offers_more(element: _Element, label: str) -> bool:
    if len(label) >= _LONGEST_LABEL or NOT_MORE_ITEMS.search(label) or element.find(".//a[@href]") is not None:
        return False
    name = f"{element.get('id', '')} {element.get('class', '')}"
    return bool(MORE_LABEL.fullmatch(label.lstrip("+▼↓ ")) or MORE_NAME.search(name))
