"""What the full method learns about a site, and the facts that it gives for a page. It needs no model."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from openceres.errors import InputError
from openceres.extract.declared.agreement import figures
from openceres.extract.declared.reader import Declared, declared_facts
from openceres.extract.declared.variant_tables import with_shown_variants
from openceres.extract.page_types.telling import PageType
from openceres.extract.template.labels import colon_labels
from openceres.extract.template.wording import is_placeholder
from openceres.extract.wrapper.language import Node, Wrapper
from openceres.extract.wrapper.reading import PageResult, read_page, view_of
from openceres.page.document import Page
from openceres.page.fact import Fact
from openceres.page.reader import read_text
from openceres.page.values import day_in, read_value

FORMAT = 3

# Where a label has such a value too, the two become one row. But they are worth a row where the label's is unreadable.
_ALWAYS_GIVEN = frozenset({"price", "listPrice", "availability", "ratingValue", "ratingCount", "reviewCount", "sku"})
_DATES = frozenset({"date", "datePublished", "dateModified"})


class LeftOut(Node, frozen=True):
    """A part of the template that varies from page to page and gives no fact. `label` is the text before it."""

    place: str
    label: str
    pages: int
    samples: tuple[str, ...]


class Learned(Node, frozen=True):
    """`known_labels` are all that the model had a verdict on. `left_out` and `sample_pages` only describe.

    The wrapper has no rule for what is less sure than the `floor`. `lesson` is a digest of what it was learned from.
    """

    format: int
    wrapper: Wrapper
    declared: Declared = Declared()
    known_labels: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    sample_pages: int = 0
    floor: float = 0
    lesson: str = ""
    page_types: tuple[PageType, ...] = ()

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.to_builtins(self)
        return data

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Learned":
        if data["format"] > FORMAT:
            raise InputError("The wrapper was stored by a newer OpenCeres. Upgrade this one.")
        return msgspec.convert(data, cls)


class WrapperExtractor:
    """It passes over what is less sure than the `threshold`."""

    def __init__(self, learned: Learned, threshold: float = 0) -> None:
        self.learned, self._threshold = learned, threshold
        self._known_labels = frozenset(learned.known_labels)

    def extract(self, page: Page) -> list[Fact]:
        return self.facts(page, self.read(page))

    def read(self, page: Page) -> PageResult:
        return read_page(self.learned.wrapper, view_of(self.learned.wrapper, page), self._threshold)

    def facts(self, page: Page, result: PageResult) -> list[Fact]:
        """With what the page declares about its topic. A listing has none."""
        facts = [fact for fact in result.facts if fact.basis != "label" or not _stands_in(fact)]
        facts = list(_as_witnesses(_with_sound_prices(facts), page.language))
        if not facts or any(fact.item is None for fact in facts):
            facts += declared_facts(self.learned.declared, page, result.subject, result.subject_xpath, facts)
        return with_shown_variants(facts)

    def unfamiliar_labels(self, page: Page) -> set[str]:
        facts = self.read(page).facts
        values = "\n".join(text for fact in facts for text in (fact.subject, fact.object))
        pieces = read_text(page.root, self.learned.wrapper.hidden_classes).pieces
        unread = {label for label in colon_labels(pieces) if label not in values} - {fact.predicate for fact in facts}
        guessed = {fact.predicate for fact in facts if fact.basis == "label" and fact.item is fact.record is None}
        return (unread | guessed) - self._known_labels


def _stands_in(fact: Fact) -> bool:
    """The sample may have had no page with a sentence such as "No tags have been added yet"."""
    return fact.item is None and fact.record is None and is_placeholder(fact.predicate, fact.object)


def _with_sound_prices(facts: Sequence[Fact]) -> Sequence[Fact]:
    """A template keeps its element for the former price when there is no sale, with the price itself in it."""
    if not any(fact.relation == "listPrice" for fact in facts):
        return facts
    prices: dict[tuple[int | None, int | None], set[float]] = defaultdict(set)
    for fact in facts:
        if fact.relation == "price":
            prices[fact.item, fact.record] |= figures(fact.object)

    def is_sound(fact: Fact) -> bool:
        now = prices.get((fact.item, fact.record))
        return not now or max(figures(fact.object), default=0) > min(now)

    return [fact for fact in facts if fact.relation != "listPrice" or fact.basis != "inferred" or is_sound(fact)]


def _as_witnesses(facts: Sequence[Fact], language: str | None) -> Iterator[Fact]:
    """A bare value that a labelled fact holds only tells what that fact means."""
    labelled = [fact for fact in facts if fact.basis == "label"]
    for fact in facts:
        if not (stated := fact.stated):
            yield fact
            continue
        if fact.basis == "inferred" and stated.relation not in _ALWAYS_GIVEN and _is_held(fact, labelled):
            stated = stated._replace(confirms=True)
        # `Posted on 3 May 2021` is kept whole, because its words say what the date is.
        if _DATES & {fact.predicate, stated.relation} and (day := read_value(day_in(fact.object) or "", language).date):
            stated = stated._replace(value=day.isoformat())
        yield fact if stated is fact.stated else replace(fact, stated=stated)


def _is_held(bare: Fact, labelled: Sequence[Fact]) -> bool:
    near = [own for own in labelled if bare.xpath.startswith(own.xpath) or own.xpath.startswith(bare.xpath)]
    within = (len(text) for own in near if own.object in bare.object for text in (own.predicate, own.object))
    return any(bare.object in own.object for own in near) or 2 * sum(within) > len(bare.object)
