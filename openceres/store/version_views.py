"""A published version's files as DuckDB views."""

from pathlib import Path

from openceres.store.base import Store
from openceres.store.database import Connection, run_script, view_parquet
from openceres.store.versions import Version


def view_version(db: Connection, store: Store, version: Version | None, prefix: str = "old") -> None:
    """Shows a version as the views `old_spans`, `old_pages` and `old_blobs`. No version gives empty ones."""
    if version is None:
        run_script(db, "publish/empty_version")
        return
    view_spans(db, f"{prefix}_spans", store.local_copy(version.file_key("spans")))
    for table in ("pages", "blobs"):
        view_parquet(db, f"{prefix}_{table}", store.local_copy(version.file_key(table)))


def view_spans(db: Connection, name: str, path: Path) -> None:
    """A version's facts with the present format's columns, whichever format its file has."""
    view_parquet(db, f"stored_{name}", path)
    run_script(db, "kb/upgrade_facts")
    db.execute(f"CREATE TEMP VIEW {name} AS FROM upgraded('stored_{name}')")
