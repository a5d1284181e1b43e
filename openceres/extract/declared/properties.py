"""Flattens a schema.org entity to statements of one name and one value each."""

import re
from collections.abc import Iterator, Sequence

from lxml.etree import _Element

from openceres.extract.declared.offers import offered
from openceres.extract.declared.statement import AMOUNT, MACHINE_NUMBER, NO_VALUE, Statement, own_statements, stated
from openceres.extract.declared.topic import likeness
from openceres.extract.declared.units import unit_of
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
_ADDRESS_ORDER = ("streetAddress", "addressLocality", "addressRegion", "postalCode", "addressCountry")
_QUANTITIES = frozenset({"QuantitativeValue", "MonetaryAmount"})
_HOME = re.compile(r"(?:https?:)?(?://[^/]+)?(?:/[a-z]{2}(?:[-_][a-z]{2})?)?/?(?:index\.\w+|home)?", re.IGNORECASE)


def statements_of(entity: Entity) -> Iterator[Statement]:
    is_page = any(name.endswith("Page") for name in entity.types)
    for (name, value), source in zip(entity.properties, entity.sources, strict=True):
        is_sites = name == "publisher" and _PUBLISHED_WORKS.isdisjoint(entity.types)
        if name not in _LEFT_OUT and name != "offers" and not is_sites and (name in _OF_THE_PAGE or not is_page):
            yield from _flatten(name, value, source, ())
    variants = [variant for variant in entity.values("hasVariant") if isinstance(variant, Entity)]
    offers = entity.values("offers") or [offer for variant in variants for offer in variant.values("offers")]
    yield from offered([offer for offer in offers if isinstance(offer, Entity)])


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


def _flatten(name: str, value: str | Entity, source: _Element, section: tuple[str, ...]) -> Iterator[Statement]:
    if isinstance(value, str):
        yield from stated(name, value, source, section=section)
    elif name in ("image", "photo"):
        yield from stated("image", value.text("url") or value.text("contentUrl") or "", source)
    elif "PostalAddress" in value.types or name == "address":
        lines = (line for part in _ADDRESS_ORDER if (line := value.text(part)) and not NO_VALUE.fullmatch(line))
        yield from stated("address", ", ".join(dict.fromkeys(lines)), source, section=section)
    elif name == "aggregateRating":
        scale = value.text("bestRating")
        yield from own_statements(value, "ratingValue", unit=scale and f"/{scale}")
        if AMOUNT.fullmatch(value.text("ratingValue") or ""):
            yield from own_statements(value, "ratingCount", "reviewCount")
    elif amount := _amount(value):
        is_pair = name in ("additionalProperty", "identifier") or _QUANTITIES.isdisjoint(value.types)
        label = (value.name or value.text("propertyID")) if is_pair else None
        for statement in stated(label or name, amount, source, section=section):
            statement = statement._replace(is_for_readers=_is_for_readers(value))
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


def _is_for_readers(amount: Entity) -> bool:
    """A value with its unit in one text was copied from the page."""
    figures = [
        (held, source)
        for (name, held), source in zip(amount.properties, amount.sources, strict=True)
        if name == "value"
    ]
    texts = (
        statement for held, source in figures if isinstance(held, str) for statement in stated("value", held, source)
    )
    return any(text.is_for_readers or not MACHINE_NUMBER.fullmatch(text.value) for text in texts)


def _amount(value: Entity) -> str | None:
    """Of a `PropertyValue`, a `QuantitativeValue` or a `MonetaryAmount`."""
    inner = next((held for held in value.values("value") if isinstance(held, Entity)), value)
    figure = inner.text("value") or "–".join(filter(None, map(inner.text, ("minValue", "maxValue"))))
    unit = inner.text("unitText") or unit_of(inner.text("unitCode") or "")
    unit = "/".join(filter(None, (value.text("currency"), unit)))
    return f"{figure} {unit}".strip() if figure.strip("0.") or (figure and not unit) else None
