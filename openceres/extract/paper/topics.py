"""Ceres's topic identification: which entity of the seed KB a page is about, and which field names it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from openceres.extract.paper.layout import readable_fields
from openceres.extract.paper.mentions import Mentions, without_qualifier
from openceres.extract.seed_index import SeedIndex
from openceres.page.document import Page
from openceres.page.fields import HEADING_TAGS, Field
from openceres.page.text import match_key

# An entity that seems to be the topic of this many pages is a menu entry or some other fixture of the site.
_TOO_MANY_PAGES = 5


class SeedEntity(NamedTuple):
    """`name` finds the entity in the seeds, and `field` mentions it."""

    name: str
    field: int
    path: str
    score: float


def identify_topics(pages: Sequence[Mentions], seeds: SeedIndex) -> list[SeedEntity | None]:
    """The topic of each page of one template, where the seeds know it."""
    mentioned = [_entities(mentions, seeds) for mentions in pages]
    while fixtures := _fixtures(mentioned):
        mentioned = [[e for e in entities if match_key(e.name) not in fixtures] for entities in mentioned]
    paths = _rank_paths(mentioned)
    topics = []
    for mentions, entities in zip(pages, mentioned, strict=True):
        page = mentions.page
        present = {page.xpath(field.node.element) for field in page.fields}
        path = next((path for path in paths if path in present), None)
        topics.append(_best([entity for entity in entities if entity.path == path]))
    return topics


def _entities(mentions: Mentions, seeds: SeedIndex) -> list[SeedEntity]:
    """Every mention of an entity, scored by the Jaccard overlap of the entity's objects with the page's fields."""
    page = mentions.page
    scores: dict[str, float] = {}
    entities = []
    for index, name in mentions.names():
        if not (facts := seeds.about(name)) or not _is_informative(name):
            continue
        if name not in scores:
            found = [mentions.of(value) for value in {fact.object for fact in facts}]
            shared, missing = len(set(found) - {()}), found.count(())
            scores[name] = shared / (len(page.fields) + missing)
        entities.append(SeedEntity(name, index, page.xpath(page.fields[index].node.element), scores[name]))
    return entities


def _is_informative(name: str) -> bool:
    """Short numbers and years are on every page, whatever it is about."""
    key = match_key(name)
    return len(key) > (4 if key.isdigit() else 0)


def _best(entities: Sequence[SeedEntity]) -> SeedEntity | None:
    return max((entity for entity in entities if entity.score), key=lambda entity: entity.score, default=None)


def _fixtures(mentioned: Sequence[Sequence[SeedEntity]]) -> set[str]:
    """The entities that win on too many pages, or that stand in the same place on too many."""
    wins = Counter(match_key(best.name) for entities in mentioned if (best := _best(entities)))
    places = Counter(place for entities in mentioned for place in {(match_key(e.name), e.path) for e in entities})
    counts = [*wins.items(), *((name, count) for (name, _), count in places.items())]
    return {name for name, count in counts if count >= _TOO_MANY_PAGES}


def _rank_paths(mentioned: Sequence[Sequence[SeedEntity]]) -> list[str]:
    """The paths at which the pages' best entities occur, the commonest first and then the highest on the page."""
    places = defaultdict(list)
    for entities in mentioned:
        if best := _best(entities):
            for path, field in {e.path: e.field for e in entities if match_key(e.name) == match_key(best.name)}.items():
                places[path].append(field)
    return sorted(places, key=lambda path: (-len(places[path]), min(places[path]), path))


def guess_name(page: Page, frequencies: Mapping[str, int]) -> int:
    """For baselines without seeds: the top heading that is the page's own and in its title, or what comes closest."""

    def doubt(field: Field) -> tuple[bool, bool, str, bool]:
        heading = next((node.tag for node in field.node.lineage() if node.tag in HEADING_TAGS), "none")
        is_shared = frequencies.get(field.text, 0) >= _TOO_MANY_PAGES
        return is_shared, without_qualifier(field.text) not in page.title, heading, frequencies.get(field.text, 0) > 1

    return min(readable_fields(page) or page.fields, key=doubt).index
