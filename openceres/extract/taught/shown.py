"""A page as the texts and attributes that can be pointed at."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.taught.owners import THE_PAGE, Owner, find_frames
from openceres.extract.taught.paths import Path, take_step
from openceres.extract.template.labels import LABEL_BLOCKS
from openceres.extract.template.regions import in_sight
from openceres.page.appearance import Style
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import Part, Piece, join_pieces, read_text
from openceres.page.strings import may_be_label, trim

# How much of an element is one text: all of it, each line, each line after its label, or each text node of its own.
# The grain of an attribute is `@` and its name.
GRAINS = ("element", "line", "rest", "run")
_LABEL_TAGS = frozenset({"b", "strong", "label"})
_LINK_ATTRIBUTES = frozenset({"href", "src", "data-src", "poster"})
_LONGEST_LIST = 200
_ASIDE = int(Style.HIDDEN | Style.STRUCK)


class Text(NamedTuple):
    """An attribute has no `pieces`."""

    text: str
    element: _Element
    pieces: Sequence[Piece] = ()

    @property
    def style(self) -> int:
        return self.pieces[0].part.style & _ASIDE if self.pieces else 0


class Caption(NamedTuple):
    """The words beside a text. They are `marked` where a colon or their tag says that they are a label."""

    text: str = ""
    marked: bool = False


class ShownPage:
    """`facts` are the learned ones, which tell where the page's items and records are."""

    def __init__(self, page: Page, facts: Sequence[Fact] = ()) -> None:
        self.page = page
        self.facts = facts
        self._found: dict[Path, list[_Element]] = {(): [page.root]}
        self._labels: dict[tuple[int, bool], Caption] = {}
        self._texts: dict[tuple[_Element, str], list[Text]] = {}

    @cached_property
    def _read(self) -> tuple[list[Piece], dict[_Element, Part]]:
        pieces, parts = read_text(self.page.root)
        return pieces, {part.element: part for part in parts}

    @property
    def pieces(self) -> list[Piece]:
        return self._read[0]

    @cached_property
    def heading(self) -> Text | None:
        return next((text for element in self.page.root.iter("h1") for text in self.texts(element, "element")), None)

    @cached_property
    def frames(self) -> dict[_Element, Owner]:
        return find_frames(self.page, self.facts)

    def owner(self, element: _Element) -> Owner:
        line = (element, *element.iterancestors()) if self.frames else ()
        return next((self.frames[each] for each in line if each in self.frames), THE_PAGE)

    def find(self, path: Path) -> list[_Element]:
        known = next(length for length in range(len(path), -1, -1) if path[:length] in self._found)
        for length in range(known, len(path)):
            self._found[path[: length + 1]] = take_step(self._found[path[:length]], path[length])
        return self._found[path]

    def texts(self, element: _Element, grain: str) -> list[Text]:
        if (element, grain) not in self._texts:
            self._texts[element, grain] = [text for text in self._split(element, grain) if text.text]
        return self._texts[element, grain]

    def label(self, text: Text, of_list: bool) -> Caption:
        """That of a list stands before its first member."""
        if (key := (id(text), of_list)) not in self._labels:
            self._labels[key] = self._label(text, of_list) if text.pieces else Caption()
        return self._labels[key]

    def _label(self, text: Text, of_list: bool) -> Caption:
        first, last = text.pieces[0], text.pieces[-1]
        earlier = (p for p in self.pieces[max(first.index - _LONGEST_LIST, 0) : first.index][::-1] if not p.described)
        before = next((piece for piece in earlier if not (of_list and _are_alike(piece, first))), None)
        after = next(iter(self.pieces[last.index + 1 : last.index + 2]), None)
        nearest = before
        if after and not of_list and not (before and _marks(before, first)):
            depth_before = first.part.holding(before.index).depth if before else -1
            nearest = after if last.part.holding(after.index).depth > depth_before else before
        if nearest is None or not may_be_label(nearest.text):
            return Caption()
        marked = nearest is before and _marks(nearest, first)
        return Caption(trim(nearest.text), marked) if marked or nearest.part.link is None else Caption()

    def _split(self, element: _Element, grain: str) -> Iterator[Text]:
        if grain.startswith("@"):
            value = " ".join(element.get(grain[1:], "").split())
            yield Text(self.page.resolve(value) if value and grain[1:] in _LINK_ATTRIBUTES else value, element)
            return
        if not (part := self._read[1].get(element)):
            return
        pieces = in_sight(self.pieces[part.start : part.end])
        pieces = [piece for piece in pieces if not piece.described] or pieces
        if grain == "run":
            runs: list[list[Piece]] = []
            for piece in (piece for piece in pieces if piece.part is part):
                runs += [[*runs.pop(), piece] if runs and piece.continued else [piece]]
        else:
            runs = [list(run) for _, run in groupby(pieces, lambda piece: grain != "element" and piece.line)]
        if grain == "rest":
            runs = [run[1:] if len(run) > 1 and _marks(run[0], run[1]) else run for run in runs]
        yield from (Text(join_pieces(run), element, run) for run in runs)


def _marks(label: Piece, value: Piece) -> bool:
    block, is_bold = label.block, any(part.tag in _LABEL_TAGS for part in islice(label.part.lineage(), 2))
    heads_row = block.tag == "td" and block.parent is value.block.parent and block.element.getprevious() is None
    return label.has_colon or block.tag in LABEL_BLOCKS or (is_bold and label.opens_line) or heads_row


def _are_alike(piece: Piece, member: Piece) -> bool:
    part, other = piece.part, member.part
    return not piece.has_colon and (part.tag, part.depth, piece.block.tag) == (other.tag, other.depth, member.block.tag)
