"""From HTML to an lxml tree that shows what a browser's tree would."""

import re
import threading
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator

from lxml import etree
from lxml.etree import _Element

from openceres.errors import InputError

MAX_NODES = 1_000_000
MAX_DEPTH = 2_000

# lxml drops what follows the end of the body or the document, where a browser goes on reading.
_END_TAG = re.compile(rb"</(?=[bhnt][oet])(?:body|html|(noscript|template))\s*>", re.IGNORECASE)
_INERT_START = re.compile(rb"<(?=[nt][oe])(noscript|template)(?:\s[^<>]*)?>", re.IGNORECASE)
# Where one of these is left open, lxml ignores the end tag of the element around it.
_STUBBORN_TAG = re.compile(rb"<(/?)(div|t[dhr]|table|thead|tbody|tfoot|script|style|iframe|textarea)[\s>/]", re.I)
_HEAD_TAGS = frozenset({"title", "meta", "link", "base", "script", "style", "noscript", "template"})
_START_TAGS = {tag: re.compile(rb"<%b(?:\s[^<>]*)?>" % tag.encode(), re.IGNORECASE) for tag in ("html", "body")}
_ATTRIBUTE = re.compile(r"[a-z][\w-]*")
_MOST_NESTED = 50
_PROLOGUE_BYTES = 2**16


class UnreadablePageError(InputError):
    """The page is over a limit. Its site goes on without it."""


class _PerThread(threading.local):
    """A parser is worth keeping, but has one error log."""

    def __init__(self) -> None:
        self.parser = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
        )


_PER_THREAD = _PerThread()


def build_tree(source: bytes) -> _Element:
    """`source` is in UTF-8."""
    if len(source) > MAX_NODES and source.count(b"<") - source.count(b"</") > MAX_NODES:
        raise UnreadablePageError(f"more than {MAX_NODES:,} elements")
    root = _parse(_with_sound_ends(source))
    _move_content_out_of_head(root)
    if not root.attrib:
        _restore_attributes(root, source)
    for template in reversed(list(root.iter("template"))):
        if template.get("shadowrootmode") or template.get("shadowroot"):
            _flatten_shadow_root(template)
    return root


def _parse(source: bytes) -> _Element:
    parser = _PER_THREAD.parser
    root: _Element | None = etree.fromstring(source, parser) if source and not source.isspace() else None
    if root is not None and any("depth" in entry.message.lower() for entry in parser.error_log.filter_from_fatals()):
        raise UnreadablePageError(f"elements nested more than {MAX_DEPTH:,} deep")
    return etree.Element("html") if root is None else root


def _with_sound_ends(source: bytes) -> bytes:
    """A browser ends `noscript` and `template` at their end tags, whatever is open or closed too often within."""
    view, done = memoryview(source), 0
    mended: list[bytes | memoryview] = []
    # For each open element, the place in `mended` where its content begins.
    starts: dict[bytes, list[int]] = {b"noscript": [], b"template": []}
    for end in _END_TAG.finditer(source):
        for start in _INERT_START.finditer(source, done, end.start()) if end[1] else ():
            mended.append(view[done : start.end()])
            done = start.end()
            starts[start[1].lower()].append(len(mended))
        mended.append(view[done : end.start()])
        done = end.end()
        if not end[1]:
            continue
        # Each level of nesting is read again for the one around it.
        if 0 < len(opened := starts[end[1].lower()]) <= _MOST_NESTED:
            start_of_content = opened.pop()
            mended[start_of_content:] = [_balanced(b"".join(mended[start_of_content:]))]
            for places in starts.values():
                del places[bisect_left(places, start_of_content) :]
        mended.append(end[0])
    return b"".join((*mended, view[done:]))


def _balanced(content: bytes) -> bytes:
    if not _STUBBORN_TAG.search(content):
        return content
    tags = Counter(_STUBBORN_TAG.findall(content.lower()))
    if all(tags[b"", name] == tags[b"/", name] for _, name in list(tags)):
        return content
    body = _parse(b"<body>" + content).find("body")
    return (
        b"" if body is None else etree.tostring(body, method="html", encoding="utf-8")[len("<body>") : -len("</body>")]
    )


def _move_content_out_of_head(root: _Element) -> None:
    """Without a `body` tag, lxml leaves HTML5 elements in `head`, where a browser starts the body with them."""
    head = root.find("head")
    if head is None or not (content := [element for element in head if element.tag not in _HEAD_TAGS]):
        return
    body = root.find("body")
    if body is None:
        body = etree.SubElement(root, "body")
    content[-1].tail, body.text = (content[-1].tail or "") + (body.text or ""), None
    body[0:0] = content


def _restore_attributes(root: _Element, source: bytes) -> None:
    """Where a server's warning or a stray element precedes the `html` tag, lxml ignores it and the `body` tag."""
    for element in (root, root.find("body")):
        if element is None or element.attrib:
            continue
        tag = _START_TAGS[str(element.tag)].search(source, 0, _PROLOGUE_BYTES)
        if tag and len(tag[0]) > len("<html>"):
            for twin in _parse(tag[0]).iter(str(element.tag)):
                element.attrib.update({name: value for name, value in twin.items() if _ATTRIBUTE.fullmatch(name)})


def _flatten_shadow_root(template: _Element) -> None:
    """The host shows the template's content, with its own children in the slots that they name."""
    if (host := template.getparent()) is None:
        return
    assigned: dict[str, list[_Element | str]] = defaultdict(list)
    for node in list(_detached_children(host)):
        if node is not template:
            assigned["" if isinstance(node, str) else node.get("slot", "")].append(node)
    # A shadow root's styles would spill over the whole page.
    etree.strip_elements(template, "style", "link", with_tail=False)
    for slot in list(template.iter("slot")):
        nodes = assigned.pop(slot.get("name", ""), [])
        if any(not isinstance(node, str) or node.strip() for node in nodes):
            _fill(slot, nodes)
    # A script has no slot, and may still hold declared data.
    scripts = [node for nodes in assigned.values() for node in nodes if getattr(node, "tag", None) == "script"]
    _fill(host, [*_detached_children(template), *scripts])


def _detached_children(parent: _Element) -> Iterator[_Element | str]:
    yield parent.text or ""
    for child in list(parent):
        tail, child.tail = child.tail or "", None
        yield from (child, tail)


def _fill(parent: _Element, nodes: list[_Element | str]) -> None:
    parent.text, parent[:] = None, []
    last = None
    for node in nodes:
        if not isinstance(node, str):
            parent.append(last := node)
        elif last is None:
            parent.text = _storable(parent.text, node)
        else:
            last.tail = _storable(last.tail, node)


def _storable(before: str | None, text: str) -> str:
    """lxml parses control characters that it refuses to be given."""
    return (before or "") + re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)
