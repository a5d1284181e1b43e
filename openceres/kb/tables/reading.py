"""A table's rows, and how each site fills it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from openceres.errors import InputError, OpenCeresError
from openceres.kb.file import explaining_damage, published_sites
from openceres.kb.reading import open_kb
from openceres.kb.tables.choosing import Source
from openceres.kb.tables.updating import definition_of
from openceres.kb.tables.views import view_name
from openceres.site.home import Home
from openceres.site.mistakes import suggest
from openceres.site.page_types import type_key
from openceres.site.tables import Table, load_table, place_in, table_path
from openceres.store.database import Connection, identifier, literal, scalar

_SOURCES = "SELECT site, column_name, kind, predicate, section FROM table_sources WHERE table_name = ? ORDER BY rank"
_PAGE_TYPES = """
SELECT page_type FROM triples WHERE list_contains(?::VARCHAR[], site)
UNION SELECT page_type FROM records WHERE list_contains(?::VARCHAR[], site)
ORDER BY page_type
"""


class ColumnOnSite(NamedTuple):
    """Of the site's `rows`, so many are `filled`."""

    site: str
    column: str
    sources: list[Source]
    filled: int
    rows: int
    example: str | None
    page_types: list[str]


@contextmanager
def reading_table(home: Home, name: str, sites: Sequence[str] = ()) -> Iterator[pa.RecordBatchReader]:
    with opened_table(home, name) as (db, _, published):
        if unknown := [site for site in sites if site not in published]:
            raise InputError(f"The table {name} has no site {unknown[0]}. It has: {', '.join(published) or 'none'}.")
        query = f"FROM {view_name(name)}" + (f" WHERE site IN ({', '.join(map(literal, sites))})" if sites else "")
        yield db.sql(query).to_arrow_reader(10_000)


def describe_table(home: Home, name: str) -> list[ColumnOnSite]:
    with opened_table(home, name) as (db, table, published):
        sources = defaultdict(list)
        for site, column, kind, predicate, section in db.execute(_SOURCES, [name]).fetchall():
            sources[site, column].append(Source(kind, predicate, tuple(section)))
        of_sites = (
            "SELECT site, list(page_type ORDER BY page_type) FROM table_page_types WHERE table_name = ? GROUP BY site"
        )
        types = dict(db.execute(of_sites, [name]).fetchall())
        measures = ", ".join(f"(count({own}), mode({own}::VARCHAR))" for own in map(identifier, table.columns))
        query = f"SELECT site, count(*), [{measures}] FROM {view_name(name)} GROUP BY site"
        found = {site: (rows, cells) for site, rows, cells in db.execute(query).fetchall()}
    return [
        ColumnOnSite(site, column, sources[site, column], filled, rows, example, types.get(site, []))
        for site in published
        for rows, cells in [found.get(site, (0, [(0, None)] * len(table.columns)))]
        for column, (filled, example) in zip(table.columns, cells, strict=True)
    ]


@contextmanager
def opened_table(home: Home, name: str) -> Iterator[tuple[Connection, Table, list[str]]]:
    """With those of the table's sites that are published."""
    table = load_table(home, name)
    # The view may be that of an earlier file, until a run that is being published lets go of the KB.
    with open_kb(home, wait=True) as db, explaining_damage(home.kb_path):
        if scalar(db, "SELECT definition FROM table_files WHERE name = ?", [name]) != definition_of(table):
            raise OpenCeresError(f"The KB could not take the table {name} as it is now. Check that it can be written.")
        published = published_sites(db)
        known = [*published, *(path.stem for path in home.sites_dir.glob("*.yaml"))]
        for position, site in enumerate(table.sites):
            if site not in known:
                place = place_in(table_path(home, name), "sites", position)
                raise InputError(f"{place}: there is no site {site}.{suggest(site, known)} Remove it, or add the site.")
        taken = list(filter(table.takes, published))
        # A site that has yet to publish may bring the type.
        if table.page_types and all(site in published for site in known if table.takes(site)):
            _check_page_types(db, table, taken, table_path(home, name))
        yield db, table, taken


def _check_page_types(db: Connection, table: Table, sites: Sequence[str], path: Path) -> None:
    known = [own for (own,) in db.execute(_PAGE_TYPES, [sites, sites]).fetchall()]
    for position, wanted in enumerate(table.page_types):
        if known and type_key(wanted) not in map(type_key, known):
            raise InputError(
                f"{place_in(path, 'page_types', position)}: no site has the page type {wanted}."
                f"{suggest(wanted, known)} Choose among {', '.join(known)}."
            )
