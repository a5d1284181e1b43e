"""Making an earlier version's facts current again."""

from dataclasses import replace
from datetime import timedelta

from openceres.errors import InputError
from openceres.kb.file import writer_lock
from openceres.kb.publishing import Release, build_version
from openceres.kb.reading import update_kb
from openceres.site.home import Home
from openceres.store.base import utc_now
from openceres.store.database import connect, run_script
from openceres.store.version_views import view_version
from openceres.store.versions import Version, current_version, list_versions, read_version


def roll_back(home: Home, site: str, number: int | None = None) -> Version:
    """Publishes a new version with the facts, pages and model of an earlier one. History keeps what lay between.

    Without a number, it goes back to before the facts last changed, and further back each time.
    """
    store = home.store
    target = before_last_change(home, site) if number is None else read_version(store, site, number)
    store.prepare_to_write()
    home.root.mkdir(parents=True, exist_ok=True)
    model_json = store.read(target.model_key) if target.model else None
    release = Release(site, "rollback", "", target.approach, target.model, model_json, target.pages_read)
    release = replace(
        release, restores=target.restores or target.number, taught=target.taught, ruled_labels=target.ruled_labels
    )
    with writer_lock(home.kb_path):
        return _publish_again(home, target, release)


def _publish_again(home: Home, target: Version, release: Release) -> Version:
    store, site = home.store, target.site
    while True:
        current = current_version(store, site) or target
        with home.scratch() as folder, connect(folder / "rollback.duckdb") as db:
            run_script(db, "stages/publish")
            view_version(db, store, target, "restored")
            view_version(db, store, current, "present")
            now = max(utc_now(), current.published_at + timedelta(microseconds=1))
            run_script(db, "publish/seen_by_rollback", now=now)
            version = build_version(home, db, current, release)
        if version.claim(store):
            update_kb(home, version)
            return version
        store.delete_folder(version.folder)


def before_last_change(home: Home, site: str) -> Version:
    versions = list_versions(home.store, site)
    if not versions:
        raise InputError(f"{site} has never been published. `openceres site list` shows the sites.")
    current = versions[0]
    for version in versions:
        if version.number < (current.restores or current.number) and version.digest != current.digest:
            return version
    raise InputError(f"No earlier version of {site} with other facts is kept. See `openceres site versions {site}`.")
