"""Whether a page with the rows of a listing is about a topic of its own all the same."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from openceres.extract.learn.claims import Claim
from openceres.extract.learn.naming_places import Subject, echo, titles_key
from openceres.extract.repeats.cells import Row
from openceres.extract.repeats.cues import roles_of
from openceres.extract.repeats.kinds import is_amount, is_money
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS
from openceres.page.reader import Part, Piece, join_pieces
from openceres.page.relations import PRICE_OR_FORMER, standard_relation

_SURE, _FACTS_OF_A_TOPIC = 0.75, 4
# Beside rows that are this much of a page, only what plainly belongs to the page's name counts.
_WHOLE_PAGE = 0.8
_FARTHEST_PRICE = 20
_ASIDE = frozenset({"filter", "chrome", "overlay", "aside"})
_RANGE = re.compile("[-–—~]")
_HITS = re.compile(r"\(\d[\d.,]*\)$")


def has_own_topic(
    page: Page, pieces: Sequence[Piece], subject: Subject, rows: Sequence[Row], claims: Sequence[Claim]
) -> bool:
    """Several sure facts stand beside the rows, or a price and a fact. A listing's filters do not count."""
    listed = range(rows[0].start, rows[-1].end)
    sure = [
        claim
        for claim in claims
        if claim.confidence >= _SURE and claim.label.start not in listed
        if not any("filter" in roles_of(part) for part in islice(pieces[claim.label.start].part.lineage(), 6))
    ]
    if len(listed) <= _WHOLE_PAGE * len(pieces) and len({claim.slot.label for claim in sure}) >= _FACTS_OF_A_TOPIC:
        return True
    # A listing's subject is often only the name of one of its items.
    if not sure or not (name := subject.part) or name.end > listed.start or echo(subject.text, titles_key(page)) < 0.5:
        return False
    within = range(name.end, name.holding(listed[-1]).end)
    labels = {claim.slot.label for claim in sure if claim.label.start in within and _is_stated(pieces, claim, name)}
    is_priced = _is_priced(pieces[name.end : listed.start][:_FARTHEST_PRICE], name)
    return len(labels) >= (1 if is_priced else _FACTS_OF_A_TOPIC)


def _is_stated(pieces: Sequence[Piece], claim: Claim, name: Part) -> bool:
    """A filter has a control, a count of hits, a link for a label, or links to choose from. Amounts are its bounds."""
    label, shown = pieces[claim.label.start], [piece for value in claim.values for piece in value.pieces]
    links = {piece.part.link for piece in shown if piece.part.link}
    is_choice = label.part.link or len(links) > 1 or any("?" in link for link in links)
    has_control = label.controls != shown[-1].controls
    is_figure = any(_HITS.search(value.text) or is_money(value.text) for value in claim.values)
    return not (is_choice or has_control or is_figure or _is_aside(label, name))


def _is_priced(pieces: Sequence[Piece], name: Part) -> bool:
    """An amount stands by itself under the name. Under another heading it is a filter's or a featured item's."""
    for n, piece in enumerate(pieces):
        texts = (piece.text, join_pieces(pieces[n : n + 2]))
        if any(is_money(text) and is_amount(text) and re.search("[1-9]", text) for text in texts):
            is_bound = _RANGE.search(piece.lead + piece.trail) or (n and _names_no_price(pieces[n - 1]))
            if not (piece.part.link or is_bound or _is_aside(piece, name)):
                return True
        elif piece.block.tag in HEADING_TAGS:
            break
    return False


def _names_no_price(piece: Piece) -> bool:
    return piece.has_colon and standard_relation(piece.text) not in PRICE_OR_FORMER


def _is_aside(piece: Piece, name: Part) -> bool:
    around = takewhile(lambda part: part.start > name.start, piece.part.lineage())
    return any(part.tag == "label" or not _ASIDE.isdisjoint(roles_of(part)) for part in around)
