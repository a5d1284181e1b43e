"""The products that a page declares in schema.org markup. They count only where the page shows them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from openceres.page.document import Page
from openceres.page.markup import Entity, read_entities
from openceres.page.text import match_key

_PRODUCT_TYPES = frozenset({"Product", "ProductGroup", "SoftwareApplication", "Book", "VideoGame"})
_MAX_PRODUCTS = 300


@dataclass(frozen=True, slots=True)
class Declared:
    name: str
    key: str
    urls: frozenset[str]


def declared_products(page: Page) -> list[Declared]:
    """Every Product, and every member of an ItemList that is not a product's own list of pros or cons."""
    found: dict[str, Declared] = {}
    for top in read_entities(page):
        for entity in _products(top):
            name = entity.name or ""
            if len(key := match_key(name)) > 2 and len(found) < _MAX_PRODUCTS:
                offers = [offer for offer in entity.values("offers") if isinstance(offer, Entity)]
                urls = {page.resolve(url) for offer in offers for part in offer.walk() if (url := part.text("url"))}
                found[key] = Declared(name, key, frozenset(urls) | (found[key].urls if key in found else frozenset()))
    return list(found.values())


def _products(entity: Entity, listed: bool = False) -> list[Entity]:
    if _PRODUCT_TYPES.intersection(entity.types):
        return [entity]
    nested = [
        product
        for key, value in entity.properties
        if isinstance(value, Entity) and key not in ("positiveNotes", "negativeNotes")
        for product in _products(value, "ItemList" in entity.types or (listed and key == "item"))
    ]
    return nested or ([entity] if listed and entity.name else [])


def declared_in(text: str, products: Sequence[Declared]) -> Declared | None:
    """The product with the longest name that the text holds."""
    key = match_key(text) if products else ""
    return max((product for product in products if product.key in key), key=lambda p: len(p.key), default=None)


def as_declared(names: Sequence[str], products: Sequence[Declared]) -> list[str]:
    """Names cut down to the declared ones, if the markup has a product of its own for most of them."""
    matches = [declared_in(name, products) for name in names]
    uses = Counter(matches)
    own = [match.name if match and uses[match] == 1 else None for match in matches]
    if sum(map(bool, own)) <= len(names) / 2:
        return list(names)
    return [declared if declared and declared in name else name for name, declared in zip(names, own, strict=True)]
