"""The facts that a page declares about its topic."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from openceres.extract.declared import variants
from openceres.extract.declared.agreement import figures
from openceres.extract.declared.embedded import embedded_statements
from openceres.extract.declared.open_graph import open_graph_statements
from openceres.extract.declared.properties import statements_of, trail_of
from openceres.extract.declared.statement import Statement
from openceres.extract.declared.topic import likeness, topic_entities
from openceres.extract.wrapper.language import Node
from openceres.page.document import Page
from openceres.page.fact import Fact, Stated
from openceres.page.markup import Entity, read_entities
from openceres.page.relations import PRICES, standard_relation
from openceres.page.values import read_value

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


def declared_facts(
    declared: Declared, page: Page, subject: str, subject_xpath: str | None, shown: Sequence[Fact] = ()
) -> list[Fact]:
    """The topic's variants are numbered on from the records among the facts that are `shown`."""
    relations, entities = dict(declared.relations), read_entities(page)
    topics = topic_entities(page, entities, subject)

    def fact_of(own: Statement, record: int | None = None) -> Fact:
        return Fact(
            subject=subject,
            predicate=own.name,
            object=own.value,
            confidence=CONFIDENCE,
            xpath=page.xpath(own.source),
            section=variants.SECTION if record else own.section,
            object_url=own.value if own.relation == "image" else None,
            relation=own.relation if record else relations.get(own.name, own.relation),
            subject_xpath=subject_xpath,
            basis="markup",
            record=record,
            stated=Stated(own.relation, own.value, own.unit, for_machines=not own.is_for_readers),
        )

    facts = list(map(fact_of, _statements(page, entities, topics, subject, declared.site_wide)))
    records = variants.read_variants(page, _product(subject, topics, [*shown, *facts], page.language))
    if len(records) == 1:
        given = {own.relation or standard_relation(own.predicate) for own in (*shown, *facts) if own.record is None}
        return facts + [fact_of(own) for own in records[0] if own.relation not in given]
    first = 1 + max((fact.record or 0 for fact in shown), default=0)
    return facts + [fact_of(own, number) for number, record in enumerate(records, first) for own in record]


def _product(name: str, topics: Sequence[Entity], facts: Iterable[Fact], language: str | None) -> variants.Product:
    priced = [
        fact
        for fact in facts
        if fact.record is fact.item is None and (fact.relation or standard_relation(fact.predicate)) in PRICES
    ]
    units = (
        (fact.stated and fact.stated.unit) or read_value(fact.object, language, is_price=True).unit for fact in priced
    )
    amounts = frozenset(amount for fact in priced for amount in figures(fact.object))
    return variants.Product(name, topics, amounts, next(filter(None, units), None))


def read_statements(page: Page, subject: str) -> list[Statement]:
    """What the page declares about its topic."""
    entities = read_entities(page)
    return _statements(page, entities, topic_entities(page, entities, subject), subject, ())


def _statements(
    page: Page, entities: Sequence[Entity], topics: Sequence[Entity], subject: str, site_wide: Collection[str]
) -> list[Statement]:
    """The first source to state a property gives all its values."""
    sources: list[Iterable[Statement]] = [*map(statements_of, topics)]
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
