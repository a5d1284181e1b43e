"""Changes of values: since a moment, or from one version of a site to the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

import pyarrow as pa

from openceres.kb.moments import start_of
from openceres.kb.reading import reading_sites
from openceres.site.home import Home
from openceres.store.database import Connection, literal, run_script, script

KINDS_OF_CHANGE = ("added", "removed", "changed")


@contextmanager
def reading_changes(home: Home, site: str | None, since: str | date) -> Iterator[pa.RecordBatchReader]:
    query = f"FROM changes_since({literal(start_of(since).isoformat())})"
    with reading_sites(home, [] if site is None else [site]) as db:
        yield db.sql(query if site is None else f"{query} WHERE site = {literal(site)}").to_arrow_reader(10_000)


def note_changes(db: Connection) -> None:
    """Fills the table `changes` from the views `once_current` and `now_current`."""
    run_script(db, "kb/pair_changes")
    db.execute(f"CREATE TABLE changes AS {script('publish/changes')}")
    db.execute("DROP MACRO TABLE paired_changes")


def count_changes(db: Connection) -> dict[str, int]:
    counts = dict(db.execute("SELECT change, count(*) FROM changes GROUP BY change").fetchall())
    return {kind: counts.get(kind, 0) for kind in KINDS_OF_CHANGE}
