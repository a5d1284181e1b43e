"""All that the store has of a site: its size, and renaming and removing it."""

import hashlib
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import PurePosixPath

from pydantic import ValidationError

from openceres.store.base import DamagedFileError, Entry, MissingObjectError, Store
from openceres.store.keys import manifests_folder, site_folder
from openceres.store.runs import RunRecord
from openceres.store.versions import Version, current_numbers, current_version, list_versions

_REMOVALS = "removed"


def site_entries(store: Store, site: str) -> list[Entry]:
    try:
        return store.entries(manifests_folder(site)) + store.entries(site_folder(site))
    except MissingObjectError:
        return []


def free_id_name(store: Store, site: str) -> str:
    """What goes into a new site's ids: its name, unless a renamed site still has that in its own."""
    taken = set()
    for other in current_numbers(store).keys() - {site}:
        with suppress(DamagedFileError):
            if version := current_version(store, other):
                taken.add(version.id_name)
    return next(name for number in count() if (name := f"{site}~{number}" if number else site) not in taken)


def copy_site(store: Store, old: str, new: str) -> None:
    """Manifests come last, so the new name is published only when it is whole. Repeating it does no harm."""
    versions = list_versions(store, old)
    old_folder, new_folder = site_folder(old), site_folder(new)
    # Runs are listed by the time of their last change, so the copies are made in that order.
    for entry in sorted(site_entries(store, old), key=lambda entry: entry.modified):
        key = new_folder + entry.key.removeprefix(old_folder)
        if str(PurePosixPath(entry.key).parent) == f"{old_folder}/runs":
            with suppress(ValidationError):
                record = RunRecord.model_validate_json(store.read(entry.key)).model_copy(update={"site": new})
                store.write(key, record.model_dump_json(indent=1).encode())
        elif entry.key.startswith(f"{old_folder}/"):
            store.copy(entry.key, key)
    for version in versions:
        renamed = {
            "site": new,
            "folder": new_folder + version.folder.removeprefix(old_folder),
            "former_names": [*version.former_names, old],
        }
        store.delete(f"{_REMOVALS}/{removal_mark(new, version.first_published_at)}")
        version.model_copy(update=renamed).claim(store)


def delete_site(store: Store, site: str) -> None:
    """Manifests go first, from the oldest, so that the site is either published as it was or not at all."""
    for entry in site_entries(store, site):
        store.delete(entry.key)
    store.delete_folder(manifests_folder(site))
    store.delete_folder(site_folder(site))


def note_removal(store: Store, version: Version) -> None:
    """Tells other homes to drop the site. That its manifests are missing would not: they may only be lost."""
    store.write(f"{_REMOVALS}/{removal_mark(version.site, version.first_published_at)}", b"")


def removal_marks(store: Store) -> set[str]:
    try:
        return {PurePosixPath(entry.key).name for entry in store.entries(_REMOVALS)}
    except MissingObjectError:
        return set()


def removal_mark(site: str, first_published_at: datetime | None) -> str:
    """Says nothing of the site, and does not fit a later one of the same name."""
    return hashlib.sha256(f"{site} {first_published_at}".encode()).hexdigest()[:32]
