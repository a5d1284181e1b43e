"""Tells the entities that are a page's topic from those about its publisher, its navigation or other things."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from openceres.page.document import Page
from openceres.page.markup import Entity
from openceres.page.text import match_key

_FURNITURE = frozenset(
    """WebSite BreadcrumbList ItemList ListItem SiteNavigationElement WPHeader WPFooter WPSideBar WPAdBlock Blog
    ImageObject ImageGallery SearchAction FAQPage Comment CollectionPage SearchResultsPage""".split()  # noqa: SIM905
)
# These speak of the page or of one side of its topic, and add to the topic's own entity.
_PAGES = frozenset({"WebPage", "ItemPage", "ProfilePage", "AboutPage", "QAPage", "MedicalWebPage"})
_SIDES = {"Offer": "offers", "AggregateOffer": "offers", "AggregateRating": "aggregateRating"}
# A site declares these of itself, of a writer or of a clip on every page, so only the very name makes one the topic.
_BYSTANDERS = frozenset(
    "Organization Corporation NewsMediaOrganization OnlineStore Store Brand Person VideoObject Review".split()  # noqa: SIM905
)
_LEADS_TO_TOPIC = ("mainEntity", "itemReviewed", "about", "object")
_ALIKE = 0.7

_key = lru_cache(maxsize=4096)(match_key)


def topic_entities(page: Page, entities: Sequence[Entity], subject: str) -> list[Entity]:
    """The best first. A page often declares its topic several times, each time with other properties."""
    things = [entity for outer in entities for entity in _within(outer) if _FURNITURE.isdisjoint(entity.types)]
    own = [entity for entity in things if _PAGES.isdisjoint(entity.types) and not _SIDES.keys() & entity.types]
    fits = [_fit(page, entity, subject, own) for entity in own]
    best = max(fits, default=0)
    found = [entity for entity, fit in zip(own, fits, strict=True) if fit == best >= _ALIKE]
    # Among namesakes with an article number each, the others are variants or neighbours.
    sku = next(filter(None, (entity.text("sku") for entity in found)), None)
    found = [entity for entity in found if entity.text("sku") in (None, sku)]
    found += _loose_sides(things, subject)
    return found + [e for e in things if found and _PAGES.intersection(e.types) and _is_about_page(e, subject)]


def likeness(name: str, other: str) -> float:
    """1 for the same name. One that holds the other is alike, unless it is many times as long."""
    short, long = sorted((_key(name[:400]), _key(other[:400])), key=len)
    if short == long or len(short) < 3:
        return float(short == long != "")
    runs = [short[start : start + 3] for start in range(len(short) - 2)]
    return sum(run in long for run in runs) / len(runs) * (0.65 + 0.3 * len(short) / len(long))


def is_own_address(page: Page, address: str) -> bool:
    try:
        own, other = urlsplit(page.base_url or ""), urlsplit(page.resolve(address))
    except ValueError:
        return False
    return own.path.rstrip("/") == other.path.rstrip("/") != "" and other.query in ("", own.query)


def _within(entity: Entity) -> Iterator[Entity]:
    yield entity
    for name, value in entity.properties:
        if name in _LEADS_TO_TOPIC and isinstance(value, Entity):
            yield from _within(value)


def _fit(page: Page, entity: Entity, subject: str, rivals: Sequence[Entity]) -> float:
    names = [name for name in map(entity.text, ("name", "headline", "title", "alternateName")) if name]
    fit = max((likeness(name, subject) for name in names), default=0)
    if fit == 1 or _BYSTANDERS.intersection(entity.types):
        return fit if fit > 0.85 else 0
    address = entity.text("url")
    if address and is_own_address(page, address):
        return max(fit, 0.95)
    if not entity.types or sum(rival.types == entity.types and rival.name != entity.name for rival in rivals):
        # One of several, such as a card among related products, may differ from the topic in a single word.
        return fit if fit > 0.85 and not (address and page.base_url) else fit * _holds(names, subject)
    # The only one of its type needs no name, or one that opens the title. The title's end is the site's name.
    return max(fit, _ALIKE * (not names or likeness(names[0], page.title[: len(names[0])]) >= _ALIKE))


def _holds(names: Sequence[str], subject: str) -> bool:
    key = match_key(subject)
    return any(key in own or own in key for own in map(match_key, names))


def _loose_sides(things: Sequence[Entity], subject: str) -> Iterator[Entity]:
    """An offer or a rating that is nested in nothing is the topic's, if it has no rival and names nothing else."""
    for name in dict.fromkeys(_SIDES.values()):
        sides = {entity: None for entity in things if name in map(_SIDES.get, entity.types)}
        for side in sides if len(sides) == 1 else ():
            about = side.text("itemReviewed") or side.text("itemOffered")
            if not about or likeness(about, subject) >= _ALIKE:
                yield Entity((), ((name, side),), side.sources[:1])


def _is_about_page(entity: Entity, subject: str) -> bool:
    return likeness(entity.name or "", subject) >= _ALIKE
