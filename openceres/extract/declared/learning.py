"""Declared data needs no learning, but a sample shows what is site-wide, and what the seeds call it."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from openceres.extract.declared.reader import Declared, read_statements
from openceres.extract.learn.seed_columns import SeedColumns
from openceres.extract.seed_index import SeedIndex
from openceres.page.document import Page

# A site fills these in with its own where a page has none.
_FALLBACKS = ("image", "description", "keywords", "sameAs")


def learn_declared(
    pages: Sequence[Page], subjects: Sequence[str], seeds: SeedIndex, settled: Collection[str] = ()
) -> Declared:
    """The `settled` predicates of the seeds belong to labelled facts."""
    topics: dict[str, set[str]] = defaultdict(set)
    values: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, (page, subject) in enumerate(zip(pages, subjects, strict=True)):
        for statement in read_statements(page, subject):
            values[statement.name].append((position, statement.value))
            if statement.relation in _FALLBACKS:
                topics[statement.value].add(subject)
    needed = max(2, len(set(subjects)) // 2)
    matches = SeedColumns(pages, subjects, seeds, settled).match(values)
    return Declared(
        site_wide=tuple(sorted(value for value, own in topics.items() if len(own) >= needed)),
        relations=tuple((name, match.predicate) for name, match in matches.items()),
    )
