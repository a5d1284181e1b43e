"""A sold-out page may suggest another product, with its price, where its own price used to be."""

from collections.abc import Sequence

from openceres.extract.learn.naming_places import Subject
from openceres.extract.repeats.cells import leads_away
from openceres.extract.template.sample import AlignedSample
from openceres.page.fact import Fact
from openceres.page.relations import PRICE_OR_FORMER
from openceres.page.strings import has_letter

_LARGEST_CARD = 5


def without_suggestions(
    sample: AlignedSample, subjects: Sequence[Subject], found: Sequence[Sequence[Fact]]
) -> list[list[Fact]]:
    """Where most of a site's prices stand alone, one beside the link to another thing is that thing's."""
    prices = [(n, fact) for n, facts in enumerate(found) for fact in facts if fact.relation in PRICE_OR_FORMER]
    linked = {(n, fact) for n, fact in prices if _is_beside_a_link(sample, n, subjects[n], fact)}
    suggested = linked if 2 * len({n for n, _ in linked}) < len({n for n, _ in prices}) else set()
    return [[fact for fact in facts if (n, fact) not in suggested] for n, facts in enumerate(found)]


def _is_beside_a_link(sample: AlignedSample, page: int, subject: Subject, price: Fact) -> bool:
    (pieces, parts), element = sample.texts[page], sample.pages[page].element_at(price.xpath)
    holder = next((part for part in parts if part.element is element), None)
    piece = holder and next((own for own in pieces[holder.start : holder.end] if price.object in own.text), None)
    box = piece and next((part for part in piece.part.lineage() if part.end - part.start > 1), None)
    if not box or box.end - box.start > _LARGEST_CARD or (subject.part and box.start <= subject.part.start < box.end):
        return False
    links = (own for own in pieces[box.start : box.end] if own is not piece and leads_away(own.part.link))
    return any(has_letter(own.text) and sample.share(own.text) < 0.5 for own in links)
