"""Sample pages, with the values that a wrapper is to give on them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lxml.etree import _Element

from openceres.extract.wrapper.cutting import Value
from openceres.extract.wrapper.language import SUBJECT, Predicate, RowKind
from openceres.extract.wrapper.paths import Scope
from openceres.extract.wrapper.view import PageView
from openceres.page import appearance
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import PageText, Part, Piece, Reading, read_text
from openceres.page.strings import stock_text, trim
from openceres.page.text import label_key, shown_key

# A value that is this much of a mark, and little else, is nearly right.
_NEARLY = 0.7
# Text in a marked row is more often a cell that the model missed than boilerplate.
_MISSED_CELL = -0.3


class SampleView(PageView):
    """It has read the whole page, so that the pieces of all its elements are those of the marks."""

    def __init__(
        self,
        page: Page,
        hidden_classes: Collection[str] = (),
        blanks: Collection[str] = (),
        text: PageText | None = None,
    ) -> None:
        super().__init__(page, hidden_classes, blanks)
        self.pieces, parts = text or read_text(page.root, hidden_classes)
        self.parts = {part.element: part for part in parts}
        # The cut learner's notes on each region, which many of its trials share.
        self.traits: dict[object, dict[str, int]] = {}
        self._whole = Reading(self.pieces, self.parts)

    def read(self, element: _Element) -> Reading:
        return self._whole

    def as_read(self, run: Sequence[Piece], root: Part) -> Sequence[Piece]:
        opens, closes = run[0].index == root.start, run[-1].index == root.end - 1
        if (opens and run[0].lead.strip()) or (closes and run[-1].trail.strip()):
            alone = super().read(root.element).pieces
            if len(alone) == root.end - root.start:
                return [alone[piece.index - root.start] for piece in run]
        return run

    @cached_property
    def stock_texts(self) -> set[str]:
        """All that `text_before` and `heading_before` may give."""
        headings = map(appearance.whole_text, self.page.root.iter(*HEADING_TAGS))
        return {stock_text(trim(text)) for text in (*headings, *(piece.text for piece in self.pieces))}


@dataclass(eq=False, slots=True)
class Mark:
    """A value in `pieces` or in an `attribute` of `element`. It outvotes as many stray values as its `weight`."""

    predicate: Predicate
    text: str
    element: _Element
    pieces: Sequence[Piece] = ()
    attribute: str = ""
    label: Sequence[Piece] = ()
    section: tuple[str, ...] = ()
    weight: float = 1.0


@dataclass(eq=False, kw_only=True)
class Owner:
    marks: list[Mark] = field(default_factory=list)
    rows: list["MarkedRow"] = field(default_factory=list)

    def all_marks(self) -> Iterator[Mark]:
        yield from self.marks
        for row in self.rows:
            yield from row.all_marks()


@dataclass(eq=False)
class MarkedRow(Owner):
    kind: RowKind


@dataclass(eq=False)
class Marked(Owner):
    """A page or a row, and all that it is to give."""

    view: SampleView
    scope: Scope

    @cached_property
    def _named(self) -> dict[str, dict[str, list[Mark]]]:
        named: dict[str, dict[str, list[Mark]]] = {}
        for mark in self.marks:
            named.setdefault(label_key(mark.predicate.name), {}).setdefault(shown_key(mark.text), []).append(mark)
        return named

    def judge(self, name: str, value: Value) -> tuple[Sequence[Mark], float]:
        """The marks that a value gives, and how right it is from -1 to 1."""
        marks = self._named.get(label_key(name), {})
        if same := marks.get(shown_key(value.text)):
            return same, 1 if any(mark.text == value.text for mark in same) else 0.8
        if shown_key(value.text) in self._named.get(SUBJECT, ()) and name != SUBJECT:
            return (), -0.05
        if not value.pieces:
            return (), -1
        start, end = value.pieces[0].index, value.pieces[-1].index
        for mark, *_ in marks.values():
            if mark.pieces and mark.pieces[0].index <= end and start <= mark.pieces[-1].index:
                shared = sum(len(piece.text) for piece in set(mark.pieces).intersection(value.pieces))
                lengths = len(mark.text), len(value.text)
                is_near = min(shared, *lengths) >= _NEARLY * max(lengths) and max(lengths) > 40
                return ([mark], 0.4) if is_near else ((), -0.3)
        return (), _MISSED_CELL if self._may_lack_cells and self._marked.isdisjoint(value.pieces) else -1

    @cached_property
    def _may_lack_cells(self) -> bool:
        """Only the model misses some. What was published or taught is whole."""
        is_guessed = all(mark.weight <= 1 and mark.predicate.confidence < 1 for mark in self.marks)
        return self.scope.head is not None and bool(self.marks) and is_guessed

    @cached_property
    def _marked(self) -> set[Piece]:
        return {piece for mark in self.marks for piece in mark.pieces}


@dataclass
class Tally:
    """What a rule gains on the sample, and the marks that it `gives` of those that are still `wanted`."""

    wanted: Collection[Mark]
    gain: float = 0.0
    wrong: int = 0
    gives: dict[Mark, float] = field(default_factory=dict)

    def add(self, marked: Marked, name: str, value: Value) -> None:
        marks, rightness = marked.judge(name, value)
        if not marks:
            self.gain, self.wrong = self.gain + rightness, self.wrong + 1
        for mark in marks:
            if mark in self.wanted and mark not in self.gives:
                self.gives[mark] = rightness
                self.gain += rightness * mark.weight

    @property
    def is_flawless(self) -> bool:
        return not self.wrong and all(rightness == 1 for rightness in self.gives.values())
