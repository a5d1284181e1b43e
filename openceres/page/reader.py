"""A page's text as a reader sees it: a list of pieces, under a light tree of the elements that hold them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from lxml.etree import _Element
from msgspec import Struct

from openceres.page import appearance
from openceres.page.appearance import Style
from openceres.page.fields import BLOCK_TAGS, UNREAD_TAGS
from openceres.page.hiding import conditions_of
from openceres.page.strings import PUNCTUATION, split_at_colons
from openceres.page.text import COLONS

_HIDDEN, _SPOKEN, _STRUCK, _ICON, _RAISED = map(int, Style)
_UNREAD = UNREAD_TAGS - {"svg", "textarea", "select"} | {"rt", "rp", "annotation", "annotation-xml"}
_TAG_STYLES = {"del": _STRUCK, "s": _STRUCK, "strike": _STRUCK, "sup": _RAISED}
_CONTROLS = frozenset({"input", "select", "textarea", "button"})
_PLAIN_ATTRIBUTES = frozenset({"class", "href", "style"})
# An element with none of these, no style and no icon shows just its content.
_SPECIAL_TAGS = _UNREAD | _CONTROLS | {"img", "svg", "ruby"}
_TELLING_ATTRIBUTES = frozenset({"aria-hidden", "datetime", "data-cfemail"})
_NOTABLE_ATTRIBUTES = _TELLING_ATTRIBUTES | {"id", "style", "hidden"}
_INERT_TAGS = ("noscript", "template")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ue000-\uf8ff]")
_COLONS = frozenset(COLONS)
_MARKS = frozenset(PUNCTUATION)
_NO_MARKS = ("", " ")
_ANY_COLON = re.compile(f"[{COLONS}]")


class Part(Struct, eq=False, gc=False):
    """An element that holds `pieces[start:end]`. `place` is where it stands in its site's template.

    `style` has the `Style` flags of the element and its ancestors, and `link` the href of the link that it is in.
    `block` is None for a block itself, so that the tree has no cycle and is freed at once.
    """

    element: _Element
    tag: str
    classes: str
    parent: Part | None
    start: int
    style: int
    end: int
    depth: int
    link: str | None
    block: Part | None
    place: str = ""

    @classmethod
    def outermost(cls, element: _Element, tag: str = "html", link: str | None = None) -> Part:
        return cls(element, tag, "", None, 0, 0, 0, 0, link, None)

    def child(self, element: _Element, tag: str, classes: str, start: int) -> Part:
        """It holds no piece yet, and has no style of its own."""
        return Part(
            element, tag, classes, self, start, self.style, start, self.depth + 1,
            _link_of(element) if tag == "a" else self.link, None if tag in BLOCK_TAGS else self.block or self,
        )  # fmt: skip

    def __repr__(self) -> str:
        return f"Part({self.tag}, {self.start}, {self.end})"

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


class Piece(Struct, eq=False, gc=False):
    """A text node, or the part of one before or after a label's colon. Bare punctuation is no piece.

    `lead` and `trail` are the spaces and punctuation between it and its neighbours on the line. A `continued` piece
    has the text node of the one before it, and a `bound` one has that or stands in its brackets.
    A `described` one stands for a picture. `images` and `controls` count those
    on the page up to here.
    """

    text: str
    part: Part
    index: int
    line: int
    opens_line: bool
    lead: str
    block: Part
    trail: str = ""
    bound: bool = False
    continued: bool = False
    described: bool = False
    images: int = 0
    controls: int = 0

    @property
    def has_colon(self) -> bool:
        return self.text[-1] in COLONS or (self.trail != "" and self.trail.lstrip(" ")[:1] in _COLONS)

    def __repr__(self) -> str:
        return f"Piece({self.index}, {self.text!r})"


class PageText(NamedTuple):
    """`parts` are in document order, so each comes after its parent."""

    pieces: list[Piece]
    parts: list[Part]


class Reading(Struct, gc=False):
    """The text of an element or of more. `pieces` go by their index."""

    pieces: Sequence[Piece]
    parts: dict[_Element, Part]


def read_text(root: _Element, hidden_classes: Collection[str] = ()) -> PageText:
    """`hidden_classes` are the rules of `hiding_rules`."""
    return Reader(hidden_classes).read_whole(root)


def join_pieces(pieces: Sequence[Piece]) -> str:
    """Inline markup neither glues nor splits words. A line keeps the punctuation at its ends."""
    last = pieces[0]
    if len(pieces) == 1 and last.lead in _NO_MARKS and last.trail in _NO_MARKS:
        return last.text.lstrip(" ")
    text = last.lead.rpartition(" ")[2] + last.text
    for piece in pieces[1:]:
        adjacent = piece.index == last.index + 1 and piece.line == last.line
        if adjacent:
            text += piece.lead + piece.text
        else:
            text += f"{last.trail.rstrip(' ')} {piece.lead.lstrip(' ')}{piece.text}"
        last = piece
    text += last.trail.partition(" ")[0]
    # Splitting a long text into its words is slow, and spaces seldom meet.
    return " ".join(text.split()) if "  " in text else text.strip(" ")


class Reader:
    """It reads one page, or any number of its elements."""

    __slots__ = ("_controls", "_frames", "_gap", "_hiding", "_images", "_last", "_line", "_parts", "_pieces")

    def __init__(self, hidden_classes: Collection[str]) -> None:
        self._hiding = conditions_of(frozenset(hidden_classes))
        self._frames: dict[_Element | None, Part | None] = {}
        self._begin()

    def _begin(self) -> None:
        self._pieces: list[Piece] = []
        self._parts: dict[_Element, Part] = {}
        self._line = self._images = self._controls = 0
        # The last piece of the line, and the spaces and punctuation since then.
        self._last: Piece | None = None
        self._gap = ""

    def read_whole(self, root: _Element) -> PageText:
        self._begin()
        frame = Part.outermost(root)
        self._add(root.text or "", frame)
        for child in root[:]:
            self._walk(child, frame)
            self._add(child.tail or "", frame)
        frame.end = len(self._pieces)
        return PageText(self._pieces, [frame, *self._parts.values()])

    def read_alone(self, element: _Element) -> Reading:
        """With the link that it is in and the bare punctuation that touches it."""
        self._begin()
        parent = element.getparent()
        if frame := self._frames.get(parent) or self._frame_around(element):
            if element.tag in BLOCK_TAGS:
                self._walk(element, frame)
            else:
                before = element.getprevious()
                self._add_marks(before.tail if before is not None else None if parent is None else parent.text, frame)
                self._walk(element, frame)
                self._add_marks(element.tail, frame)
        return Reading(self._pieces, self._parts)

    def _frame_around(self, element: _Element) -> Part | None:
        """It stands for the element's ancestors, and has their link. There is none where they show nothing."""
        frames, unknown = self._frames, []
        outer = element.getparent()
        while outer is not None and outer not in frames:
            unknown.append(outer)
            outer = outer.getparent()
        frame = Part.outermost(element) if outer is None else frames[outer]
        for outer in reversed(unknown):
            if (tag := outer.tag) in _INERT_TAGS:
                frame = None
            elif tag == "a" and frame:
                frame = Part.outermost(outer, link=outer.get("href", frame.link))
            frames[outer] = frame
        return frame

    def _add_marks(self, raw: str | None, frame: Part) -> None:
        if raw and raw.lstrip()[:1] in _MARKS and not "".join(raw.split()).strip(PUNCTUATION):
            self._add(raw, frame)

    def _walk(self, top: _Element, part: Part) -> None:
        """The hottest loop of a run, hence the few calls. It does not recurse: pages nest deeper than Python does."""
        pieces, parts = self._pieces, self._parts
        element: Any = top
        raw = None
        while True:
            if raw:
                if not raw.isspace():
                    self._add(raw, part)
                elif self._gap != " ":
                    self._punctuate(" ")
            if element is None:
                element, part.end = part.element, len(pieces)
                if part.end == part.start:
                    self._describe(part)
                if part.block is None:
                    self._line += 1
                    self._last, self._gap = None, ""
                part = part.parent or part
            else:
                tag, names = element.tag, element.keys()
                classes = element.get(b"class", "") if names else ""
                inner = part.child(element, tag, classes, len(pieces))
                if inner.block is None:
                    self._line += 1
                    self._last, self._gap = None, ""
                style, is_special = _usual_look(tag, classes)
                if names and (classes in self._hiding or not _NOTABLE_ATTRIBUTES.isdisjoint(names)):
                    style |= self._own_style(element, classes, names)
                    is_special = is_special or _has_stand_in(element, names)
                shown = self._special(inner, style) if style or is_special else None
                if shown is None:
                    part = parts[element] = inner
                    raw, element = element.text, element[0] if len(element) else None
                    continue
                if shown or (tag == "svg" and not style & _ICON):
                    part = parts[element] = inner
                    raw, element = shown, None
                    continue
            if element is top:
                return
            raw, element = element.tail, element.getnext()

    def sheet_style(self, element: _Element, classes: str) -> int:
        """What the site's style sheets give it."""
        return self._hiding[classes].style_of(element) if classes in self._hiding else 0

    def _own_style(self, element: _Element, classes: str, names: Sequence[str]) -> int:
        style = appearance.inline_style(element.get(b"style", "")) if "style" in names else 0
        return style | _HIDDEN * ("hidden" in names) | self.sheet_style(element, classes)

    def _special(self, part: Part, style: int) -> str | None:
        """Counts and styles a special element, and gives what is `_shown` of it."""
        element, tag = part.element, part.tag
        if tag in _CONTROLS:
            self._controls += element.get(b"type") != "hidden"
        if tag in _UNREAD or not isinstance(tag, str):
            return ""
        self._images += tag == "img"
        if style & _SPOKEN and appearance.replaces_shown_text(element):
            style &= ~(_SPOKEN | _HIDDEN)
        if style & _ICON:
            return ""
        part.style = (part.style | style) & ~_RAISED
        is_plain = not style and _PLAIN_ATTRIBUTES.issuperset(element.keys()) and "icon" not in part.classes
        return (
            None
            if is_plain and tag not in ("svg", "textarea", "select", "ruby", "mat-icon")
            else self._shown(element, style)
        )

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

    def _describe(self, empty: Part) -> None:
        """An element without text may have words that stand for it. One that has neither is no part."""
        if empty.tag not in _CONTROLS and (words := appearance.description(empty.element)):
            self._add(f" {words} ", empty, described=True)
            empty.end = len(self._pieces)
        if empty.end == empty.start:
            del self._parts[empty.element]

    def _add(self, raw: str, part: Part, described: bool = False) -> None:
        text = raw.strip()
        # Of all white space and invisible characters, only the plain space is printable.
        if "  " in text or not text.isprintable():
            raw = raw if raw.isascii() else _INVISIBLE.sub("", raw)
            text = " ".join(raw.split())
        if text is not raw and self._gap != " " and raw[0:1].isspace():
            self._punctuate(" ")
        if not text:
            return
        has_colon = ":" in text or (not text.isascii() and _ANY_COLON.search(text))
        continued = False
        for chunk in split_at_colons(text) if has_colon and not described else (text,):
            if chunk[0] in _MARKS and not chunk.strip(PUNCTUATION):
                self._punctuate(chunk)
                continue
            last, lead, trail = self._last, self._gap, ""
            if chunk[-1] == " ":
                chunk, trail = chunk.rstrip(" "), " "
            bound = continued or (last is not None and _in_brackets(last))
            self._gap, self._last = trail, Piece(
                chunk, part, len(self._pieces), self._line, last is None, lead, part.block or part, trail,
                bound, continued, described, self._images, self._controls,
            )  # fmt: skip
            self._pieces.append(self._last)
            continued = True
        if text is not raw and raw[-1].isspace():
            self._punctuate(" ")

    def _punctuate(self, marks: str) -> None:
        if self._gap:
            if marks == " " == self._gap[-1]:
                return
            marks = self._gap[-20:] + marks
        self._gap = marks
        if self._last:
            self._last.trail = marks


def _in_brackets(last: Piece) -> bool:
    """Whether a bracket that opened before or in the last piece is still open."""
    if not last.bound and "(" not in last.text and "(" not in last.lead:
        return False
    text = last.lead.rpartition(" ")[2] + last.text + last.trail.partition("(")[0]
    opened, closed = text.rfind("("), text.rfind(")")
    return (opened > closed and not last.text.endswith("(")) or (closed < 0 and last.bound and not last.continued)


def _link_of(anchor: _Element) -> str | None:
    """An anchor with only a name is a spot to link to."""
    href = anchor.get(b"href")
    return "" if href is None and not (anchor.get("name") or anchor.get("id")) else href


def _has_stand_in(element: _Element, names: Sequence[str]) -> bool:
    """Whether its attributes may put other text in the place of its own."""
    return not _TELLING_ATTRIBUTES.isdisjoint(names) or ("id" in names and appearance.is_filled_by_script(element))


@lru_cache(maxsize=8192)
def _usual_look(tag: object, classes: str) -> tuple[int, bool]:
    """The style of such an element, and whether it may show something other than its content."""
    if not isinstance(tag, str):
        return 0, True
    style = _TAG_STYLES.get(tag, 0) | appearance.class_style(classes)
    return style, tag in _SPECIAL_TAGS or "icon" in classes or "icon" in tag
