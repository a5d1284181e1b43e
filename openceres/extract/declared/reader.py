"""The part of a program that publishes declared data. It needs no learning, but a sample shows what is site-wide."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from openceres.extract.declared.embedded import embedded_statements
from openceres.extract.declared.open_graph import open_graph_statements
from openceres.extract.declared.properties import statements_of, trail_of
from openceres.extract.declared.statement import Statement
from openceres.extract.declared.topic import likeness, topic_entities
from openceres.extract.learn.seed_columns import SeedColumns
from openceres.extract.program.subject import Subject
from openceres.extract.seed_index import SeedIndex
from openceres.page.document import Page
from openceres.page.fact import Fact, Stated
from openceres.page.markup import read_entities
from openceres.page.reader import PageText

# Markup is the site's own word, but goes stale more often than the text that people see.
CONFIDENCE = 0.85

# A site fills these in with its own where a page has none.
_FALLBACKS = ("image", "description", "keywords", "sameAs")
_SITE_PICTURE = re.compile(
    r"(?:^|[\W_])(?:logo|favicon|placeholder|default|no-?image|social|share|og[_-]image)[^/]*$", re.IGNORECASE
)
_MOST_OF_A_NAME = 100


@dataclass(frozen=True)
class DeclaredReader:
    """`site_wide` are the values that describe the publisher. `relations` has the seeds' names for declared ones."""

    site_wide: Sequence[str] = ()
    relations: Mapping[str, str] = field(default_factory=dict)
    places: Collection[str] = ()

    def facts(self, page: Page, text: PageText, subject: Subject, taken: set[int]) -> list[Fact]:
        subject_xpath = page.xpath(subject.part.element) if subject.part else None
        return [
            Fact(
                subject=subject.text,
                predicate=statement.name,
                object=statement.value,
                confidence=CONFIDENCE,
                xpath=page.xpath(statement.source),
                section=statement.section,
                object_url=statement.value if statement.relation == "image" else None,
                relation=self.relations.get(statement.name, statement.relation),
                subject_xpath=subject_xpath,
                basis="markup",
                stated=Stated(
                    statement.relation, statement.value, statement.unit, for_machines=not statement.is_for_readers
                ),
            )
            for statement in read_statements(page, subject.text, self.site_wide)
        ]

    def to_data(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "places"}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return cls(data["site_wide"], data["relations"])


def learn_declared(
    pages: Sequence[Page], subjects: Sequence[str], seeds: SeedIndex, settled: Collection[str] = ()
) -> DeclaredReader:
    """The `settled` predicates of the seeds belong to labelled facts."""
    topics: dict[str, set[str]] = defaultdict(set)
    values: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, (page, subject) in enumerate(zip(pages, subjects, strict=True)):
        for statement in read_statements(page, subject):
            values[statement.name].append((position, statement.value))
            if statement.relation in _FALLBACKS:
                topics[statement.value].add(subject)
    needed = max(2, len(set(subjects)) // 2)
    matches = SeedColumns(pages, subjects, seeds, "file", settled).match(values)
    return DeclaredReader(
        site_wide=sorted(value for value, own in topics.items() if len(own) >= needed),
        relations={name: match.predicate for name, match in matches.items()},
    )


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
