"""A published version's files as DuckDB views."""

from pathlib import PurePosixPath
from typing import get_args

import pyarrow as pa

from openceres.store.base import Store
from openceres.store.database import Connection, run_script, scalar, view_parquet
from openceres.store.packs import packs_folder
from openceres.store.versions import Version, VersionTable


def view_version(db: Connection, store: Store, version: Version | None, prefix: str = "old") -> None:
    """Shows a version as the views `old_spans`, `old_pages` and `old_blobs`. No version gives empty ones."""
    if version is None:
        run_script(db, "publish/empty_version")
        return
    for table in get_args(VersionTable):
        view_parquet(db, f"{prefix}_{table}", version.file(store, table))


def follow_moves(db: Connection, seen: str, condition: str = "true") -> None:
    """Renames the pages in `old_spans` and `old_pages` that have another name in the table `seen`."""
    db.execute(
        f"""CREATE TEMP TABLE moves AS
        SELECT old.page, seen.page AS successor FROM old_pages AS old JOIN {seen} AS seen USING (id_name)
        WHERE old.page <> seen.page AND {condition}"""
    )
    if scalar(db, "SELECT count(*) FROM moves"):
        run_script(db, "publish/follow_moves")


def hide_lost_blobs(db: Connection, store: Store, site: str) -> int:
    """Leaves out of `old_blobs` what lay in a pack that is gone or cut short. Counts the current pages among it."""
    packs = store.entries(packs_folder(site))
    names = pa.array([PurePosixPath(pack.key).stem for pack in packs], pa.string())
    db.register("packs", pa.table({"pack": names, "bytes": pa.array([pack.size for pack in packs], pa.int64())}))
    db.execute(
        "CREATE TEMP TABLE lost_blobs AS "
        "SELECT snapshot FROM old_blobs LEFT JOIN packs USING (pack) WHERE start + length > coalesce(bytes, 0)"
    )
    if scalar(db, "SELECT count(*) FROM lost_blobs"):
        run_script(db, "stages/crawl_lost_blobs")
    return int(scalar(db, "SELECT count(*) FROM old_pages SEMI JOIN lost_blobs USING (snapshot)"))
