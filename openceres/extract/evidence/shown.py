"""A sample page, with what a person who points at one of its texts sees around that."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.evidence.owners import OwnedPage
from openceres.extract.induce.marks import SampleView
from openceres.extract.wrapper.cutting import Value, cut_element
from openceres.extract.wrapper.language import Cut
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Piece, join_pieces
from openceres.page.strings import may_be_label, trim

# The main heading names the topic.
_LABEL_BLOCKS = HEADING_TAGS - {"h1"} | {"caption", "legend", "summary", "th", "dt"}
_LABEL_TAGS = frozenset({"b", "strong", "label"})
_LONGEST_LIST = 200


class Caption(NamedTuple):
    """The words beside a text. They are `marked` where a colon or their tag says that they are a label."""

    text: str = ""
    marked: bool = False
    piece: Piece | None = None


class ShownPage(OwnedPage):
    """`kind` is `list` for a round-up."""

    view: SampleView

    def __init__(self, page: Page, facts: Sequence[Fact] = (), kind: str = "detail") -> None:
        super().__init__(SampleView(page), facts)
        self.kind = kind
        self._texts: dict[tuple[_Element, Cut], list[Value]] = {}

    @cached_property
    def heading(self) -> Value | None:
        return next((text for element in self.page.root.iter("h1") for text in self.texts(element, Cut())), None)

    def texts(self, element: _Element, cut: Cut) -> list[Value]:
        """Each as a pattern meets it, untrimmed, and with the element that a path has led to."""
        if (element, cut) not in self._texts:
            self._texts[element, cut] = [
                Value(join_pieces(own.pieces) if own.pieces else own.text, element, own.pieces)
                for own in cut_element(cut, self.view, element)
            ]
        return self._texts[element, cut]

    def caption(self, run: Sequence[Piece], of_list: bool) -> Caption:
        """That of a list stands before its first member."""
        if not run:
            return Caption()
        first, last, pieces = run[0], run[-1], self.view.pieces
        earlier = (p for p in pieces[max(first.index - _LONGEST_LIST, 0) : first.index][::-1] if not p.described)
        nearest = before = next((piece for piece in earlier if not (of_list and _are_alike(piece, first))), None)
        after = next(iter(pieces[last.index + 1 : last.index + 2]), None)
        if after and not of_list and not (before and _marks(before, first)):
            depth_before = first.part.holding(before.index).depth if before else -1
            nearest = after if last.part.holding(after.index).depth > depth_before else before
        if nearest is None or not may_be_label(nearest.text):
            return Caption()
        marked = nearest is before and _marks(nearest, first)
        return Caption(trim(nearest.text), marked, nearest) if marked or nearest.part.link is None else Caption()


def _marks(label: Piece, value: Piece) -> bool:
    block, is_bold = label.block, any(part.tag in _LABEL_TAGS for part in islice(label.part.lineage(), 2))
    heads_row = block.tag == "td" and block.parent is value.block.parent and block.element.getprevious() is None
    return label.has_colon or block.tag in _LABEL_BLOCKS or (is_bold and label.opens_line) or heads_row


def _are_alike(piece: Piece, member: Piece) -> bool:
    part, other = piece.part, member.part
    return not piece.has_colon and (part.tag, part.depth, piece.block.tag) == (other.tag, other.depth, member.block.tag)
