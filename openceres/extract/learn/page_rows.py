"""Reads a page's repeated rows: the items of a listing, or else the records about its topic."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openceres.extract.learn.claims import Claim
from openceres.extract.learn.cuts import Value
from openceres.extract.learn.naming_places import Subject
from openceres.extract.listings.rules import ListingRules, item_facts, learn_listings
from openceres.extract.listings.topic import has_own_topic
from openceres.extract.records.rules import RecordList, RecordRules, learn_records, record_facts
from openceres.extract.repeats.cells import Cell, Row
from openceres.extract.repeats.columns import Columns
from openceres.extract.repeats.kinds import CHANGE
from openceres.extract.repeats.layout import Block, PageParts
from openceres.extract.repeats.networks import RepeatNetworks
from openceres.extract.repeats.survey import Survey
from openceres.extract.template.labels import Label
from openceres.extract.template.slots import Slot
from openceres.extract.wrapper.language import ACCEPTED
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import PageText, Piece, join_pieces
from openceres.page.strings import has_letter, trim


class PageRows(NamedTuple):
    """The `facts` of a page's rows, the `pieces` that those take, and the labelled `claims` that still stand."""

    facts: list[Fact]
    pieces: set[int]
    claims: list[Claim]
    is_listing: bool = False


@dataclass(frozen=True)
class RowRules:
    listings: ListingRules = field(default_factory=ListingRules)
    records: RecordRules = field(default_factory=RecordRules)

    def read(self, page: Page, text: PageText, topic: Subject, claims: Sequence[Claim]) -> PageRows:
        """A listing has no topic of its own, so nothing else on its page is a fact."""
        parts, subject = PageParts(text), topic.text
        items = self.listings.items(page, parts)
        if items and not has_own_topic(page, text.pieces, topic, [item.row for item in items], claims):
            return PageRows(item_facts(page, items), set(range(len(text.pieces))), [], is_listing=True)
        for block, confidence in self.listings.own_rows(parts):
            within = range(block.start, block.container.end)
            others = (claim for claim in claims if claim.label.start not in within)
            claims = sorted([*others, *_claims_of(block, confidence)], key=lambda claim: claim.label.start)
        believed = [claim for claim in claims if claim.confidence >= ACCEPTED]
        lists = [found for found in self.records.lists(parts, subject) if not _are_labelled_facts(found, believed)]
        lists += _logged_changes(text.pieces, claims)
        pieces = {index for found in lists for row in found.rows for index in range(row.start, row.end)}
        # What a card says is about the page that its name links to.
        cards = {index for _, row, named in items if named.link for index in range(row.start, row.end)}
        standing = [claim for claim in claims if claim.label.start not in cards and not _lies_in(claim, pieces)]
        return PageRows(record_facts(page, lists, subject), pieces | cards, standing)


def learn_rows(survey: Survey, networks: RepeatNetworks, expects_listings: bool = True) -> RowRules:
    listings = learn_listings(survey, networks) if expects_listings else ListingRules()
    return RowRules(listings, learn_records(survey, networks.records))


def _claims_of(block: Block, confidence: float) -> Iterator[Claim]:
    for cell in block.rows[0].cells:
        if header := cell.label and cell.label_part:
            label = Label(cell.label, header.start, header.end, False, header)
            yield Claim(confidence, Slot(cell.label, header.place, "below"), label, [Value(cell.text, cell.pieces)])


def _are_labelled_facts(found: RecordList, claims: Sequence[Claim]) -> bool:
    """Whether most rows are a label with its value, or one label's value.

    Rows under three headers or more never are, and labels that the rows repeat are their columns.
    """
    first = found.rows[0]
    if len(found.rows) > 1 and sum(bool(c.label_part and c.label_part.start < first.start) for c in first.cells) > 2:
        return False
    start, end = found.start, found.rows[-1].end
    inside = [claim for claim in claims if start <= claim.values[-1].pieces[0].index < end]
    if len({claim.slot.label for claim in inside}) < 0.7 * len(inside) or found.is_log:
        return False
    paired = _stated(claim for claim in inside if claim.label.start >= start)
    listed = _stated(claim for claim in claims if claim.label.start < start)

    def is_stated(row: Row) -> bool:
        if not paired.isdisjoint(range(row.start, row.end)):
            return True
        worded = [cell.pieces[0].index in listed for cell in row.cells if has_letter(cell.text) and not cell.is_picture]
        return worded == [True] and len(row.cells) < 4 and not row.cells[0].label

    return 2 * sum(map(is_stated, found.rows)) > len(found.rows)


def _stated(claims: Iterable[Claim]) -> set[int]:
    return {piece.index for claim in claims for value in claim.values for piece in value.pieces}


def _logged_changes(pieces: Sequence[Piece], claims: Sequence[Claim]) -> Iterator[RecordList]:
    """A log of one entry repeats nothing. Its `old → new` differs from a route in that the page has the label twice."""
    shown = Counter(claim.slot.label for claim in claims)
    logs = {claim.slot.place for claim in claims if shown[claim.slot.label] > 1 and _change_in(pieces, claim)}
    for claim in claims:
        if claim.slot.place in logs and (row := _change_in(pieces, claim)):
            # A change is as sure as the field that it changes.
            confidence = max(other.confidence for other in claims if other.slot.label == claim.slot.label)
            yield RecordList(row.start, [row], "", Columns(), confidence)


def _change_in(pieces: Sequence[Piece], claim: Claim) -> Row | None:
    """The label, and the whole line on which its value begins, if that has one arrow."""
    label, start = pieces[claim.label.start], claim.label.end
    first, last = claim.values[0].pieces[0], claim.values[0].pieces[0].index
    while last + 1 < len(pieces) and pieces[last + 1].line == first.line and not pieces[last + 1].has_colon:
        last += 1
    line = [piece for piece in pieces[start : last + 1] if piece.line == first.line] or [first]
    part = first.part.holding(last)
    cell = Cell(claim.slot.label, trim(join_pieces(line)), part, line, claim.slot.label, label.part)
    return Row([part], label.index, last + 1, [cell]) if len(CHANGE.findall(cell.text)) == 1 else None


def _lies_in(claim: Claim, pieces: set[int]) -> bool:
    """The linked names under a heading such as "Cast" remain facts, beside the records that add their roles."""
    if claim.label.start not in pieces and all(value.pieces[0].part.link for value in claim.values):
        return len(claim.values) == 1 and claim.values[0].pieces[0].index in pieces
    return 2 * sum(value.pieces[0].index in pieces for value in claim.values) > len(claim.values)
