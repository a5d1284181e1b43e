"""A page's text as a reader sees it: a list of pieces, under a light tree of the elements that hold them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lxml.etree import _Element

from openceres.page import appearance
from openceres.page.appearance import Style
from openceres.page.fields import BLOCK_TAGS, UNREAD_TAGS
from openceres.page.strings import PUNCTUATION, split_at_colons
from openceres.page.text import COLONS

_HIDDEN, _SPOKEN, _STRUCK, _ICON, _RAISED = map(int, Style)
_UNREAD = UNREAD_TAGS - {"svg", "textarea"} | {"rt", "rp", "annotation", "annotation-xml"}
_TAG_STYLES = {"del": _STRUCK, "s": _STRUCK, "strike": _STRUCK, "sup": _RAISED}
_CONTROLS = frozenset({"input", "select", "textarea", "button"})
_PLAIN_ATTRIBUTES = frozenset({"class", "href", "style"})
# An element with none of these, no style and no icon shows just its content.
_SPECIAL_TAGS = _UNREAD | _CONTROLS | {"img", "svg"}
_TELLING_ATTRIBUTES = frozenset({"id", "aria-hidden", "datetime", "data-cfemail"})
_NO_CHILDREN: Iterator[_Element] = iter(())
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ue000-\uf8ff]")
_COLONS = frozenset(COLONS)
_NO_MARKS = ("", " ")
_ANY_COLON = re.compile(f"[{COLONS}]")


class Part:
    """An element that holds `pieces[start:end]`. `place` is where it stands in its site's template.

    `style` has the `Style` flags of the element and its ancestors, and `link` the href of the link that it is in.
    """

    __slots__ = ("block", "classes", "depth", "element", "end", "link", "parent", "place", "start", "style", "tag")

    def __init__(self, element: _Element, tag: str, classes: str, parent: Part | None, start: int, style: int) -> None:
        self.element = element
        self.tag = tag
        self.classes = classes
        self.parent = parent
        self.start = self.end = start
        self.style = style
        self.place = ""
        self.depth: int = parent.depth + 1 if parent else 0
        self.link: str | None = parent.link if parent else None
        if tag == "a":
            # An anchor with only a name is a spot to link to.
            self.link = element.get("href", None if element.get("name") or element.get("id") else "")
        # None for a block itself, so that the tree has no cycle and is freed at once.
        self.block: Part | None = None if tag in BLOCK_TAGS or not parent else parent.block or parent

    def lineage(self) -> Iterator[Part]:
        """This part, then its ancestors up to the root."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    def holding(self, index: int) -> Part:
        """The nearest of this part and its ancestors that holds the piece."""
        part = self
        while part.parent and not part.start <= index < part.end:
            part = part.parent
        return part


class Piece:
    """A text node, or the part of one before or after a label's colon. Bare punctuation is no piece.

    `lead` and `trail` are the spaces and punctuation between it and its neighbours on the line. A `continued` piece
    has the text node of the one before it, and a `bound` one has that or stands in its brackets.
    A `described` one stands for a picture. `images` and `controls` count those
    on the page up to here.
    """

    __slots__ = (
        *("block", "bound", "continued", "controls", "described", "images", "index"),
        *("lead", "line", "opens_line", "part", "text", "trail"),
    )

    def __init__(self, text: str, part: Part, index: int, line: int, opens_line: bool, lead: str) -> None:
        self.text = text
        self.part = part
        self.block = part.block or part
        self.index = index
        self.line = line
        self.opens_line = opens_line
        self.lead = lead
        self.trail = ""
        self.bound = self.continued = self.described = False
        self.images = self.controls = 0

    @property
    def has_colon(self) -> bool:
        return self.text[-1] in COLONS or (self.trail != "" and self.trail.lstrip(" ")[:1] in _COLONS)

    def __repr__(self) -> str:
        return f"Piece({self.index}, {self.text!r})"


class PageText(NamedTuple):
    """`parts` are in document order, so each comes after its parent."""

    pieces: list[Piece]
    parts: list[Part]


def read_text(root: _Element, hidden_classes: Collection[str] = ()) -> PageText:
    """`hidden_classes` are the class attributes that the site's style sheets hide."""
    return _Reader(root, hidden_classes).read()


def read_element(element: _Element, hidden_classes: Collection[str] = ()) -> PageText:
    """One element alone, with the link that it is in and the bare punctuation that touches it."""
    return _Reader(element, hidden_classes).read_alone()


def join_pieces(pieces: Sequence[Piece]) -> str:
    """Inline markup neither glues nor splits words. A line keeps the punctuation at its ends."""
    last = pieces[0]
    if len(pieces) == 1 and last.lead in _NO_MARKS and last.trail in _NO_MARKS:
        return last.text.lstrip(" ")
    text = last.lead.rpartition(" ")[2] + last.text
    for piece in pieces[1:]:
        adjacent = piece.index == last.index + 1 and piece.line == last.line
        text += piece.lead + piece.text if adjacent else f"{last.trail} {piece.lead}{piece.text}"
        last = piece
    return " ".join((text + last.trail.partition(" ")[0]).split())


class _Reader:
    def __init__(self, root: _Element, hidden_classes: Collection[str]) -> None:
        self._hidden_classes = hidden_classes
        self._pieces: list[Piece] = []
        self._parts = [Part(root, "html", "", None, 0, 0)]
        self._line = self._images = self._controls = 0
        self._gap = ""

    def read_alone(self) -> PageText:
        frame = self._parts[0]
        element = frame.element
        for outer in element.iterancestors("a", "noscript", "template"):
            if outer.tag != "a":
                return PageText([], [])
            frame.link = frame.link or outer.get("href")
        is_inline = element.tag not in BLOCK_TAGS
        if is_inline:
            before = element.getprevious()
            parent = element.getparent() if before is None else None
            self._add_marks(before.tail if before is not None else None if parent is None else parent.text)
        self._walk(frame, iter([element]), None, is_whole=False)
        if is_inline:
            self._add_marks(element.tail)
        return PageText(self._pieces, self._parts[1:])

    def _add_marks(self, raw: str | None) -> None:
        if raw and not raw.isspace() and not raw[-1].isalnum() and not "".join(raw.split()).strip(PUNCTUATION):
            self._add(raw, self._parts[0])

    def read(self) -> PageText:
        root = self._parts[0]
        self._walk(root, iter(root.element[:]), root.element.text, is_whole=True)
        return PageText(self._pieces, self._parts)

    def _walk(self, part: Part, siblings: Iterator[_Element], raw: str | None, is_whole: bool) -> None:
        """The hottest loop of a run. It does not recurse, because pages nest deeper than Python does."""
        suspended: list[Iterator[_Element]] = []
        while True:
            if raw and (is_whole or suspended):
                if not raw.isspace():
                    self._add(raw, part)
                elif self._gap != " ":
                    self._punctuate(" ")
            if (element := next(siblings, None)) is not None:
                if inner := self._open(element, part):
                    suspended.append(siblings)
                    part, siblings, raw = inner, iter(element[:]) if len(element) else _NO_CHILDREN, element.text
                else:
                    raw = element.tail
                continue
            if part.parent is None:
                part.end = len(self._pieces)
                return
            self._close(part)
            raw, part, siblings = part.element.tail, part.parent, suspended.pop()

    def _open(self, element: _Element, parent: Part) -> Part | None:
        """The element's part, or None where its content is not to be read."""
        tag = element.tag
        if not isinstance(tag, str):
            return None
        if tag in BLOCK_TAGS:
            self._line, self._gap = self._line + 1, ""
        names = element.keys()
        classes = element.get(b"class", "") if "class" in names else ""
        style = _TAG_STYLES.get(tag, 0)
        if names:
            style |= appearance.declared_style(classes, element.get("style", "") if "style" in names else "")
            if "hidden" in names or classes in self._hidden_classes:
                style |= _HIDDEN
        if (
            style
            or tag in _SPECIAL_TAGS
            or "icon" in classes
            or "icon" in tag
            or not _TELLING_ATTRIBUTES.isdisjoint(names)
        ):
            return self._open_special(element, tag, classes, style, parent)
        self._parts.append(part := Part(element, tag, classes, parent, len(self._pieces), parent.style))
        return part

    def _open_special(self, element: _Element, tag: str, classes: str, style: int, parent: Part) -> Part | None:
        if tag in _CONTROLS:
            self._controls += element.get("type") != "hidden"
        if tag in _UNREAD:
            return None
        self._images += tag == "img"
        if style & _SPOKEN and appearance.replaces_shown_text(element):
            style &= ~(_SPOKEN | _HIDDEN)
        if style & _ICON:
            return None
        part = Part(element, tag, classes, parent, len(self._pieces), (parent.style | style) & ~_RAISED)
        is_plain = not style and _PLAIN_ATTRIBUTES.issuperset(element.keys()) and "icon" not in classes
        shown = None if is_plain and tag not in ("svg", "textarea", "mat-icon") else self._shown(element, style)
        if shown == "" and tag != "svg":
            return None
        self._parts.append(part)
        if shown is None:
            return part
        self._add(shown, part)
        self._close(part)
        return None

    def _shown(self, element: _Element, style: int) -> str | None:
        """What a reader sees in place of the element's content, or None where that is the content itself."""
        if element.tag == "svg" or appearance.is_ligature(element) or appearance.is_filled_by_script(element):
            return ""
        if element.get("aria-hidden") == "true" and appearance.repeats_spoken_text(element):
            return ""
        if style & _RAISED:
            before = [piece for piece in self._pieces[-2:] if piece.line == self._line]
            if (raised := appearance.raised_text(element, join_pieces(before) if before else "")) is not None:
                if before and raised:
                    last = before[-1]
                    last.text += last.trail.strip() + raised
                    last.trail = self._gap = ""
                return "" if before else None
        return appearance.stated_text(element)

    def _close(self, part: Part) -> None:
        pieces = self._pieces
        if len(pieces) == part.start and part.tag not in _CONTROLS and (words := appearance.description(part.element)):
            self._add(f" {words} ", part, described=True)
        part.end = len(pieces)
        if part.end == part.start:
            # Its descendants are empty too, so it is the last part.
            self._parts.pop()
        if part.block is None:
            self._line, self._gap = self._line + 1, ""

    def _add(self, raw: str, part: Part, described: bool = False) -> None:
        if raw.isspace():
            self._punctuate(" ")
            return
        if not raw.isascii():
            raw = _INVISIBLE.sub("", raw)
        text = " ".join(raw.split())
        if self._gap != " " and raw[:1].isspace():
            self._punctuate(" ")
        pieces, first, line = self._pieces, len(self._pieces), self._line
        has_colon = ":" in text if text.isascii() else _ANY_COLON.search(text)
        for chunk in split_at_colons(text) if has_colon and not described else (text,):
            if not chunk[:1].isalnum() and not chunk.strip(PUNCTUATION):
                self._punctuate(chunk)
                continue
            index = len(pieces)
            opens_line = not index or pieces[-1].line != line
            piece = Piece(chunk.rstrip(" "), part, index, line, opens_line, self._gap)
            piece.continued, piece.described = index > first, described
            piece.bound = index > first or (not opens_line and self._in_brackets(pieces[-1]))
            piece.images, piece.controls = self._images, self._controls
            piece.trail = self._gap = " " if chunk[-1] == " " else ""
            pieces.append(piece)
        if raw[-1:].isspace():
            self._punctuate(" ")

    def _in_brackets(self, last: Piece) -> bool:
        """Whether a bracket that opened before or in the last piece is still open."""
        text = last.lead.rpartition(" ")[2] + last.text + last.trail.partition("(")[0]
        opened, closed = text.rfind("("), text.rfind(")")
        return (opened > closed and not last.text.endswith("(")) or (closed < 0 and last.bound and not last.continued)

    def _punctuate(self, marks: str) -> None:
        if marks != " " or not self._gap.endswith(" "):
            self._gap = self._gap[-20:] + marks
            if self._pieces and self._pieces[-1].line == self._line:
                self._pieces[-1].trail = self._gap
