"""From what an extractor finds to what is published. A run and the library both go this way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from openceres.extract.declared.merging import merge_witnesses
from openceres.extract.typed.evidence import Evidence, evidence_of
from openceres.page.document import Page, runs_script
from openceres.page.fact import Fact
from openceres.page.relations import relation_in_section, standard_relation


class Naming(Protocol):
    """A site's rules for its predicates."""

    def published_as(self, fact: Fact, page_types: Sequence[str]) -> tuple[str, str | None] | None:
        """The predicate and the relation, or None for a fact that is dropped."""


class Row(NamedTuple):
    """A fact under the names that it is published with. Its slot has yet to settle its `evidence`."""

    position: int
    fact: Fact
    subject: str
    predicate: str
    object_url: str | None
    evidence: Evidence


def confident(facts: Iterable[Fact], threshold: float) -> list[Fact]:
    return [fact for fact in facts if fact.confidence >= threshold and fact.predicate and fact.object]


def kept_facts(
    page: Page, facts: Iterable[Fact], threshold: float, is_wanted: Callable[[Fact], bool] | None = None
) -> list[Fact]:
    """Those at or above the threshold, with one for a fact that the page states in several ways."""
    return merge_witnesses(confident(filter(is_wanted, facts) if is_wanted else facts, threshold), page.language)


def rows_of(
    page: Page, facts: Sequence[Fact], naming: Naming | None = None, page_types: Sequence[str] = ()
) -> Iterator[Row]:
    """`page_types` are the names of the page's type."""
    places: set[tuple[object, ...]] = set()
    language = page.language
    for position, fact in enumerate(facts):
        if not (names := naming.published_as(fact, page_types) if naming else (fact.predicate, fact.relation)):
            continue
        (predicate, relation), subject = names, fact.subject or page.title or page.name
        if (place := (subject, predicate, fact.object, fact.section, fact.item, fact.record)) in places:
            continue
        places.add(place)
        label = predicate if predicate == fact.predicate or standard_relation(predicate) else fact.predicate
        link = None if fact.object_url and runs_script(fact.object_url) else fact.object_url
        if fact.section and not relation:
            relation = relation_in_section(label, fact.section)
        told = evidence_of(label, fact.object, language, relation, fact.stated)
        yield Row(position, fact, subject, predicate, link, told)
