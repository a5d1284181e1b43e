"""Rewrites a page's markup and leaves its text alone, as a site's redesign does."""

from codecs import BOM_UTF8
from collections.abc import Callable
from hashlib import sha256

from lxml import etree
from lxml.etree import _Element

from openceres.page.document import parse_page
from openceres.page.fields import BLOCK_TAGS

_KEPT_SOURCE = "data-kept-source"
_OTHER_TAGS = {"ul": "div", "ol": "div", "li": "div", "dl": "section", "dt": "h5", "dd": "div", "b": "strong"}
_OTHER_TAGS |= {"strong": "b", "h2": "h3", "h3": "h4", "div": "section", "section": "div", "em": "i", "p": "div"}


def renamed(root: _Element) -> None:
    """Every class has a generated name, and the body and the heading's box have two more wrappers each."""
    for element in root.iter("*"):
        if names := element.get("class", "").split():
            element.set("class", " ".join("css-" + sha256(name.encode()).hexdigest()[:6] for name in names))
    boxes = (outer for heading in root.iter("h1") for outer in heading.iterancestors("div", "main", "article"))
    for box in {*root.iter("body"), *list(boxes)[:1]}:
        _wrap_content(box, "div")
        _wrap_content(box, "div")


def rebuilt(root: _Element) -> None:
    """Other tags, no ids, a wrapper within every cell, and a banner with an amount in it."""
    renamed(root)
    for element in list(root.iter("*")):
        element.attrib.pop("id", None)
        element.tag = _OTHER_TAGS.get(str(element.tag), element.tag)
        if element.tag in ("td", "th") and not any(inner.tag in BLOCK_TAGS for inner in element):
            _wrap_content(element, "span")
    for body in root.iter("body"):
        banner = etree.Element("div", {"class": "promo"})
        banner.text = "Free delivery over $50"
        body.insert(0, banner)


REDESIGNS: dict[str, Callable[[_Element], None]] = {"renamed": renamed, "rebuilt": rebuilt}


def redesigned(body: bytes, redesign: Callable[[_Element], None]) -> bytes:
    root = parse_page(body).root
    redesign(root)
    # lxml would escape the spaces in an address, and so change its value.
    for element in root.xpath("//*[contains(@src, ' ')]"):
        element.set(_KEPT_SOURCE, element.attrib.pop("src"))
    return BOM_UTF8 + etree.tostring(root, method="html", encoding="utf-8").replace(_KEPT_SOURCE.encode(), b"src")


def _wrap_content(element: _Element, tag: str) -> None:
    inner = etree.Element(tag)
    try:
        inner.text, element.text = element.text, None
    except ValueError:  # lxml parses control characters that it refuses to be given.
        return
    inner.extend(element)
    element.append(inner)
