"""A published version's files as DuckDB views."""

from typing import get_args

from openceres.store.base import Store
from openceres.store.database import Connection, run_script, view_parquet
from openceres.store.versions import Version, VersionTable


def view_version(db: Connection, store: Store, version: Version | None, prefix: str = "old") -> None:
    """Shows a version as the views `old_spans`, `old_pages` and `old_blobs`. No version gives empty ones."""
    if version is None:
        run_script(db, "publish/empty_version")
        return
    for table in get_args(VersionTable):
        view_parquet(db, f"{prefix}_{table}", store.local_copy(version.file_key(table)))
