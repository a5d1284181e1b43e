"""A page as a wrapper sees it. Only what a rule asks for is read, and nothing twice."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import compress, repeat
from operator import contains, eq
from typing import Any

from lxml.etree import XPath, _Element

from openceres.extract.wrapper.grid import Grid
from openceres.extract.wrapper.language import Look
from openceres.page import appearance
from openceres.page.appearance import Style
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS, UNREAD_TAGS
from openceres.page.reader import Part, Piece, Reader, Reading
from openceres.page.strings import PUNCTUATION, stock_text, trim

_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "rel", "data-testid", "data-test", "data-qa", "data-field")
_STYLE_NAMES = {":hidden": int(Style.HIDDEN), ":struck": int(Style.STRUCK)}
FIRST, LAST = ":first-child", ":last-child"
_FARTHEST_TEXT = 40
# No attribute has this value, because a page is parsed without it.
_ABSENT = "\0"

# An element's position among its siblings, after those of its ancestors.
Order = tuple[int, ...]


class PageView:
    def __init__(self, page: Page, hidden_classes: Collection[str] = (), blanks: Collection[str] = ()) -> None:
        self.page = page
        self.hidden_classes = hidden_classes
        self.blanks = blanks
        # As a method it would tie the view to its `Headings` in a cycle, and leave the page to the garbage collector.
        self.order = partial(_order_of, {page.root: ()})
        # Where each path of the whole page has led, and each of its beginnings.
        self.reached: dict[object, list[_Element]] = {}
        self._reader = Reader(hidden_classes)
        self._readings: dict[_Element, Reading] = {}
        self._tagged: dict[str, list[_Element]] = {}
        self._values: dict[tuple[str, str], list[str]] = {}
        # Each with the number of steps that lead back to it.
        self._texts_before: dict[_Element, tuple[str, int]] = {}
        self._grids: dict[_Element, Grid] = {}

    def read(self, element: _Element) -> Reading:
        if (reading := self._readings.get(element)) is None:
            reading = self._readings[element] = self._reader.read_alone(element)
        return reading

    def as_read(self, run: Sequence[Piece], root: Part) -> Sequence[Piece]:
        """The pieces with the punctuation that touches them when `root` is read alone."""
        return run

    def names_of(self, element: _Element) -> list[str]:
        """Each as a CSS selector would have it."""
        attributes = dict(element.items())
        names = [f".{name}" for name in attributes.get("class", "").split()]
        if len(attributes) > bool(names):
            names += [f"#{attributes['id']}"] if attributes.get("id") else []
            names += [f'[{name}="{attributes[name]}"]' for name in _NAMING_ATTRIBUTES if name in attributes]
        if attributes and (style := self._style(element)):
            names += [name for name, flag in _STYLE_NAMES.items() if style & flag]
        return names

    def has(self, element: _Element, name: str) -> bool:
        if name in (FIRST, LAST):
            return (element.getprevious() if name == FIRST else element.getnext()) is None
        if name in _STYLE_NAMES:
            return bool(element.keys() and self._style(element) & _STYLE_NAMES[name])
        attribute, value = _attribute_of(name)
        return value in element.get("class", "").split() if name[0] == "." else element.get(attribute) == value

    def look(self, element: _Element) -> Look:
        """An element is also hidden or struck out by any that it lies in."""
        style = 0
        for outer in (element, *element.iterancestors()):
            style |= int(Style.STRUCK) if outer.tag in ("del", "s", "strike") else self._style(outer)
        return "struck" if style & int(Style.STRUCK) else "hidden" if style & int(Style.HIDDEN) else "plain"

    def everywhere(self, tag: str, name: str = "") -> list[_Element]:
        """The page's elements with this tag and name. One pass over a tag serves all its classes."""
        if not name or name[0] == ":":
            return (
                [element for element in self._with_tag(tag) if self.has(element, name)] if name else self._with_tag(tag)
            )
        attribute, value = _attribute_of(name)
        if tag == "*":
            # Only libxml2 gets through all of a page's elements quickly.
            found: Any = _holding(attribute)(self.page.root, value=value)
            return [element for element in found if self.has(element, name)]
        elements = self._with_tag(tag)
        if (values := self._values.get((tag, attribute))) is None:
            found = map(_Element.get, elements, repeat(attribute.encode()), repeat(_ABSENT))
            values = self._values[tag, attribute] = list(found)
        if attribute != "class":
            return list(compress(elements, map(eq, values, repeat(value))))
        likely = compress(range(len(values)), map(contains, values, repeat(value)))
        return [elements[number] for number in likely if value in values[number].split()]

    def _with_tag(self, tag: str) -> list[_Element]:
        if (elements := self._tagged.get(tag)) is None:
            elements = self._tagged[tag] = list(self.page.root.iter(tag))
        return elements

    def grid(self, table: _Element) -> Grid:
        if table not in self._grids:
            self._grids[table] = Grid(table)
        return self._grids[table]

    def text_before(self, element: _Element) -> str:
        """The nearest text that precedes the element, without its numbers."""
        known, node, is_entered = self._texts_before, element, False
        text, steps = "", 0
        while steps < _FARTHEST_TEXT:
            if not is_entered:
                if node in known:
                    text, more = known[node]
                    steps += more
                    break
                if (before := node.getprevious()) is not None:
                    node, raw, is_entered = before, before.tail, True
                elif (parent := node.getparent()) is not None:
                    node, raw = parent, parent.text
                else:
                    break
            elif node.tag in UNREAD_TAGS:
                raw, is_entered = None, False
            elif len(node):
                node = node[-1]
                raw = node.tail
            else:
                raw, is_entered = node.text, False
            steps += 1
            if raw and not raw.isspace() and (stock := _as_stock_text(raw)) is not None:
                text = stock
                break
        known[element] = text, steps
        return text if steps <= _FARTHEST_TEXT else ""

    def heading_before(self, element: _Element) -> str:
        """The text of the nearest heading, without its numbers."""
        heading = self._headings.over(element)
        return "" if heading is None else stock_text(trim(appearance.whole_text(heading)))

    def heading_tag(self, element: _Element) -> str:
        heading = self._headings.over(element)
        return "" if heading is None else str(heading.tag)

    @cached_property
    def _headings(self) -> "Headings":
        return Headings(self, self.page.root.iter(*HEADING_TAGS), None)

    def _style(self, element: _Element) -> int:
        classes = element.get(b"class", "")
        is_hidden = element.get(b"hidden") is not None
        declared = appearance.class_style(classes) | appearance.inline_style(element.get(b"style", ""))
        return declared | self._reader.sheet_style(element, classes) | (is_hidden and _STYLE_NAMES[":hidden"])


class Headings:
    """Elements that each govern what follows them within their ancestor, `climb` steps up, or else on the page."""

    def __init__(self, view: PageView, elements: Iterable[_Element], climb: int | None) -> None:
        self._order = view.order
        self._within: dict[_Element, list[_Element]] = defaultdict(list)
        for element in elements:
            self._within[view.page.root if climb is None else ancestor(element, climb)].append(element)

    def over(self, element: _Element) -> _Element | None:
        for outer in element.iterancestors() if self._within else ():
            if own := self._within.get(outer):
                order = self._order(element)
                for heading in reversed(own[: bisect_left(own, order, key=self._order)][-2:]):
                    if (start := self._order(heading)) != order[: len(start)]:
                        return heading
        return None


def _order_of(known: dict[_Element, Order], element: _Element) -> Order:
    unplaced = []
    while (order := known.get(element)) is None and (parent := element.getparent()) is not None:
        unplaced.append((parent, element))
        element = parent
    order = order or ()
    for parent, child in reversed(unplaced):
        before = known.get(child.getprevious())  # type: ignore[arg-type]
        order = known[child] = (*order, before[-1] + 1 if before else parent.index(child))
    return order


def ancestor(element: _Element, climb: int) -> _Element:
    """The root, where that is nearer."""
    for _ in range(climb):
        if (parent := element.getparent()) is None:
            break
        element = parent
    return element


@lru_cache(maxsize=4096)
def _as_stock_text(raw: str) -> str | None:
    """None for bare punctuation."""
    text = " ".join(raw.split())
    return stock_text(trim(text)) if text.strip(PUNCTUATION) else None


@lru_cache(maxsize=64)
def _holding(attribute: str) -> XPath:
    return XPath(f"descendant-or-self::*/@{attribute}[contains(., $value)]/..", regexp=False)


@lru_cache(maxsize=4096)
def _attribute_of(name: str) -> tuple[str, str]:
    if name[0] == "[":
        attribute, _, value = name[1:-2].partition('="')
        return attribute, value
    return "class" if name[0] == "." else "id", name[1:]
