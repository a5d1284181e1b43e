"""A page as inert HTML in which every field carries its index.

Chromium and lxml build different trees from one page, so the marks go into the text itself: they survive any repair
of the tree and, unlike a wrapping element, change no selector's match.
"""

import re
from collections.abc import Mapping
from html import escape

from lxml import etree
from lxml.etree import _Element

from openceres.page.decode import decode
from openceres.page.document import Page

# A Unicode noncharacter, which no text needs. measure.js removes the marks before layout.
MARK = "\ufdd0"

_LEFT_OUT = frozenset({"script", "noscript", "template", "meta", "base", "title", "frame", "frameset"})
_VOID = frozenset({"area", "br", "col", "embed", "hr", "img", "input", "param", "source", "track", "wbr"})
# A browser would read all that follows or lies within these as text.
_RENAMED = {"plaintext": "pre", "xmp": "pre"}
_ACTIVE = frozenset({"src", "srcset", "srcdoc", "data", "poster", "background", "autofocus", "ping"})
_NAME = re.compile(r"[A-Za-z_][\w:.-]*")
# The parser would stop to wait for these. Stored sheets have theirs written in already.
_IMPORT = re.compile(
    r"""@import\s*(?:url\([^)]{0,2000}\)|"[^"]{0,2000}"|'[^']{0,2000}')?[^;{}]{0,200};?""", re.IGNORECASE
)
_END_OF_STYLE = re.compile(r"</(?=style)", re.IGNORECASE)


def marked_html(page: Page, style_sheets: Mapping[str, bytes]) -> str:
    """The page itself is left as it is."""
    first_texts = {field.node.element: field.index for field in page.fields if field.follows is None}
    tails = {field.follows: field.index for field in page.fields if field.follows is not None}
    parts = [page.root.getroottree().docinfo.doctype or ""]
    walk = etree.iterwalk(page.root, events=("start", "end"))
    for event, element in walk:
        tag = _RENAMED.get(str(element.tag), str(element.tag))
        written = tag not in _LEFT_OUT and tag not in ("link", "style")
        if event == "end":
            if written and tag not in _VOID:
                parts.append(f"</{tag}>")
            parts.append(_text(element.tail, tails.get(element)))
        elif written:
            parts += _start_tag(tag, element), _text(element.text, first_texts.get(element))
        elif tag in ("link", "style"):
            parts.append(_style(element, style_sheets))
        elif not tag.startswith("frame"):
            walk.skip_subtree()
    return "".join(parts)


def _text(raw: str | None, index: int | None) -> str:
    text = escape(raw.replace(MARK, ""), quote=False) if raw else ""
    return text if index is None else f"{MARK}{index}{MARK}{text}"


def _start_tag(tag: str, element: _Element) -> str:
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.items()
        if name not in _ACTIVE and not name.startswith("on") and _NAME.fullmatch(name)
    )
    # What one click unfolds is part of the page.
    return f"<{tag}{attributes}{' open' if tag == 'details' else ''}>"


def _style(element: _Element, style_sheets: Mapping[str, bytes]) -> str:
    if element.tag == "style":
        css = element.text or ""
    else:
        css = decode(style_sheets.get(element.get("href", "").strip(), b""))
    # Sheets that load without blocking are declared for print, and switched on by a script.
    media = "all" if element.get("onload") else element.get("media", "all")
    safe = _END_OF_STYLE.sub(r"<\\/", _IMPORT.sub("", css))
    return f'<style media="{escape(media)}">{safe}</style>' if css else ""
