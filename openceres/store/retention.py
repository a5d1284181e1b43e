"""Pruning a site's old runs and versions. History lives on in the newest version, with every page that it cites."""

from datetime import timedelta
from pathlib import PurePosixPath

import duckdb

from openceres.store.base import DamagedFileError, Store, utc_now
from openceres.store.database import connect, view_parquet
from openceres.store.keys import models_folder, versions_folder
from openceres.store.packs import packs_folder
from openceres.store.runs import RunRecord, list_runs
from openceres.store.versions import Version, list_versions

# A run that has been silent for this long was killed.
_PATIENCE = timedelta(days=2)


def prune(store: Store, site: str, keep: int) -> None:
    runs = list_runs(store, site)
    if len(runs) <= keep:
        return
    going_on = [run for run in runs if run.status == "running" and utc_now() - run.updated_at < _PATIENCE]
    kept_runs = runs[:keep] + [run for run in runs[keep:] if run in going_on]
    for run in runs:
        if run not in kept_runs:
            store.delete_folder(run.folder)
            store.delete(f"{run.folder}.json")
    versions = list_versions(store, site)
    oldest_base = min((run.base or 0 for run in going_on), default=versions[0].number)
    kept_versions = [version for n, version in enumerate(versions) if n < keep or version.number >= oldest_base]
    for version in versions[len(kept_versions) :]:
        store.delete(version.key)
    _delete_older_version_files(store, site, kept_versions)
    # A run under way may have packs or a model that nothing refers to yet.
    if not going_on:
        _delete_unused_models(store, site, kept_versions)
        delete_unused_packs(store, site, kept_runs, kept_versions)


def _delete_older_version_files(store: Store, site: str, kept: list[Version]) -> None:
    """Those of runs killed as they published go too."""
    folders = {PurePosixPath(entry.key).parent for entry in store.entries(versions_folder(site))}
    for folder in folders:
        if int(folder.name.partition("-")[0]) < kept[-1].number:
            store.delete_folder(str(folder))


def _delete_unused_models(store: Store, site: str, kept: list[Version]) -> None:
    used = {version.model_key for version in kept}
    for entry in store.entries(models_folder(site)):
        if entry.key not in used and entry.modified < kept[0].published_at:
            store.delete(entry.key)


def delete_unused_packs(store: Store, site: str, runs: list[RunRecord], versions: list[Version]) -> None:
    used = set[str]()
    oldest_run = min(run.started_at for run in runs)
    old_packs = [entry.key for entry in store.entries(packs_folder(site)) if entry.modified < oldest_run]
    unused = {PurePosixPath(key).stem: key for key in old_packs}
    with connect(None) as db:
        for version in versions:
            if unused.keys() <= used:
                return
            view_parquet(db, f"blobs_{version.number}", version.file(store, "blobs"))
            used |= {pack for (pack,) in db.execute(f"SELECT DISTINCT pack FROM blobs_{version.number}").fetchall()}
    for run in runs:
        if run.ran("crawl") and not unused.keys() <= used:
            used |= _packs_of(store, run)
    for pack in unused.keys() - used:
        store.delete(unused[pack])


def _packs_of(store: Store, run: RunRecord) -> set[str]:
    try:
        with connect(store.local_copy(run.file_key("crawl")), read_only=True) as db:
            return {pack for (pack,) in db.execute("SELECT DISTINCT pack FROM blobs").fetchall()}
    except duckdb.Error:
        raise DamagedFileError(store, run.file_key("crawl"), f"Delete that run's record, {run.folder}.json.") from None
