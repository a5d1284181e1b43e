"""The text of a page as a flat list of fields under a light tree of the elements that hold text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lxml.etree import _Element

UNREAD_TAGS = frozenset(
    {"head", "title", "script", "style", "noscript", "template", "svg", "iframe", "select", "datalist", "textarea"}
)
BLOCK_TAGS = frozenset(
    """address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section
    summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff]")


class Node:
    """An element. Its text is `fields[start:end]`, and `children` are the child elements that hold any."""

    __slots__ = ("children", "depth", "element", "end", "hidden", "parent", "start", "tag")

    def __init__(self, element: _Element, tag: str, parent: Node | None, start: int, hidden: bool) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.start = self.end = start
        self.hidden = hidden
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[Node] = []

    def lineage(self) -> Iterator[Node]:
        """This node, then its ancestors up to the root."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class Field:
    """A text node that is not blank, with its white space collapsed.

    Fields share a `line` unless a block element or `br` comes between them. `spaced` tells that white space or a line
    break precedes the field. The text node is the tail of `follows`, or else the first text of `node`.
    """

    __slots__ = ("follows", "index", "line", "node", "spaced", "text")

    def __init__(self, index: int, text: str, node: Node, follows: _Element | None, line: int, spaced: bool) -> None:
        self.index = index
        self.text = text
        self.node = node
        self.follows = follows
        self.line = line
        self.spaced = spaced

    def __repr__(self) -> str:
        return f"Field({self.index}, {self.text!r})"


def read_fields(root: _Element) -> tuple[Node, list[Field]]:
    """One pass in document order. This is the hottest loop of a run, hence no recursion and few calls."""
    fields: list[Field] = []
    top = node = Node(root, "html", None, 0, False)
    siblings = iter(root[:])
    suspended: list[Iterator[_Element]] = []
    raw, follows = root.text, None
    line, spaced = 0, True
    while True:
        if raw and raw.isspace():
            spaced = True
        elif raw:
            if not raw.isascii():
                raw = _INVISIBLE.sub("", raw)
            if words := raw.split():
                fields.append(Field(len(fields), " ".join(words), node, follows, line, spaced or raw[0].isspace()))
                spaced = raw[-1].isspace()
            elif raw:
                spaced = True
        element = next(siblings, None)
        if element is not None:
            tag = element.tag
            if tag in UNREAD_TAGS or not isinstance(tag, str):
                raw, follows = element.tail, element
                continue
            if tag in BLOCK_TAGS:
                line, spaced = line + 1, True
            # A slice is much faster to get and to walk than lxml's own iterator.
            raw, children = element.text, element[:]
            if raw is None and not children:
                raw, follows = element.tail, element
                continue
            hidden = node.hidden or _hides(element)
            node, follows = Node(element, tag, node, len(fields), hidden), None
            suspended.append(siblings)
            siblings = iter(children)
            continue
        node.end = len(fields)
        parent = node.parent
        if parent is None:
            return top, fields
        if node.end > node.start:
            parent.children.append(node)
        if node.tag in BLOCK_TAGS:
            line, spaced = line + 1, True
        follows = node.element
        raw, node, siblings = follows.tail, parent, suspended.pop()


def _hides(element: _Element) -> bool:
    names = element.keys()
    return "hidden" in names or ("style" in names and _HIDING_STYLE.search(element.get("style", "")) is not None)


def join_text(fields: Sequence[Field]) -> str:
    """The fields as a reader sees them: inline markup neither glues nor splits words."""
    return "".join([" " + field.text if field.spaced else field.text for field in fields]).lstrip()
