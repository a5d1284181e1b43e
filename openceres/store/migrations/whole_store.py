"""Bringing a whole store to the present format, site by site. After a kill, the next process goes on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path, PurePosixPath

import duckdb

from openceres._logs import get_logger
from openceres._wording import count
from openceres.errors import InputError
from openceres.store.base import STORE_FORMAT, DamagedFileError, FormatMark, MissingObjectError, Store, StoreError
from openceres.store.keys import MANIFESTS, SITES, manifests_folder, site_folder
from openceres.store.lease import leasing
from openceres.store.migrations.objects import migrate_stage_file, migrate_version

log = get_logger(__name__)

Scratch = Callable[[], AbstractContextManager[Path]]


def migrate(store: Store, scratch: Scratch) -> None:
    """Waits for any other host that is at it."""
    if _work_left(store) is None:
        return
    try:
        with leasing(store, "migrating"):
            if (mark := _work_left(store)) is not None:
                _migrate_sites(store, mark, scratch)
    except (StoreError, InputError, OSError, duckdb.Error) as error:
        raise StoreError(
            f"The store {store} could not be brought to format {STORE_FORMAT}: {error}\n"
            "Check its free space, that of the home, and the right to write. Then run again. Nothing was lost."
        ) from error


def _work_left(store: Store) -> FormatMark | None:
    mark = store.format_mark()
    if mark and mark.format == STORE_FORMAT:
        return mark if mark.unmigrated else None
    # A store that has lost its mark may have objects of any format.
    sites = sorted(_sites(store))
    return FormatMark(format=STORE_FORMAT, unmigrated=sites) if mark or sites else None


def _migrate_sites(store: Store, mark: FormatMark, scratch: Scratch) -> None:
    log.warning("Bringing %s in %s to format %d.", count(len(mark.unmigrated), "site"), store, STORE_FORMAT)
    # The mark comes first, so that an earlier release never meets a store that is half migrated.
    store.write_mark(mark)
    for site in list(mark.unmigrated):
        _migrate_runs(store, site, scratch)
        if _migrate_versions(store, site, scratch):
            mark.unmigrated.remove(site)
            store.write_mark(mark)


def _migrate_runs(store: Store, site: str, scratch: Scratch) -> None:
    for key in _keys(store, f"{site_folder(site)}/runs"):
        if key.endswith(".duckdb"):
            try:
                with scratch() as folder, suppress(MissingObjectError):
                    migrate_stage_file(store, key, folder)
            except DamagedFileError as error:
                log.warning("%s", error)


def _migrate_versions(store: Store, site: str, scratch: Scratch) -> bool:
    """Whether all were whole. A damaged one must not keep the others back, and is tried again by each process."""
    are_whole = True
    for key in _keys(store, manifests_folder(site)):
        try:
            with scratch() as folder:
                migrate_version(store, key, folder)
        except DamagedFileError as error:
            log.warning("%s", error)
            are_whole = False
    return are_whole


def _sites(store: Store) -> set[str]:
    paths = (PurePosixPath(key) for folder in (MANIFESTS, SITES) for key in _keys(store, folder))
    return {path.parts[1] for path in paths if len(path.parts) > 2}


def _keys(store: Store, folder: str) -> list[str]:
    try:
        return [entry.key for entry in store.entries(folder)]
    except MissingObjectError:
        return []
