"""kb.duckdb. A writer changes a copy and renames it into place, so readers neither wait nor see half a run."""

import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Literal

import duckdb
import pyarrow as pa
from filelock import FileLock

from openceres.errors import InputError, OpenCeresError
from openceres.kb.drafts import begin_draft, distrust, is_stamped, put_in_place
from openceres.kb.linking.linker import link_site, linking, unlink_site
from openceres.store.database import (
    LITTLE_MEMORY,
    Connection,
    attach,
    connect,
    dicts,
    limit_memory,
    literal,
    run_script,
    scalar,
    schema_of,
    script,
    view_parquet,
)
from openceres.store.migrations.kb_file import EARLIER_TABLES, view_earlier_kb
from openceres.store.model import fingerprint
from openceres.store.versions import Version

KB_FORMAT = 3
_SCHEMA = ("kb/pair_changes", "kb/schema", "kb/readings", "linking/schema", "tables/schema")

FactTable = Literal["triples", "records"]


class DamagedKbError(OpenCeresError):
    def __init__(self, path: Path, cause: Exception) -> None:
        super().__init__(
            f"{path} cannot be read: {cause}\n"
            "If it is damaged, delete it: the next command builds it again from the store."
        )


def read_kb(path: Path) -> Connection:
    db = connect(None)
    try:
        attach_kb(db, "kb", path)
        db.execute("USE kb")
        _check_format(db, path)
    except BaseException:
        db.close()
        raise
    return db


def attach_kb(db: Connection, name: str, path: Path) -> None:
    try:
        attach(db, name, path)
    except duckdb.Error as error:
        if "lock" not in str(error).replace(str(path), "").lower().split():
            raise DamagedKbError(path, error) from None
        # DuckDB opens files for writing unless told otherwise, and an analyst's session must not stop the night's runs.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".reading-") as folder:
            attach(db, name, Path(shutil.copy(path, folder)))


@contextmanager
def explaining_damage(path: Path) -> Iterator[None]:
    """DuckDB checks a block only as it reads it, so damage can show in any query."""
    try:
        yield
    except (duckdb.Error, OSError) as error:
        if any(sign in str(error) for sign in ("Corrupt database file", f'enough bytes from file "{path}"')):
            distrust(path)
            raise DamagedKbError(path, error) from None
        raise


def is_damaged(path: Path) -> bool:
    """Reads every block, unless the file is as it was written. One that is no KB, or of a newer format, is refused."""
    if not path.exists():
        return False
    try:
        with explaining_damage(path), read_kb(path) as db:
            limit_memory(db, LITTLE_MEMORY)
            for table in () if is_stamped(path) else _tables(db):
                db.execute(f"SELECT max(hash(COLUMNS(*))) FROM query_table({literal(table)})").fetchall()
    except DamagedKbError:
        return True
    return False


def held_versions(path: Path) -> dict[str, tuple[int, str]]:
    """The number and run id of each site's version. In an outdated file it is 0, so that any in the store is newer."""
    if not path.exists():
        return {}
    with read_kb(path) as db:
        rows = db.execute("SELECT site, if(?, 0, version), run_id FROM sites", [_is_outdated(db)]).fetchall()
    return {site: (number, run_id) for site, number, run_id in rows}


def first_publications(path: Path) -> dict[str, datetime | None]:
    with connect(None) as db:
        attach_kb(db, "earlier", path)
        view_earlier_kb(db)
        return dict(db.execute("SELECT site, first_published_at FROM earlier_site_origins").fetchall())


def is_outdated(path: Path) -> bool:
    """Whether an earlier OpenCeres made the file. `rewriting` brings it up to the present one."""
    if not path.exists():
        return False
    with read_kb(path) as db:
        return _is_outdated(db)


def _is_outdated(db: Connection) -> bool:
    return dicts(db, "FROM kb_format")[0].get("layout") != _layout()


@cache
def _layout() -> str:
    return fingerprint(*map(script, (*_SCHEMA, "tables/cells")))


def writer_lock(path: Path) -> FileLock:
    """The system releases it when its holder dies. A thread that holds it may take it again."""
    return FileLock(f"{path}.lock", is_singleton=True)


@contextmanager
def rewriting(
    path: Path, compact: bool, replacing: Collection[str], finish: Callable[[Connection], None], spare: Path | None
) -> Iterator[Connection]:
    """Hold `writer_lock` around this. Copying the file is much faster than building it anew.

    An outdated file is built anew, without the sites that the caller is `replacing`. The draft is given to `finish`
    once its sites are linked. Where it is the `spare`, the caller replaces the sites in which that is behind.
    """
    draft = path.with_name(f".{path.name}.draft")
    _discard(draft)
    try:
        outdated = is_outdated(path)
        if copied := path.exists() and not outdated:
            begin_draft(path, draft, spare)
        with _writing(draft, is_new=not copied) as db:
            with linking(db):
                if outdated:
                    _take_over(db, path, replacing)
                elif spare:
                    _take_choices(db, path)
                elif copied and not is_stamped(path):
                    # Someone else may have changed the facts, so each site's next run writes its own again.
                    db.execute("DELETE FROM site_contents")
                yield db
            finish(db)
        if compact:
            _compact(draft)
        # A site that is removed must be gone from the disk too.
        put_in_place(draft, path, may_keep_spare=copied and not compact)
    except duckdb.Error:
        distrust(path)
        raise
    finally:
        _discard(draft)


def _take_choices(db: Connection, current: Path) -> None:
    """A table's choices of fields depend on those before, so they cannot be made again from the store."""
    attach_kb(db, "latest", current)
    for table in ("table_sources", "table_page_types"):
        db.execute(f"DELETE FROM {table}; INSERT INTO {table} FROM latest.{table}")
    db.execute("DETACH latest")


def _take_over(db: Connection, earlier: Path, without: Collection[str]) -> None:
    """The file may be all that is left of a site, as when it was copied without its store."""
    attach_kb(db, "earlier", earlier)
    view_earlier_kb(db)
    for table in EARLIER_TABLES:
        wanted = f"FROM earlier_{table} WHERE NOT list_contains(?::VARCHAR[], site)"
        db.execute(f"INSERT INTO {table} BY NAME {wanted}", [list(without)])
    run_script(db, "publish/empty_version")
    db.execute("CREATE TEMP VIEW site_pages AS FROM old_pages")
    for site, id_name in db.execute("SELECT site, id_name FROM site_origins").fetchall():
        link_site(db, site, id_name, {})
    db.execute("DROP VIEW site_pages")
    if scalar(
        db, "SELECT count(*) FROM duckdb_tables() WHERE database_name = 'earlier' AND table_name = 'table_sources'"
    ):
        db.execute("INSERT INTO table_sources BY NAME FROM earlier.table_sources")


def _compact(draft: Path) -> None:
    """Deleted rows stay in a file's blocks, so what is left is copied into a new one."""
    worn = draft.replace(f"{draft}.worn")
    with _writing(draft, is_new=True) as db:
        attach(db, "worn", worn)
        for table in _tables(db):
            db.execute(f"DELETE FROM {table}; INSERT INTO {table} FROM worn.{table}")
        views = "SELECT sql FROM duckdb_views() WHERE database_name = 'worn' AND schema_name = 'tables'"
        for (view,) in db.execute(views).fetchall():
            db.execute(view)


@contextmanager
def _writing(path: Path, is_new: bool) -> Iterator[Connection]:
    with connect(path) as db:
        # Several threads hold a large site's rows in memory to keep their order, and are no faster.
        db.execute("SET threads = 1; SET write_buffer_row_group_count = 1")
        for name in _SCHEMA if is_new else ():
            run_script(db, name, format=KB_FORMAT, layout=_layout())
        yield db
        db.execute("CHECKPOINT kb")


def _tables(db: Connection) -> list[str]:
    query = "SELECT schema_name || '.' || table_name FROM duckdb_tables() WHERE database_name = 'kb'"
    return [name for (name,) in db.execute(query).fetchall()]


def replace_site(db: Connection, version: Version, spans: Path, pages: Path) -> None:
    """On most nights its facts have only been seen again, and need no linking."""
    view_parquet(db, "spans", spans)
    view_parquet(db, "site_pages", pages)
    origin = version.model_dump(mode="json", include={"id_name", "former_names", "first_published_at", "linking"})
    names = {"site", "run_id", "published_at", "pages", "id_name", "former_names", "first_published_at"}
    content = fingerprint(scalar(db, script("kb/content")), origin)
    given = {"version": version.number, "content": content, **version.model_dump(include=names)}
    if content == scalar(db, "SELECT content FROM site_contents WHERE site = ?", [version.site]):
        run_script(db, "kb/renew_site", **given)
    else:
        drop_site(db, version.site)
        run_script(db, "kb/add_site", **given)
        link_site(db, version.site, version.id_name, version.linking)
    db.execute("DROP VIEW spans; DROP VIEW site_pages")


def drop_site(db: Connection, site: str) -> None:
    run_script(db, "kb/drop_site", site=site)
    unlink_site(db, site)


def published_sites(db: Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT site FROM sites ORDER BY site").fetchall()]


def select_facts(
    db: Connection, table: FactTable, chosen: Sequence[str], as_of: datetime | None
) -> pa.RecordBatchReader:
    """The facts current now or at a moment, by site and in page order, without holding them all in memory."""
    sites = published_sites(db)
    source = f"{table}_as_of({literal(as_of.isoformat())})" if as_of else f"current_{table}"

    def batches() -> Iterator[pa.RecordBatch]:
        for name in chosen or sites:
            yield from db.sql(f"FROM {source} WHERE site = {literal(name)}").to_arrow_reader(20_000)

    return pa.RecordBatchReader.from_batches(schema_of(db, table), batches())


def _check_format(db: Connection, path: Path) -> None:
    try:
        found = scalar(db, "SELECT format FROM kb_format")
    except duckdb.CatalogException:
        raise InputError(f"{path} is not an OpenCeres KB. Move it away, or choose another --home.") from None
    if found > KB_FORMAT:
        raise InputError(f"{path} has format {found}, and this OpenCeres reads up to {KB_FORMAT}. Upgrade it.")


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
    Path(f"{draft}.wal").unlink(missing_ok=True)
    Path(f"{draft}.worn").unlink(missing_ok=True)
    shutil.rmtree(f"{draft}.spill", ignore_errors=True)
