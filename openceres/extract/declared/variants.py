"""A product's sizes and colours, each as the statements of one record."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lxml.etree import _Element

from openceres.extract.declared.offers import offered
from openceres.extract.declared.statement import Statement, own_statements, stated
from openceres.extract.declared.variant_forms import variants_in_json, variants_in_menu
from openceres.page.document import Page
from openceres.page.markup import Entity
from openceres.page.relations import PRICE_OR_FORMER
from openceres.page.strings import has_letter

SECTION = ("variants",)
MOST_VARIANTS = 500

_OPTIONS = ("size", "color", "material", "pattern")
_CODES = ("sku", "gtin", "gtin8", "gtin12", "gtin13", "gtin14", "mpn")
_OF_A_VARIANT = frozenset({"sku", "gtin", "mpn", "price", "listPrice", "availability", "itemCondition"})
_CHANGING = ("price", "listPrice", "availability")
_NAME_JOINT = re.compile(r"^[\s,:/|–—-]+")


class Product(NamedTuple):
    """`entities` declare it. `prices` are the amounts that its page gives, in the `currency`."""

    name: str
    entities: Sequence[Entity]
    prices: frozenset[float]
    currency: str | None


def read_variants(page: Page, product: Product) -> list[list[Statement]]:
    """From the first source that has any. A record opens with the variant's name, which keeps its ids stable.

    A product that comes in one form only has one record, with nothing but its codes.
    """
    codes: list[Statement] = []
    sources: Iterable[Iterable[list[Statement]]] = chain(
        map(_of_group, product.entities),
        map(_of_offers, product.entities),
        variants_in_json(page, product.name, product.prices),
        variants_in_menu(page, product.name),
    )
    for source in map(list, sources):
        if len(source) == 1 and not codes:
            codes = [own for own in source[0] if own.relation in ("sku", "gtin")]
        records = [record for variant in source if (record := _named(variant, product))]
        distinct = {tuple(own.value for own in record if own.relation not in _CHANGING): record for record in records}
        # Offers that nothing but their price tells apart are sellers' or customers', and no variants.
        if 1 < len(distinct) == len({tuple(own.value for own in record) for record in records}) <= MOST_VARIANTS:
            return list(distinct.values())
    return [codes] if codes else []


def _named(variant: Sequence[Statement], product: Product) -> list[Statement]:
    options = [own for own in variant if own.name != "name" and own.relation not in _OF_A_VARIANT]
    facts = {own.relation: own for own in reversed(variant) if own.relation in _OF_A_VARIANT}
    given = (_NAME_JOINT.sub("", own.value.removeprefix(product.name)) for own in variant if own.name == "name")
    codes = (facts[code].value for code in _CODES if code in facts)
    if not (name := " / ".join(own.value for own in options) or next(filter(None, chain(given, codes)), "")):
        return []
    priced = (
        own._replace(unit=own.unit or product.currency) if own.relation in PRICE_OR_FORMER else own
        for own in reversed(facts.values())
    )
    return [Statement("variant", variant_name(name, product.name), variant[0].source, None), *options, *priced]


def variant_name(options: str, product: str) -> str:
    """A record is known by its first cell with a letter, which a size such as 42 lacks."""
    return options if has_letter(options) else f"{product} – {options}"


def _of_group(group: Entity) -> Iterator[list[Statement]]:
    for variant in _entities(group, "hasVariant"):
        yield [*_described(variant), *_priced(_entities(variant, "offers"))]


def _of_offers(product: Entity) -> Iterator[list[Statement]]:
    offers = [own for outer in _entities(product, "offers") for own in _entities(outer, "offers") or [outer]]
    if len(offers) > 1 and len({offer.text("seller") for offer in offers}) == 1:
        for offer in offers:
            terms = _priced([offer])
            if any(own.relation in ("price", "availability") for own in terms):
                things = (*_entities(offer, "itemOffered"), offer)
                yield [*(own for thing in things for own in _described(thing)), *terms]


def _described(thing: Entity) -> Iterator[Statement]:
    yield from own_statements(thing, "name", *_CODES)
    for name in _OPTIONS:
        yield from _option(name, thing.text(name), thing.sources[0])
    for own in _entities(thing, "additionalProperty"):
        yield from _option(own.name, own.text("value"), thing.sources[0])


def _option(name: str | None, value: str | None, source: _Element) -> Iterator[Statement]:
    if name and value:
        yield from (own._replace(relation=name if name in _OPTIONS else None) for own in stated(name, value, source))


def _priced(offers: Sequence[Entity]) -> list[Statement]:
    return [own for own in offered(offers) if own.relation in _OF_A_VARIANT]


def _entities(entity: Entity, name: str) -> list[Entity]:
    return [own for own in entity.values(name) if isinstance(own, Entity) and own.sources]
