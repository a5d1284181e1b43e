"""The paper's construction method: a site's own CSS selectors, each in place of the model for one attribute."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from lxml.cssselect import CSSSelector
from lxml.etree import _Element

from openceres.extract.roundups.items import Item, Offer, Passage
from openceres.extract.roundups.lines import Outline, passage_of
from openceres.extract.roundups.segments import wrappers_of
from openceres.extract.roundups.starts import Start
from openceres.hints.lists import Selectors
from openceres.page.document import Page


class SelectorMatcher:
    def __init__(self, selectors: Selectors) -> None:
        self.name, self.review, self.link = (
            CSSSelector(selector, translator="html") if selector else None
            for selector in (selectors.product_name, selectors.review_text, selectors.purchase_link)
        )

    def names(self, page: Page) -> list[_Element]:
        return list(_outermost(self.name(page.root))) if self.name else []

    def override(self, outline: Outline, items: Sequence[Item]) -> list[Item]:
        """The items with the reviews and links that the selectors match, where there are selectors for them."""
        if not items or not (self.review or self.link):
            return list(items)
        owners = _Owners(outline, items)
        reviews: dict[int | None, list[Passage]] = {}
        offers: dict[int | None, list[Offer]] = {}
        for element in _outermost(self.review(outline.page.root) if self.review else []):
            for _, row in groupby(outline.fields_in(element), attrgetter("line")):
                fields = list(row)
                owner = owners.of(outline.position_of(fields[0]))
                if owner is not None and (own := [f for f in fields if f.index not in items[owner].name.fields]):
                    reviews.setdefault(owner, []).append(passage_of(own))
        matched = self.link(outline.page.root) if self.link else []
        anchors = {anchor for element in matched for anchor in (*element.iter("a"), *element.iterancestors("a"))}
        for link in outline.links:
            if link.element in anchors:
                offers.setdefault(owners.of(outline.last_in(link.element)), []).append(link.offer())
        return [
            replace(
                item,
                review=tuple(reviews.get(position, ())) if self.review else item.review,
                offers=tuple(offers.get(position, ())) if self.link else item.offers,
            )
            for position, item in enumerate(items)
        ]


def starts_at(outline: Outline, names: Sequence[_Element]) -> list[Start]:
    return [Start.at(outline, fields) for element in names if (fields := outline.fields_in(element))]


def _outermost(matches: Sequence[_Element]) -> Iterator[_Element]:
    matched = set(matches)
    return (element for element in matches if matched.isdisjoint(element.iterancestors()))


class _Owners:
    """A match belongs to the item whose wrapper it is in, else to the item named last before it."""

    def __init__(self, outline: Outline, items: Sequence[Item]) -> None:
        wrappers = wrappers_of([outline.page.fields[item.name.fields.start].node for item in items])
        self._firsts = [outline.order[wrapper.element] for wrapper in wrappers]
        self._last = outline.last_in((wrappers[-1].parent or wrappers[-1]).element)

    def of(self, order: int) -> int | None:
        return bisect_right(self._firsts, order) - 1 if self._firsts[0] <= order <= self._last else None
