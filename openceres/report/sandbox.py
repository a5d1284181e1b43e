"""Turns a crawled page into a document that can only be looked at.

Three defences stand behind each other: only known tags and attributes are kept, the document's own policy forbids
scripts and requests, and the views show it in a sandboxed frame with no origin.
"""

import re
from collections.abc import Mapping

from lxml import etree
from lxml.etree import _Element

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'"
MARK_TAG = "openceres-mark"
MARK_ATTRIBUTE = "data-openceres"

_KEPT_TAGS = frozenset(
    """a abbr address article aside b bdi bdo big blockquote body br button caption center cite code col colgroup data
    dd del details dfn dialog dir div dl dt em fieldset figcaption figure font footer form h1 h2 h3 h4 h5 h6 header
    hgroup hr i img input ins kbd label legend li main mark menu nav nobr ol option p picture pre q rp rt ruby s samp
    section select small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr
    """.split()  # noqa: SIM905
)
_DROPPED_WITH_CONTENT = frozenset(
    """applet audio base canvas datalist embed frame head iframe link math meta noembed noframes noscript script source
    style svg template textarea title track video""".split()  # noqa: SIM905
)
_KEPT_ATTRIBUTES = frozenset(
    """align alt bgcolor border cellpadding cellspacing class color colspan dir face height hidden id lang nowrap open
    placeholder role rowspan size span start style type valign value width""".split()  # noqa: SIM905
)
_DESCRIPTIVE_ATTRIBUTE = re.compile(r"(?:data|aria)-[a-z0-9-]+")
# Names with a hyphen are left to page authors, so no browser gives them a behaviour.
_CUSTOM_TAG = re.compile(r"[a-z][a-z0-9]*(?:-[a-z0-9]+)+")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NO_IMAGE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def inert_copy(root: _Element, style_sheets: Mapping[str, str]) -> tuple[_Element, dict[_Element, _Element]]:
    """A new tree of what is safe to show, and the copy of each element that was kept.

    `style_sheets` holds the stored CSS by the href that the page links it with.
    """
    document = etree.Element("html", _safe_attributes(root))
    head = etree.SubElement(document, "head")
    etree.SubElement(head, "meta", charset="utf-8")
    etree.SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": POLICY})
    for element in root.iter("link", "style"):
        css = element.text if element.tag == "style" else style_sheets.get(element.get("href", ""))
        if css and not any(above.tag == "noscript" for above in element.iterancestors()):
            add_style(document, css, element.get("media"))
    copies = {root: document}
    for element in root.iterdescendants():
        parent = element.getparent()
        if parent is None or parent not in copies:
            continue
        if isinstance(element.tag, str) and element.tag not in _DROPPED_WITH_CONTENT:
            copy = copies[element] = etree.SubElement(copies[parent], _safe_tag(element.tag), _safe_attributes(element))
            copy.text, copy.tail = _clean(element.text), _clean(element.tail)
        else:
            _append_text(copies[parent], _clean(element.tail))
    return document, copies


def add_style(document: _Element, css: str, media: str | None = None) -> None:
    style = etree.SubElement(document[0], "style", media=_clean(media) or "all")
    # A style element's text is written out as it is, so it must not be able to end the element.
    style.text = _clean(css).replace("</", "<\\/")


def serialize(document: _Element) -> str:
    return etree.tostring(document, method="html", encoding="unicode", doctype="<!DOCTYPE html>")


def _safe_tag(tag: str) -> str:
    return tag if tag in _KEPT_TAGS or (_CUSTOM_TAG.fullmatch(tag) and tag != MARK_TAG) else "span"


def _safe_attributes(element: _Element) -> dict[str, str]:
    kept = {
        name: _clean(value)
        for name, value in element.items()
        if name in _KEPT_ATTRIBUTES or (_DESCRIPTIVE_ATTRIBUTE.fullmatch(name) and not name.startswith(MARK_ATTRIBUTE))
    }
    if element.tag == "img":
        source = _clean(element.get("src"))
        kept["src"] = source if source.startswith("data:image/") else _NO_IMAGE
    return kept


def _append_text(parent: _Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text


def _clean(text: str | None) -> str:
    return _NOT_IN_XML.sub(" ", text or "")
