"""The products of a list page, whether a model found them, selectors did, or a person marked them."""

from collections.abc import Sequence
from dataclasses import dataclass

from lxml.etree import _Element

from openceres.page.document import Page
from openceres.page.fact import Fact

PRODUCT_NAME = "product_name"
REVIEW_TEXT = "review_text"
PURCHASE_LINK = "purchase_link"


@dataclass(frozen=True, slots=True)
class Passage:
    """Text that stands in `fields` of the page, all of them inside `element`."""

    text: str
    element: _Element
    fields: range
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Offer:
    """A purchase link. `fields` is empty for a linked image."""

    href: str
    element: _Element
    fields: range
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Item:
    """`name.text` is the bare name, while `name.fields` also hold the rank, award or price around it."""

    name: Passage
    review: tuple[Passage, ...] = ()
    offers: tuple[Offer, ...] = ()


@dataclass(frozen=True)
class LabelledPage:
    """A page with its true items. One that has none is not a list page."""

    site: str
    page: Page
    items: Sequence[Item]


def to_facts(page: Page, items: Sequence[Item]) -> list[Fact]:
    """A paragraph or link that an item repeats gives one fact. No fact is surer than its item."""
    facts = []
    for position, item in enumerate(items, 1):
        name = item.name
        values: dict[tuple[str, str], Passage | Offer] = {(PRODUCT_NAME, name.text): name}
        for paragraph in item.review:
            values.setdefault((REVIEW_TEXT, paragraph.text), paragraph)
        for offer in item.offers:
            values.setdefault((PURCHASE_LINK, page.resolve(offer.href)), offer)
        facts += [
            Fact(
                subject=name.text,
                predicate=predicate,
                object=value,
                confidence=round(min(name.confidence, source.confidence), 4),
                xpath=page.xpath(source.element),
                object_url=value if predicate == PURCHASE_LINK else None,
                item=position,
                subject_xpath=page.xpath(name.element),
                basis="inferred",
            )
            for (predicate, value), source in values.items()
        ]
    return facts
