"""A page as the model reads it: leaves of text and pictures under a tree of branches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from lxml.etree import _Element

from openceres.extract.sample.declarations import Declarations
from openceres.extract.wrapper.grid import CELL_TAGS, Grid, table_of
from openceres.page.document import Page
from openceres.page.pictures import address_of
from openceres.page.reader import PageText, Piece

_NAMING_ATTRIBUTES = ("itemprop", "property", "id", "data-testid", "data-test", "data-qa", "role", "rel")
_TARGET_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "data-tab")
_MOST_PICTURES = 300
_ICON_WIDTH = 40


class Origin(IntEnum):
    TEXT = 0
    # The words that stand for a picture or an icon.
    DESCRIPTION = 1
    # It has the text node of the leaf before it.
    AFTER_COLON = 2
    AFTER_SPLIT = 3
    PICTURE = 4


@dataclass(eq=False, slots=True)
class Branch:
    """An element. `names` are its id and the like, `column` counts from 1, and `target` is the id that it opens."""

    parent: Branch | None
    tag: str
    classes: str = ""
    names: str = ""
    style: int = 0
    link: str | None = None
    column: int = 0
    id: str = ""
    target: str = ""

    def lineage(self) -> Iterator[Branch]:
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.parent


@dataclass(eq=False, slots=True)
class Leaf:
    """A piece from `offset` on, or a picture with its address as `text`.

    `declared` has the names under which the page's markup states the same. A picture has the `width` that it states.
    """

    text: str
    branch: Branch
    origin: Origin = Origin.TEXT
    opens_line: bool = True
    lead: str = ""
    trail: str = ""
    follows_control: bool = False
    declared: str = ""
    width: int = 0
    source: Piece | _Element | None = None
    offset: int = 0


@dataclass(eq=False, slots=True)
class Outline:
    """The leaves of a branch follow one another, so they alone give the tree."""

    title: str
    address: str
    leaves: list[Leaf]


def outline_of(page: Page, text: PageText) -> Outline:
    branches, declarations = _Branches(text), Declarations(page)
    pictures: dict[int, list[Leaf]] = defaultdict(list)
    for position, element, address, width in _pictures(page, text):
        declared = declarations.of_picture(address)
        leaf = Leaf(address, branches.of(element), Origin.PICTURE, declared=declared, width=width, source=element)
        pictures[position].append(leaf)
    leaves: list[Leaf] = []
    controls = 0
    for piece in text.pieces:
        leaves += pictures.get(piece.index, ())
        origin = Origin.DESCRIPTION if piece.described else Origin.AFTER_COLON if piece.continued else Origin.TEXT
        line = piece.opens_line, piece.lead, piece.trail, piece.controls > controls
        declared = declarations.of_text(piece.text)
        leaves.append(Leaf(piece.text, branches.of(piece.part.element), origin, *line, declared, source=piece))
        controls = piece.controls
    return Outline(page.title, page.base_url or "", leaves + pictures[len(text.pieces)])


def _pictures(page: Page, text: PageText) -> Iterator[tuple[int, _Element, str, int]]:
    """Each with the number of pieces before it, its address and its width."""
    parts = {part.element: part for part in text.parts}
    for picture in islice(page.root.iter("img"), _MOST_PICTURES):
        stated = picture.get("width", "").removesuffix("px")
        width = int(stated) if stated.isdecimal() and len(stated) < 5 else 0
        if not (address := address_of(picture)) or 0 < width < _ICON_WIDTH:
            continue
        inner = picture
        for outer in (picture, *picture.iterancestors()):
            if outer.tag in ("noscript", "template"):
                break
            if part := parts.get(outer):
                earlier = (parts[own].end for own in inner.itersiblings(preceding=True) if own in parts)
                position = part.start if outer is picture else next(earlier, part.start)
                yield position, picture, page.resolve(address), width
                break
            inner = outer


class _Branches:
    def __init__(self, text: PageText) -> None:
        self._styles = {part.element: part.style for part in text.parts}
        self._made: dict[_Element, Branch] = {}
        self._columns: dict[_Element, int] = {}
        self._tables: set[_Element] = set()

    def of(self, element: _Element) -> Branch:
        unmade = []
        outer: _Element | None = element
        while outer is not None and outer not in self._made:
            unmade.append(outer)
            outer = outer.getparent()
        for inner in reversed(unmade):
            self._made[inner], outer = self._make(inner, None if outer is None else self._made[outer]), inner
        return self._made[element]

    def _make(self, element: _Element, parent: Branch | None) -> Branch:
        branch, given = Branch(parent, str(element.tag)), dict(element.items())
        if parent:
            branch.style = self._styles.get(element, parent.style)
            branch.link, branch.column, branch.target = parent.link, parent.column, parent.target
        if branch.tag in CELL_TAGS:
            branch.column = self._column(element)
        if given:
            branch.classes, branch.id = given.get("class", ""), given.get("id", "")
            branch.names = " ".join(given[name] for name in _NAMING_ATTRIBUTES if name in given)
            branch.link = given.get("href", branch.link) if branch.tag == "a" else branch.link
            opened = [given[name] for name in _TARGET_ATTRIBUTES if name in given]
            fragment = (given.get("href") or "").partition("#")[2]
            branch.target = opened[0].lstrip("#") if opened else fragment or branch.target
        return branch

    def _column(self, cell: _Element) -> int:
        row = cell.getparent()
        if row is not None and (table := table_of(row)) is not None and table not in self._tables:
            self._tables.add(table)
            for line in Grid(table).lines:
                self._columns |= {own: n for n, own in reversed(list(enumerate(line, 1))) if own is not None}
        return self._columns.get(cell, 0)
