"""Brings a draft of the KB in line with the home's table files and with its sites' facts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from openceres.kb.file import published_sites, read_kb
from openceres.kb.tables.choosing import Holders, SiteField, Source, choose_sources, filling_types
from openceres.kb.tables.views import view_name, view_query
from openceres.site.tables import Table
from openceres.store.database import Connection, insert, run_script, scalar
from openceres.store.model import fingerprint

_HOLDERS = """
SELECT list(DISTINCT hash(page, item, record)) FROM field_values WHERE kind = ? AND predicate = ? AND section = ?
"""
_EARLIER = """
SELECT column_name, definition, kind, predicate, section FROM table_sources WHERE table_name = ? AND site = ?
ORDER BY rank
"""
_PAGE_TYPES = """
SELECT list(page_type ORDER BY page_type)
FROM (SELECT page_type FROM current_triples WHERE site = ? UNION SELECT page_type FROM current_records WHERE site = ?)
"""
_FORGOTTEN = "table_name NOT IN (SELECT name FROM table_files) OR site NOT IN (SELECT site FROM sites)"


class TableFiles:
    """A table whose file is `broken` keeps the view that it has, so that a slip stops nobody's queries."""

    def __init__(self, tables: Mapping[str, Table], broken: Collection[str]) -> None:
        self._tables, self._broken = tables, broken

    def differ_from(self, path: Path) -> bool:
        """For a KB of the present layout."""
        with read_kb(path) as db:
            held = _held(db)
        return held != self._wanted(held)

    def update(self, db: Connection, new_sites: Collection[str]) -> None:
        held = _held(db)
        wanted = self._wanted(held)
        if not (held or wanted):
            return
        tables = {name: Table.model_validate_json(text) for name, text in wanted.items()}
        changed = {name for name in wanted if wanted[name] != held.get(name)}
        for name in held.keys() - wanted.keys():
            db.execute(f"DROP VIEW {view_name(name)}")
        for name in changed:
            db.execute(f"CREATE OR REPLACE VIEW {view_name(name)} AS {view_query(name, tables[name])}")
        db.execute("DELETE FROM table_files")
        insert(db, "table_files", wanted.items())
        db.execute(f"DELETE FROM table_sources WHERE {_FORGOTTEN}; DELETE FROM table_page_types WHERE {_FORGOTTEN}")
        for site in published_sites(db):
            _choose(db, site, {name: own for name, own in tables.items() if name in changed or site in new_sites})

    def _wanted(self, held: Mapping[str, str]) -> dict[str, str]:
        wanted = {name: text for name, text in held.items() if name in self._broken}
        return wanted | {name: definition_of(table) for name, table in self._tables.items()}


def definition_of(table: Table) -> str:
    return table.model_dump_json(by_alias=True)


def _held(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT name, definition FROM table_files").fetchall())


def _choose(db: Connection, site: str, tables: Mapping[str, Table]) -> None:
    known = scalar(db, _PAGE_TYPES, [site, site]) if any(table.takes(site) for table in tables.values()) else None
    by_types: dict[tuple[str, ...], dict[str, Table]] = defaultdict(dict)
    for name, table in tables.items():
        db.execute("DELETE FROM table_page_types WHERE table_name = ? AND site = ?", [name, site])
        by_types[tuple(own for own in known or () if table.takes(site, own))][name] = table
    for page_types, alike in by_types.items():
        fields, holders = list(_fields(db, site, page_types)) if page_types else [], cache(partial(_holders, db))
        for name, table in alike.items():
            chosen = _choose_sources(db, site, name, table, fields, holders)
            taken = page_types if table.page_types else sorted(filling_types(fields, chosen))
            insert(db, "table_page_types", [(name, site, own) for own in taken])


def _choose_sources(
    db: Connection, site: str, name: str, table: Table, fields: Sequence[SiteField], holders: Holders
) -> dict[str, list[Source]]:
    definitions = {own: fingerprint(table.section, column.model_dump_json()) for own, column in table.columns.items()}
    earlier = defaultdict(list)
    for column, definition, kind, predicate, section in db.execute(_EARLIER, [name, site]).fetchall():
        if definitions.get(column) == definition:
            earlier[column].append(Source(kind, predicate, tuple(section)))
    chosen = choose_sources(table, fields, holders, earlier) if table.takes(site) else {}
    rows = [
        (name, site, column, definitions[column], rank, *source)
        for column, sources in chosen.items()
        for rank, source in enumerate(sources)
    ]
    db.execute("DELETE FROM table_sources WHERE table_name = ? AND site = ?", [name, site])
    insert(db, "table_sources", rows)
    return chosen


def _fields(db: Connection, site: str, page_types: Sequence[str]) -> Iterator[SiteField]:
    run_script(db, "tables/fields", site=site, page_types=list(page_types))
    for kind, predicate, section, relation, holders, *types in db.fetchall():
        yield SiteField(Source(kind, predicate, tuple(section)), relation, holders, *map(frozenset, types))


def _holders(db: Connection, source: Source) -> frozenset[int]:
    return frozenset(scalar(db, _HOLDERS, [source.kind, source.predicate, list(source.section)]))
