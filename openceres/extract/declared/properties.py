"""Flattens a schema.org entity to statements of one name and one value each."""

import re
from collections.abc import Iterator, Sequence

from lxml.etree import _Element

from openceres.extract.declared.statement import Statement
from openceres.extract.declared.topic import likeness
from openceres.page.markup import Entity
from openceres.page.relations import standard_relation
from openceres.page.vocabulary import is_word

# About the page, the publisher, the seller or other things; the whole text; or a date that rolls on every night.
_LEFT_OUT = frozenset(
    """name headline title url id type context mainEntity mainEntityOfPage isPartOf hasPart breadcrumb potentialAction
    speakable primaryImageOfPage thumbnail thumbnailUrl logo copyrightHolder copyrightYear copyrightNotice provider
    sourceOrganization isAccessibleForFree review reviews comment isRelatedTo isSimilarTo isAccessoryOrSparePartFor
    isVariantOf hasVariant variesBy itemListElement itemReviewed hasOfferCatalog makesOffer subjectOf video trailer
    associatedMedia hasMerchantReturnPolicy shippingDetails interactionStatistic articleBody reviewBody text
    priceValidUntil bestRating worstRating position""".split()  # noqa: SIM905
)
_OF_THE_PAGE = ("datePublished", "dateModified", "description", "image", "author")
_PUBLISHED_WORKS = frozenset({"Book", "VideoGame", "MusicAlbum", "Dataset", "ScholarlyArticle", "Periodical"})
RELATIONS = {f"gtin{digits}": "gtin" for digits in (8, 12, 13, 14)} | {"lowPrice": "price", "actors": "actor"}
_ADDRESS_ORDER = ("streetAddress", "addressLocality", "addressRegion", "postalCode", "addressCountry")
_UNITS = {"KGM": "kg", "GRM": "g", "LBR": "lb", "ONZ": "oz", "MTR": "m", "CMT": "cm", "MMT": "mm", "INH": "in"}
_UNITS |= {"LTR": "l", "MLT": "ml", "MTK": "m²", "FTK": "ft²", "KMT": "km", "SMI": "mi"}
_ENUMERATION = re.compile(r"(?:https?://)?(?:www\.)?schema\.org/(?=\w+$)", re.IGNORECASE)
_NO_VALUE = re.compile(r"null|none|undefined|nan|n/?a|[\W_]*|\{\{.*\}\}|\[object \w+\]|0000-00-00.*", re.IGNORECASE)
_AMOUNT = re.compile(r"\D{0,4}[\d.,' ]*[1-9][\d.,' ]*\D{0,5}")
# Sites declare a zero where they have no value.
_NEVER_ZERO = frozenset(
    "price lowPrice highPrice listPrice ratingValue ratingCount reviewCount weight width height depth sku".split()  # noqa: SIM905
)
_HOME = re.compile(r"(?:https?:)?(?://[^/]+)?(?:/[a-z]{2}(?:[-_][a-z]{2})?)?/?(?:index\.\w+|home)?", re.IGNORECASE)


def statements_of(entity: Entity) -> Iterator[Statement]:
    is_page = any(name.endswith("Page") for name in entity.types)
    for (name, value), source in zip(entity.properties, entity.sources, strict=True):
        is_sites = name == "publisher" and _PUBLISHED_WORKS.isdisjoint(entity.types)
        if name not in _LEFT_OUT and name != "offers" and not is_sites and (name in _OF_THE_PAGE or not is_page):
            yield from _flatten(name, value, source, ())
    variants = [variant for variant in entity.values("hasVariant") if isinstance(variant, Entity)]
    offers = entity.values("offers") or [offer for variant in variants for offer in variant.values("offers")]
    yield from _offered([offer for offer in offers if isinstance(offer, Entity)])


def trail_of(entities: Sequence[Entity], subject: str) -> Iterator[Statement]:
    """The categories in a breadcrumb, which are its steps between the home page and the topic."""
    trails = (inner for entity in entities for inner in entity.walk() if "BreadcrumbList" in inner.types)
    for trail in trails:
        steps = [step for step in trail.values("itemListElement") if isinstance(step, Entity)]
        for position, step in enumerate(steps):
            item = next(iter(step.values("item")), "")
            name = step.name or (item.name if isinstance(item, Entity) else None)
            link = item if isinstance(item, str) else item.text("url") or ""
            if name and is_category(name, link, position == 0, position == len(steps) - 1, subject):
                yield from stated("category", name, step.sources[0])
        return


def is_category(name: str, link: str, is_first: bool, is_last: bool, subject: str) -> bool:
    """Whether a breadcrumb's step is neither the home page nor the topic."""
    is_home = is_first and (is_word(name, "home") or (link != "" and _HOME.fullmatch(link) is not None))
    if is_home or not is_last:
        return not is_home and name != subject
    return likeness(name, subject) < (0.8 if link else 0.5)


def stated(
    name: str, value: str, source: _Element, unit: str | None = None, section: tuple[str, ...] = ()
) -> Iterator[Statement]:
    """The statement, unless its value stands for none."""
    value = _ENUMERATION.sub("", value)
    if not _NO_VALUE.fullmatch(value) and (name not in _NEVER_ZERO or value.strip("0.,$€£ ")):
        yield Statement(name, value, source, None if section else RELATIONS.get(name, name), unit, section)


def _flatten(name: str, value: str | Entity, source: _Element, section: tuple[str, ...]) -> Iterator[Statement]:
    if isinstance(value, str):
        yield from stated(name, value, source, section=section)
    elif name in ("image", "photo"):
        yield from stated("image", value.text("url") or value.text("contentUrl") or "", source)
    elif "PostalAddress" in value.types or name == "address":
        lines = (line for part in _ADDRESS_ORDER if (line := value.text(part)) and not _NO_VALUE.fullmatch(line))
        yield from stated("address", ", ".join(dict.fromkeys(lines)), source, section=section)
    elif name == "aggregateRating":
        scale = value.text("bestRating")
        yield from _own(value, "ratingValue", unit=scale and f"/{scale}")
        if _AMOUNT.fullmatch(value.text("ratingValue") or ""):
            yield from _own(value, "ratingCount", "reviewCount")
    elif amount := _amount(value):
        label = (value.name or value.text("propertyID")) if name in ("additionalProperty", "identifier") else None
        for statement in stated(label or name, amount, source, section=section):
            yield statement._replace(relation=standard_relation(label)) if label else statement
    elif "HowToSection" in value.types:
        for step in value.values("itemListElement"):
            yield from _flatten(name, step, source, section)
    elif text := (value.text("text") if "HowToStep" in value.types else value.name):
        if name == "amenityFeature" or "PropertyValue" not in value.types:
            yield from stated(name, text, source, section=section)
        for address in value.values("address") if name.lower().endswith("location") else ():
            yield from _flatten("address", address, source, section)
    else:
        is_own = name in ("geo", "nutrition", "location", "jobLocation")
        for (inner, held), element in zip(value.properties, value.sources, strict=True):
            if inner not in _LEFT_OUT:
                yield from _flatten(inner, held, element, section if is_own else (*section, name))


def _amount(value: Entity) -> str | None:
    """Of a `PropertyValue`, a `QuantitativeValue` or a `MonetaryAmount`."""
    inner = next((held for held in value.values("value") if isinstance(held, Entity)), value)
    figure = inner.text("value") or "–".join(filter(None, map(inner.text, ("minValue", "maxValue"))))
    unit = inner.text("unitText") or _UNITS.get(inner.text("unitCode") or "")
    unit = "/".join(filter(None, (value.text("currency"), unit)))
    return f"{figure} {unit}".strip() if figure.strip("0.") or (figure and not unit) else None


def _own(entity: Entity, *names: str, unit: str | None = None) -> Iterator[Statement]:
    for (name, value), source in zip(entity.properties, entity.sources, strict=True):
        if name in names and isinstance(value, str):
            yield from stated(name, value, source, unit)


def _offered(offers: Sequence[Entity]) -> Iterator[Statement]:
    """Several offers are a product's sizes or sellers. They give what all agree on, and the range of their prices."""
    told: dict[str, dict[str, Statement]] = {}
    for statement in (statement for offer in offers for statement in _of_offer(offer)):
        told.setdefault(statement.name, {}).setdefault(statement.value, statement)
    prices = [price for name in ("price", "lowPrice", "highPrice") for price in told.pop(name, {}).values()]
    prices = sorted((price for price in prices if price.unit == prices[0].unit), key=_figure)
    if prices and _figure(prices[0]) == _figure(prices[-1]):
        yield prices[0]._replace(name="price", relation="price")
    elif prices:
        yield prices[0]._replace(name="lowPrice", relation="price")
        yield prices[-1]._replace(name="highPrice", relation="highPrice")
    for name, values in told.items():
        if len(values) == 1:
            yield from values.values()
        elif name == "availability" and "InStock" in values:
            yield values["InStock"]


def _of_offer(offer: Entity) -> Iterator[Statement]:
    currency = offer.text("priceCurrency")
    prices = list(_own(offer, "price", "lowPrice", "highPrice", unit=currency))
    yield from (price for price in prices if _AMOUNT.fullmatch(price.value))
    yield from _own(offer, "availability", "itemCondition", "sku", "gtin", "gtin8", "gtin12", "gtin13", "gtin14", "mpn")
    for inner in offer.values("priceSpecification") + offer.values("offers"):
        if not isinstance(inner, Entity) or inner.values("referenceQuantity"):
            continue
        if re.search("ListPrice|Strikethrough|MSRP|SRP", inner.text("priceType") or ""):
            former = _own(inner, "price", unit=inner.text("priceCurrency") or currency)
            yield from (price._replace(name="listPrice", relation="listPrice") for price in former)
        elif not prices or "Offer" in inner.types:
            yield from _of_offer(inner)


def _figure(price: Statement) -> float:
    """Enough to put one offer's prices in order, whichever decimal mark they have."""
    digits = re.sub(r"[^\d.,]", "", price.value).strip(".,")
    return float(re.sub(r"[.,](?!(?:\d\d?|\d{4,})$)", "", digits).replace(",", "."))
