"""Reads the values of the bare slots that were judged to hold facts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lxml import etree
from lxml.etree import _Element

from openceres.extract.bare.fields import split, value_in
from openceres.extract.bare.slots import LAST_RANK, MOST_PARTS, covers
from openceres.extract.bare.spans import Cut, Span, spans_of
from openceres.extract.declared.agreement import figures
from openceres.extract.learn.naming_places import Subject
from openceres.extract.wrapper.language import ACCEPTED
from openceres.page.document import Page
from openceres.page.fact import Fact, Stated
from openceres.page.pictures import address_of
from openceres.page.reader import PageText, Part
from openceres.page.text import match_key

# Where a label has such a value too, the two become one row. But they are worth a row where the label's is spoilt.
_ALWAYS_GIVEN = frozenset({"price", "listPrice", "availability", "ratingValue", "ratingCount", "sku"})


@dataclass(frozen=True)
class BareRule:
    """The first five fields are those of a `BareSlot`. A `seeded` rule has its `name` from the seeds.

    `stock_texts` are what the template shows here when it has no value. It was seen on so many `pages`.
    A text with these `marks` holds `fields`, each with its own kind, name, relation and `seeded`, or None for no value.
    """

    kind: str
    place: str
    cut: Cut
    state: str
    rank: int
    confidence: float
    name: str
    relation: str | None
    seeded: bool = False
    stock_texts: Sequence[str] = ()
    pages: int = 0
    marks: str = ""
    fields: Sequence[tuple[str, str, str | None, bool] | None] = ()


class Found(NamedTuple):
    """A value that is `taken` by another fact only tells what that fact means."""

    rule: BareRule
    span: Span
    taken: bool


class BareReader:
    def __init__(self, rules: Sequence[BareRule]) -> None:
        # A text that has a kind is not also a value of none.
        self.rules = sorted(
            rules,
            key=lambda rule: (not rule.seeded, rule.confidence < ACCEPTED, rule.kind == "other", -rule.confidence),
        )
        self.places: Collection[str] = frozenset(rule.place for rule in rules if rule.cut != "picture")
        self._pictures = {rule.place: etree.XPath(rule.place) for rule in rules if rule.cut == "picture"}

    def facts(self, page: Page, text: PageText, subject: Subject, taken: set[int]) -> list[Fact]:
        found = sorted(self.find(page, text, subject, taken), key=lambda own: own.span.part.start)
        subject_xpath = page.xpath(subject.part.element) if subject.part and found else None
        values = (own for whole in found for own in _parted(whole) if _is_value(own.rule, own.span, subject))
        return [fact for own in values for fact in _facts(page, own, subject.text, subject_xpath)]

    def find(self, page: Page, text: PageText, subject: Subject, taken: set[int]) -> list[Found]:
        if subject.part is None and not page.title:
            return []  # A page that names no topic has no value about it.
        parts: dict[str, list[Part]] = defaultdict(list)
        for part in [part for part in text.parts if part.place in self.places]:
            parts[part.place].append(part)
        found: list[Found] = []
        filled: dict[tuple[str, bool], str] = {}
        used: set[int] = set()
        for rule in self.rules:
            # Only the surest place gives a page's price, its authors or its breadcrumb.
            role = rule.name, rule.state == "trail"
            if role in filled and rule.kind != "other" and not (rule.kind == "author" and filled[role] == rule.place):
                continue
            for span in self._spans(rule, page, text, parts.get(rule.place, ()), subject):
                is_taken = rule.kind not in _ALWAYS_GIVEN and _is_mostly_in(span, taken)
                is_new = not _is_mostly_in(span, used) and not any(_repeats(span, own.span) for own in found)
                if is_new and (rule.relation or not is_taken) and _is_value(rule, span, subject):
                    found.append(Found(rule, span, is_taken))
                    used.update(piece.index for piece in span.pieces)
                    filled[role] = rule.place
        taken.update(piece.index for rule, span, _ in found if rule.confidence >= ACCEPTED for piece in span.pieces)
        return found

    def _spans(self, rule: BareRule, page: Page, text: PageText, parts: Sequence[Part], subject: Subject) -> list[Span]:
        if rule.cut == "picture":
            pictures: Any = self._pictures[rule.place](page.root)
            return [_picture(page, e, address) for e in pictures if (address := address_of(e))][:1]
        spans = []
        for part in parts[:MOST_PARTS]:
            spans += [
                s
                for s in spans_of(text.pieces, part, rule.cut, subject.text, rule.kind)
                if s.state == rule.state and not covers(s, subject)
            ]
            if len(spans) > rule.rank != LAST_RANK:
                return [spans[rule.rank]]
        return spans[rule.rank :]


def _picture(page: Page, element: _Element, address: str) -> Span:
    return Span("image", "", Part.outermost(element, "img"), (), [page.resolve(address)])


def _is_mostly_in(span: Span, indexes: set[int]) -> bool:
    return sum(len(piece.text) * (1 if piece.index in indexes else -1) for piece in span.pieces) > 0


def _repeats(span: Span, earlier: Span) -> bool:
    if span.kind == earlier.kind == "ratingCount":
        return figures(span.values[0]) == figures(earlier.values[0])
    return span.kind in ("other", earlier.kind) and set(span.values) <= set(earlier.values)


def _is_value(rule: BareRule, span: Span, subject: Subject) -> bool:
    value = span.values[0]
    return value not in rule.stock_texts and (len(value) > 300 or match_key(value) != match_key(subject.text))


def _parted(found: Found) -> Iterator[Found]:
    """A text with other marks than usual stays whole, because its positions mean something else."""
    rule, span, is_taken = found
    marks, texts = split(span) if rule.marks and not is_taken else ("", [])
    if not marks or marks != rule.marks:
        yield found
        return
    for field, text in zip(rule.fields, texts, strict=True):
        if field and (value := value_in(text, field[0], span)):
            kind, name, relation, seeded = field
            own = replace(rule, kind=kind, name=name, relation=relation, seeded=seeded)
            yield Found(own, span._replace(values=[value]), False)


def _facts(page: Page, found: Found, subject: str, subject_xpath: str | None) -> Iterator[Fact]:
    rule, span, is_taken = found
    for position, value in enumerate(span.values):
        part = span.pieces[position].part if rule.cut == "links" else span.part
        link = page.link_target(part.link) if part.link else None
        yield Fact(
            subject=subject,
            predicate=rule.name,
            object=value,
            confidence=rule.confidence,
            xpath=page.xpath(part.element),
            object_url=value if rule.cut == "picture" else link,
            relation=rule.name if rule.seeded else rule.relation,
            subject_xpath=subject_xpath,
            basis="inferred",
            stated=Stated(rule.relation, value, confirms=is_taken),
        )
