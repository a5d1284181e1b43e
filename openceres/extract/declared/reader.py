"""The facts that a page declares about its topic."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from openceres.extract.declared.embedded import embedded_statements
from openceres.extract.declared.open_graph import open_graph_statements
from openceres.extract.declared.properties import statements_of, trail_of
from openceres.extract.declared.statement import Statement
from openceres.extract.declared.topic import likeness, topic_entities
from openceres.extract.wrapper.language import Node
from openceres.page.document import Page
from openceres.page.fact import Fact, Stated
from openceres.page.markup import read_entities

# Markup is the site's own word, but goes stale more often than the text that people see.
CONFIDENCE = 0.85

_SITE_PICTURE = re.compile(
    r"(?:^|[\W_])(?:logo|favicon|placeholder|default|no-?image|social|share|og[_-]image)[^/]*$", re.IGNORECASE
)
_MOST_OF_A_NAME = 100


class Declared(Node, frozen=True):
    """`site_wide` are the values that describe the publisher. `relations` pairs declared names with the seeds'."""

    site_wide: tuple[str, ...] = ()
    relations: tuple[tuple[str, str], ...] = ()


def declared_facts(declared: Declared, page: Page, subject: str, subject_xpath: str | None) -> list[Fact]:
    relations = dict(declared.relations)
    return [
        Fact(
            subject=subject,
            predicate=own.name,
            object=own.value,
            confidence=CONFIDENCE,
            xpath=page.xpath(own.source),
            section=own.section,
            object_url=own.value if own.relation == "image" else None,
            relation=relations.get(own.name, own.relation),
            subject_xpath=subject_xpath,
            basis="markup",
            stated=Stated(own.relation, own.value, own.unit, for_machines=not own.is_for_readers),
        )
        for own in read_statements(page, subject, declared.site_wide)
    ]


def read_statements(page: Page, subject: str, site_wide: Collection[str] = ()) -> list[Statement]:
    """What the page declares about its topic. The first source to state a property gives all its values."""
    entities = read_entities(page)
    sources: list[Iterable[Statement]] = [*map(statements_of, topic_entities(page, entities, subject))]
    sources += [embedded_statements(page, subject), trail_of(entities, subject), open_graph_statements(page, subject)]
    found: dict[object, list[Statement]] = {}
    for source in sources:
        earlier = {statement.value for statements in found.values() for statement in statements}
        own: dict[object, dict[str, Statement]] = defaultdict(dict)
        for statement in _tidied(source, page, subject):
            if statement.value not in site_wide and (statement.relation or statement.value not in earlier):
                own[statement.relation or (statement.section, statement.name)].setdefault(statement.value, statement)
        found |= {key: list(values.values())[:_MOST_OF_A_NAME] for key, values in own.items() if key not in found}
    return [statement for statements in found.values() for statement in statements]


def _tidied(statements: Iterable[Statement], page: Page, subject: str) -> Iterator[Statement]:
    for statement in statements:
        if statement.relation == "image":
            if not _SITE_PICTURE.search(statement.value) and not statement.value.startswith("data:"):
                yield statement._replace(value=page.resolve(statement.value))
        elif statement.relation != "description" or (
            len(statement.value) > 9 and likeness(statement.value, subject) < 1
        ):
            yield statement
