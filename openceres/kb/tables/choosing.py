"""Chooses the fields that fill a table's columns on one site."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from openceres.kb.tables.names import Fit, fit_of, is_named, meaning_of, names_a_thing
from openceres.site.tables import Column, Table

# Two fields that this share of the rarer one's things both have are two facts, and not two names for one.
_RIVALRY = 0.2


class Source(NamedTuple):
    """A field of things or of records, or else what each thing has: its subject and its page."""

    kind: Literal["subject", "page", "fact", "record"]
    predicate: str = ""
    section: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " > ".join((*self.section, self.predicate)) or f"the {self.kind}"


class SiteField(NamedTuple):
    """`holders` counts the things or records that have it. `types` are those that half of its values can have."""

    source: Source
    relation: str | None
    holders: int
    types: frozenset[str]
    page_types: frozenset[str] = frozenset()


SUBJECT, PAGE = Source("subject"), Source("page")
Holders = Callable[[Source], frozenset[int]]


def choose_sources(
    table: Table, fields: Sequence[SiteField], holders: Holders, earlier: Mapping[str, Sequence[Source]]
) -> dict[str, list[Source]]:
    """For each column, in order of preference. A source that was chosen `earlier` stays while the site has it."""
    fields = sorted(fields, key=lambda own: (-own.holders, len(own.source.section), own.source))
    of_things = [own for own in fields if own.source.kind == "fact"]
    of_rows = [own for own in fields if own.source.kind == "record" and _is_under(table.section, own.source.section)]
    named = _subject_column(table)
    chosen = {}
    for name, column in table.columns.items():
        kept = earlier.get(name, ())
        in_rows, in_things = (_sources(name, column, own, holders, kept) for own in (of_rows, of_things))
        is_name = name == named or (not named and not in_things and not column.sources and names_a_thing(name))
        if is_name and column.type in ("text", "list"):
            named, in_things = name, [SUBJECT]
        elif name.casefold() in ("url", "link") and not column.sources and column.type in ("text", "url"):
            in_things = [PAGE, *in_things]
        chosen[name] = [*in_rows, *in_things]
    return chosen


def filling_types(fields: Sequence[SiteField], chosen: Mapping[str, Sequence[Source]]) -> set[str]:
    """The page types that fill half as many columns as the best one does, and the listings of their things."""
    page_types = {own.source: own.page_types for own in fields}
    filled = Counter(dict.fromkeys(frozenset[str]().union(*page_types.values()), 0))
    for sources in chosen.values():
        filled.update({name for source in sources for name in page_types.get(source, ())})
    good = {name for name, columns in filled.items() if 2 * columns >= max(filled.values())}
    return good | ({f"{name} listing" for name in good} & filled.keys())


def _subject_column(table: Table) -> str | None:
    """Beside a `name`, a `title` is something else, such as a person's."""
    names = [name for name, column in table.columns.items() if not column.sources and meaning_of(name) == "name"]
    return min(names, key=lambda name: "name" not in name.casefold(), default=None)


def _is_under(wanted: str | None, section: Sequence[str]) -> bool:
    return wanted is not None and any(fit_of(wanted, heading) > Fit.NEAR for heading in section)


def _sources(
    name: str, column: Column, fields: Sequence[SiteField], holders: Holders, kept: Sequence[Source]
) -> list[Source]:
    if column.sources:
        return list(dict.fromkeys(own for given in column.sources for own in _named(given, fields, holders)))
    fits = {
        own.source: fit_of(name, own.source.predicate, own.source.section, own.relation)
        for own in fields
        if own.source in kept or column.type in own.types
    }
    turns = {source: turn for turn, source in enumerate(kept)}
    ranked = sorted(fits, key=lambda source: (turns.get(source, len(turns)), -fits[source]))
    good = _without_rivals((own for own in ranked if fits[own] > Fit.NEAR), holders)
    near = _without_rivals((own for own in ranked if fits[own] == Fit.NEAR), holders)
    # A shop may call its price the regular one, and show another only during a sale.
    is_needed = any(own in kept for own in near) or 2 * _reach(good, holders) < _reach(near, holders)
    return good + near * is_needed


def _named(given: str, fields: Sequence[SiteField], holders: Holders) -> list[Source]:
    if given in ("subject", "page") and any(own.source.kind == "fact" for own in fields):
        return [SUBJECT if given == "subject" else PAGE]
    found = [own for own in fields if is_named(given, own.source.predicate, own.source.section, own.relation)]
    found.sort(key=lambda own: -fit_of(given.rpartition(" > ")[2], own.source.predicate, own.source.section))
    return _without_rivals((own.source for own in found), holders)


def _without_rivals(ranked: Iterable[Source], holders: Holders) -> list[Source]:
    chosen: list[Source] = []
    filled: set[int] = set()
    for source in ranked:
        if len(filled & (own := holders(source))) <= _RIVALRY * min(len(own), len(filled)):
            chosen.append(source)
            filled |= own
    return chosen


def _reach(sources: Iterable[Source], holders: Holders) -> int:
    return len(frozenset[int]().union(*map(holders, sources)))
