"""Runs a site's program on one page at a time, from the DOM alone."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from openceres.extract.bare.reader import BareReader
from openceres.extract.declared.reader import DeclaredReader
from openceres.extract.program.claims import Claim
from openceres.extract.program.cuts import Value
from openceres.extract.program.labelled import SlotFinder
from openceres.extract.program.program import ACCEPTED, Program, Reader
from openceres.extract.program.rows import RowRules
from openceres.extract.program.sections import find_headings, sections_at
from openceres.extract.program.subject import Subject
from openceres.extract.template.alignment import Places
from openceres.extract.template.labels import labels_at
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import PageText, Part, Piece, read_text

# How each of a program's `readers` is made from its data, in the order in which they run.
READERS: Mapping[str, Callable[[Any], Reader]] = {"bare": BareReader.from_data, "declared": DeclaredReader.from_data}


class Labelled(NamedTuple):
    """A page's labelled facts, items and records, and the pieces that the believed ones have `taken`."""

    subject: Subject
    facts: list[Fact]
    taken: set[int]
    is_listing: bool = False


class ProgramRunner:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._places = Places(program.names)
        self._constants = frozenset(program.constants)
        self._hidden_classes = frozenset(program.hidden_classes)
        self._skipped = frozenset(program.skipped)
        self._slots = SlotFinder(program.slots, self._constants)
        self._rows = RowRules.from_data(program.rows)
        self._readers = [load(program.readers[name]) for name, load in READERS.items() if name in program.readers]

    def places_of_readers(self) -> set[str]:
        return self._rows.places.union(*(reader.places for reader in self._readers))

    def extract(self, page: Page) -> list[Fact]:
        return self.facts(page, self.read(page, whole=False))

    def read(self, page: Page, whole: bool = True) -> PageText:
        locate, skipped = self._places.locate, frozenset() if whole else self._skipped

        def guide(part: Part) -> bool:
            part.place = place = locate(part)
            return place not in skipped

        return read_text(page.root, self._hidden_classes, guide)

    def facts(self, page: Page, text: PageText) -> list[Fact]:
        subject, facts, taken, is_listing = self.labelled(page, text)
        for reader in () if is_listing else self._readers:
            facts += reader.facts(page, text, subject, taken)
        return facts

    def labelled(self, page: Page, text: PageText) -> Labelled:
        pieces, subject = text.pieces, self.program.subject.find(page, text)
        rows = self._rows.read(page, text, subject, self._slots.claims(pieces, subject.text))
        claims = rows.claims
        believed = [claim for claim in claims if claim.confidence >= ACCEPTED]
        values = {piece.index for claim in believed for value in claim.values for piece in value.pieces}
        taken = values.union(*(range(claim.label.start, claim.label.end) for claim in believed))
        headings = list(find_headings(pieces, subject.text, self._constants, taken, values)) if claims else []
        sections = sections_at(pieces, headings, [claim.label.start for claim in claims])
        facts = _facts(page, pieces, subject, list(zip(claims, sections, strict=True)))
        return Labelled(subject, [*facts, *rows.facts], taken | rows.pieces, rows.is_listing)

    def unfamiliar_labels(self, page: Page) -> set[str]:
        text = self.read(page)
        topic = self.program.subject.find(page, text)
        _, read, claims, _ = self._rows.read(page, text, topic, self._slots.claims(text.pieces, topic.text))
        read |= {piece.index for claim in claims for value in claim.values for piece in value.pieces}
        starts = (piece for piece in text.pieces if piece.opens_line and piece.index not in read)
        with_colon = {label.text for piece in starts for label in labels_at(text.pieces, piece) if label.colon}
        guessed = {claim.slot.label for claim in claims if claim.confidence >= ACCEPTED and self._slots.is_new(claim)}
        return with_colon.difference(self.program.known_labels) | guessed


def _facts(
    page: Page, pieces: Sequence[Piece], subject: Subject, claims: Sequence[tuple[Claim, tuple[str, ...]]]
) -> Iterator[Fact]:
    """A page may say a thing twice. Only like rows under different headings say different things."""
    subject_xpath = page.xpath(subject.part.element) if subject.part and claims else None
    surest: dict[tuple[str, str], Claim] = {}
    for claim, _ in claims:
        for value in claim.values:
            if claim.confidence > surest.setdefault((claim.slot.label, value.text), claim).confidence:
                surest[claim.slot.label, value.text] = claim
    given: set[tuple[str, str, tuple[str, ...]]] = set()
    for claim, section in claims:
        label_xpath = page.xpath(pieces[claim.label.start].part.element)
        for value in claim.values:
            first = surest[claim.slot.label, value.text]
            is_own = claim is first or (section and _dress(pieces, claim) == _dress(pieces, first))
            if is_own and (fact := (claim.slot.label, value.text, section)) not in given:
                given.add(fact)
                yield Fact(
                    subject=subject.text,
                    predicate=claim.slot.label,
                    object=value.text,
                    confidence=claim.confidence,
                    xpath=page.xpath(value.pieces[0].part.holding(value.pieces[-1].index).element),
                    section=section,
                    object_url=_link_of(page, value),
                    relation=claim.relation,
                    label_xpath=label_xpath,
                    subject_xpath=subject_xpath,
                )


def _dress(pieces: Sequence[Piece], claim: Claim) -> tuple[str, str, str]:
    part = pieces[claim.label.start].part
    return claim.slot.side, part.tag, part.classes


def _link_of(page: Page, value: Value) -> str | None:
    """The value's one link, where that makes up much of it. A link inside a sentence is not the sentence's."""
    linked = [piece for piece in value.pieces if piece.part.link]
    if len({piece.part.link for piece in linked}) == 1 and 3 * sum(len(p.text) for p in linked) >= len(value.text):
        return page.link_target(linked[0].part.link or "")
    return None
