"""Keeping a home's kb.duckdb at the store's current versions, and opening it."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
from filelock import Timeout

from openceres._logs import get_logger
from openceres.errors import InputError, OpenCeresError
from openceres.kb.drafts import distrust, idle_spare, is_stamped
from openceres.kb.file import (
    FactTable,
    attach_kb,
    drop_site,
    explaining_damage,
    first_publications,
    held_versions,
    is_damaged,
    is_outdated,
    published_sites,
    read_kb,
    replace_site,
    rewriting,
    select_facts,
    writer_lock,
)
from openceres.kb.moments import end_of
from openceres.kb.tables.updating import TableFiles
from openceres.site.home import Home
from openceres.site.tables import load_tables
from openceres.store.base import DamagedFileError, StoreError
from openceres.store.database import Connection, scalar, script
from openceres.store.sites import removal_mark, removal_marks
from openceres.store.versions import Version, current_numbers, read_version

log = get_logger(__name__)

# So many facts are copied in the time that it takes to add one.
_COPIES_PER_FACT = 50


def open_kb(home: Home, wait: bool = False) -> Connection:
    """Read-only. The connection goes on seeing the KB as it was when opened."""
    try:
        with explaining_damage(home.kb_path):
            exists = catch_up(home, wait)
    except (StoreError, OSError) as error:
        if not (exists := home.kb_path.exists()):
            raise
        log.warning("Reading %s as it is, which may be out of date. %s", home.kb_path, error)
    if not exists:
        raise InputError(f"Nothing is published in {home.root} yet. Start with `openceres run SOURCE`, or give --home.")
    return read_kb(home.kb_path)


@contextmanager
def querying(home: Home, sql: str) -> Iterator[pa.RecordBatchReader]:
    with open_kb(home) as db, _explaining_query(), explaining_damage(home.kb_path):
        if not db.extract_statements(sql):
            raise InputError("The query is empty. Try: FROM current_triples LIMIT 10")
        # A statement such as COPY has no result.
        result: duckdb.DuckDBPyRelation | None = db.sql(sql)
        yield pa.table({}).to_reader() if result is None else result.to_arrow_reader(10_000)


@contextmanager
def _explaining_query() -> Iterator[None]:
    try:
        yield
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        raise InputError(
            f"{error}\nThe KB is read-only. Its facts are in current_triples and current_records."
        ) from None
    except duckdb.Error as error:
        raise OpenCeresError(str(error)) from None


@contextmanager
def reading_facts(
    home: Home, table: FactTable, site: str | Sequence[str] | None, as_of: str | date | None
) -> Iterator[pa.RecordBatchReader]:
    moment = None if as_of is None else end_of(as_of)
    sites = [site] if isinstance(site, str) else list(dict.fromkeys(site or ()))
    with reading_sites(home, sites) as db:
        yield select_facts(db, table, sites, moment)


@contextmanager
def reading_sites(home: Home, wanted: Sequence[str]) -> Iterator[Connection]:
    """The KB, if it has all of these sites."""
    with open_kb(home) as db, explaining_damage(home.kb_path):
        sites = published_sites(db)
        if unknown := [site for site in wanted if site not in sites]:
            raise InputError(f"No site named {unknown[0]} is published. The KB has: {', '.join(sites) or 'none'}.")
        yield db


def catch_up(home: Home, wait: bool = False) -> bool:
    """Whether there is a KB. It lags when another host has published, or when a run was killed as it published.

    Unless told to `wait`, a reader waits for a writer only if there is nothing to read yet in the present format.
    """
    outdated = is_outdated(home.kb_path)
    if outdated or _newer_versions(home) or _removed_elsewhere(home) or _has_other_tables(home):
        try:
            update_kb(home, wait=wait or outdated or not home.kb_path.exists())
        except Timeout:
            return True
    return home.kb_path.exists()


def update_kb(home: Home, published: Version | None = None, wait: bool = True, removed: str | None = None) -> None:
    """`published` replaces a version of its site that came from another store, whatever their numbers."""
    home.root.mkdir(parents=True, exist_ok=True)
    with writer_lock(home.kb_path).acquire(timeout=-1 if wait else 0):
        gone = _removed_elsewhere(home) | ({removed} & held_versions(home.kb_path).keys() if removed else set())
        numbers = _newer_versions(home, gone)
        if published and published.site not in numbers:
            number = current_numbers(home.store)[published.site]
            run_id = read_version(home.store, published.site, number).run_id
            if held_versions(home.kb_path)[published.site] != (number, run_id):
                numbers[published.site] = number
        versions = list(_whole_versions(home, numbers, published))
        if not (versions or gone or is_outdated(home.kb_path) or _has_other_tables(home)):
            return
        new_sites = {version.site for version, _, _ in versions}
        spare, behind = (None, []) if gone else _spare(home, new_sites)
        finish = partial(TableFiles(*load_tables(home)).update, new_sites=new_sites)
        with rewriting(home.kb_path, bool(gone), gone | new_sites, finish, spare) as db:
            for site in gone:
                drop_site(db, site)
            for version, spans, pages in (*behind, *versions):
                replace_site(db, version, spans, pages)


def repair_kb(home: Home) -> None:
    """All sites share the file, so a damaged one is built again rather than left to stop them all."""
    if not is_damaged(home.kb_path):
        return
    with writer_lock(home.kb_path):
        # Another run may have fixed it meanwhile.
        if not is_damaged(home.kb_path):
            return
        kept = home.kb_path.replace(f"{home.kb_path}.damaged")
        distrust(home.kb_path)
    log.warning("%s is damaged, and is built again from the store. You may delete %s.", home.kb_path, kept)
    update_kb(home)


def _spare(home: Home, replaced: Collection[str]) -> tuple[Path | None, list[tuple[Version, Path, Path]]]:
    """The KB's spare, and the other versions that it lacks, where adding those is less work than copying the KB."""
    path = home.kb_path
    if not (is_stamped(path) and (spare := idle_spare(path))) or is_outdated(path):
        return None, []
    with suppress(OpenCeresError, duckdb.Error), read_kb(path) as db:
        attach_kb(db, "spare", spare)
        if scalar(db, script("kb/spare_fits")):
            lacking = (
                "SELECT site, version, run_id, facts FROM sites ANTI JOIN spare.sites USING (site, version, run_id)"
            )
            rows = [row for row in db.execute(lacking).fetchall() if row[0] not in replaced]
            if _COPIES_PER_FACT * sum(facts for *_, facts in rows) <= scalar(db, "SELECT sum(facts) FROM sites"):
                behind = list(_whole_versions(home, {site: number for site, number, *_ in rows}, None))
                if [version.run_id for version, _, _ in behind] == [run_id for _, _, run_id, _ in rows]:
                    return spare, behind
    return None, []


def _whole_versions(
    home: Home, numbers: dict[str, int], published: Version | None
) -> Iterator[tuple[Version, Path, Path]]:
    """Each with its files of facts and pages. One site's damaged files must not keep the others out of the KB."""
    for site, number in numbers.items():
        try:
            version = read_version(home.store, site, number)
            yield version, version.file(home.store, "spans"), version.file(home.store, "pages")
        except DamagedFileError as error:
            if published and published.site == site:
                raise
            log.warning("The KB lacks version %d of %s. %s", number, site, error)


def _has_other_tables(home: Home) -> bool:
    return home.kb_path.exists() and TableFiles(*load_tables(home)).differ_from(home.kb_path)


def _newer_versions(home: Home, gone: Collection[str] = ()) -> dict[str, int]:
    held = {site: number for site, (number, _) in held_versions(home.kb_path).items() if site not in gone}
    return {site: number for site, number in current_numbers(home.store).items() if number > held.get(site, 0)}


def _removed_elsewhere(home: Home) -> set[str]:
    if not (home.kb_path.exists() and (marks := removal_marks(home.store))):
        return set()
    return {site for site, first in first_publications(home.kb_path).items() if removal_mark(site, first) in marks}
