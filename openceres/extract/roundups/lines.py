"""A page as a reader goes down it: lines of text and the links among them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from operator import attrgetter

from lxml.etree import _Element

from openceres.extract.roundups import cues
from openceres.extract.roundups.declared import declared_products
from openceres.extract.roundups.items import Offer, Passage
from openceres.page.document import Page, runs_script
from openceres.page.domains import domain_of
from openceres.page.fields import BLOCK_TAGS, HEADING_TAGS, UNREAD_TAGS, Field, Node, join_text

_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")
_WIDE = re.compile(r"[\u2e80-\ud7ff]")
_NUMBERED_CLASS = re.compile(r"\S*\d\S*|\b(?:odd|even|first|last|active)\b")
_BOLD = frozenset({"b", "strong"})
_ASIDE_TAGS = frozenset({"nav", "aside", "footer"})
PROSE_LENGTH = 60
MAX_NAME_LENGTH = 160


def words_of(text: str) -> list[str]:
    """Chinese and Japanese characters count as a word each."""
    return _WORD.findall(text)


def length_of(text: str) -> int:
    """About as many letters as English would need."""
    return len(text) if text.isascii() else len(text) + 2 * len(_WIDE.findall(text))


def is_followable(href: str) -> bool:
    return bool(href) and not (runs_script(href) or href.lower().startswith(("#", "mailto:", "tel:", "sms:", "data:")))


def common_node(fields: Sequence[Field]) -> Node:
    return next(node for node in fields[0].node.lineage() if node.end > fields[-1].index)


def passage_of(fields: Sequence[Field], confidence: float = 1.0, text: str | None = None) -> Passage:
    span = range(fields[0].index, fields[-1].index + 1)
    return Passage(text or join_text(fields), common_node(fields).element, span, confidence)


@dataclass(frozen=True, slots=True)
class Setting:
    """What an element inherits from those around it. `level` is a heading's, or 0."""

    block: Node
    anchor: Node | None = None
    level: int = 0
    roles: frozenset[str] = frozenset()


@dataclass(eq=False)
class Link:
    """`line` is the line that the link starts in, or for a linked image the last line before it."""

    element: _Element
    href: str
    line: int
    order: int
    fields: range
    text: str
    external: bool

    @cached_property
    def leaves(self) -> bool:
        """Whether it could lead to a shop: to another site, at once or by a redirect."""
        away = self.external or cues.REDIRECT_PATH.search(self.href) or self.paid
        return bool(away) and not cues.NOT_A_SHOP.search(self.href)

    @cached_property
    def paid(self) -> bool:
        rel = self.element.get("rel", "").lower()
        return "sponsored" in rel or "nofollow" in rel

    @cached_property
    def sells(self) -> bool:
        """Whether it reads like a buy button."""
        return bool(cues.BUY.search(self.text) or cues.PRICE.search(self.text))

    @property
    def commercial(self) -> bool:
        """Whether it is more than a reference."""
        shapes = cues.REDIRECT_PATH, cues.SHOP_PATH, cues.TRACKING
        return self.sells or self.paid or any(shape.search(self.href) for shape in shapes)

    def offer(self, confidence: float = 1.0) -> Offer:
        return Offer(self.href, self.element, self.fields, confidence)


@dataclass(eq=False)
class Line:
    """`setting` holds for all of the line. `style` is shared by the lines that one piece of a template made."""

    index: int
    fields: Sequence[Field]
    text: str
    node: Node
    setting: Setting
    style: str
    length: int
    bold: float
    linked: float
    links: list[Link] = field(default_factory=list)

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.text)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(map(str.lower, self.words))

    @cached_property
    def is_prose(self) -> bool:
        if self.setting.level or self.linked > 0.7 or self.length < PROSE_LENGTH / 2:
            return False
        return self.length >= 2 * PROSE_LENGTH or cues.SENTENCE_END.search(self.text[-4:]) is not None


class Outline:
    """The lines and links of a page, in document order."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.declared = declared_products(page)
        self._settings: dict[Node, Setting] = {page.tree: Setting(page.tree)}
        self._nodes: dict[_Element, Node] = {}
        self.order = {element: position for position, element in enumerate(page.root.iter())}
        rows = [list(row) for _, row in groupby(page.fields, attrgetter("line"))]
        self.lines = [self._line(index, row) for index, row in enumerate(rows)]
        self._first_fields = [row[0].index for row in rows]
        self.links = self._links() if rows else []

    @cached_property
    def lower_case_words(self) -> set[str]:
        """Those of the prose. They are the page's own dictionary of what is not a proper name."""
        return {word for line in self.lines if line.is_prose for word in line.words if word.islower()}

    def line_at(self, field_index: int) -> int:
        return bisect_right(self._first_fields, field_index) - 1

    def fields_in(self, element: _Element) -> list[Field]:
        node = self._nodes.get(element)
        return self.page.fields[node.start : node.end] if node else []

    def setting_of(self, node: Node) -> Setting:
        unknown = []
        for ancestor in node.lineage():
            if ancestor in self._settings:
                break
            unknown.append(ancestor)
        setting = self._settings[ancestor]
        for inner in reversed(unknown):
            setting = self._settings[inner] = self._inherit(inner, setting)
        return setting

    def _inherit(self, node: Node, outer: Setting) -> Setting:
        tag, roles = node.tag, set()
        self._nodes[node.element] = node
        if tag in _BOLD:
            roles.add("bold")
        elif tag in ("li", "td", "th", "figcaption", "blockquote", "button", "em", "i"):
            roles.add({"th": "td", "figcaption": "caption", "i": "em"}.get(tag, tag))
        # A class on an element that holds much of the page describes the layout, not the text in it.
        if node.end - node.start < 0.4 * len(self.page.fields):
            if tag in _ASIDE_TAGS:
                roles.add("aside")
            if names := node.element.get("class", "") + " " + node.element.get("id", "") * (tag not in HEADING_TAGS):
                roles |= _roles_named(names, small=node.end - node.start <= 20)
        return Setting(
            node if tag in BLOCK_TAGS else outer.block,
            node if tag == "a" else outer.anchor,
            int(tag[1]) if tag in HEADING_TAGS else outer.level,
            outer.roles | roles if roles else outer.roles,
        )

    def _line(self, index: int, fields: list[Field]) -> Line:
        bold = linked = total = 0
        for part in fields:
            setting, size = self.setting_of(part.node), len(part.text)
            total += size
            bold += size * ("bold" in setting.roles)
            linked += size * (setting.anchor is not None)
        text, node = join_text(fields), common_node(fields)
        setting = self.setting_of(node)
        style = _style_of(setting, emphatic=bold > 0.6 * total)
        return Line(index, fields, text, node, setting, style, length_of(text), bold / total, linked / total)

    def _links(self) -> list[Link]:
        own = domain_of(self.page.base_url)
        positions = [self.position_of(line.fields[0]) for line in self.lines]
        links = []
        for element in self.page.root.iter("a"):
            if not is_followable(href := element.get("href", "").strip()):
                continue
            order = self.order[element]
            if node := self._nodes.get(element):
                line, fields, text = self.line_at(node.start), range(node.start, node.end), self.page.text_of(node)
            elif next(element.iterancestors(*UNREAD_TAGS), None) is None:
                line, fields = max(0, bisect_right(positions, order - 1) - 1), range(0)
                text = " ".join(image.get("alt", "") for image in element.iter("img"))
            else:
                continue
            link = Link(element, href, line, order, fields, text, external=domain_of(href) not in ("", own))
            links.append(link)
            self.lines[line].links.append(link)
        return links

    def position_of(self, part: Field) -> int:
        """The order of the last element that opens before the field."""
        return self.order[part.node.element] if part.follows is None else self.last_in(part.follows)

    def last_in(self, element: _Element) -> int:
        while (last := next(element.iterchildren(reversed=True), None)) is not None:
            element = last
        return self.order[element]


@lru_cache(maxsize=4096)
def _roles_named(names: str, small: bool) -> frozenset[str]:
    patterns = {"aside_class": cues.ASIDE_CLASS, "comment": cues.COMMENT_CLASS, "product": cues.PRODUCT_CLASS}
    if small:
        patterns |= {"caption": cues.CAPTION_CLASS, "facts": cues.FACTS_CLASS}
        patterns |= {"title": cues.TITLE_CLASS, "button": cues.BUTTON_CLASS}
    return frozenset(role for role, pattern in patterns.items() if pattern.search(names))


def _style_of(setting: Setting, emphatic: bool) -> str:
    nodes = [setting.block, setting.block.parent or setting.block]
    steps = [".".join([node.tag, *_lasting_classes(node.element.get("class", ""))]) for node in nodes]
    return "<".join(steps) + "!" * (emphatic and not setting.level)


@lru_cache(maxsize=4096)
def _lasting_classes(classes: str) -> list[str]:
    """Without those that number an element, and so differ between the items of a list."""
    return sorted(_NUMBERED_CLASS.sub("", classes).split()[:2])
