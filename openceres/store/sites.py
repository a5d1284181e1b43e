"""All that the store has of a site: its size, and renaming and removing it."""

import hashlib
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import PurePosixPath

from pydantic import ValidationError

from openceres.store.base import DamagedFileError, Entry, MissingObjectError, Store
from openceres.store.keys import manifests_folder, site_folder
from openceres.store.retention import delete_unused_packs
from openceres.store.runs import RunRecord, list_runs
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
    store.write(f"{_copies_folder(old)}/{new}", b"")
    # Runs are listed by the time of their last change, so the copies are made in that order.
    for entry in sorted(site_entries(store, old), key=lambda entry: entry.modified):
        key = new_folder + entry.key.removeprefix(old_folder)
        if str(PurePosixPath(entry.key).parent) == f"{old_folder}/runs":
            with suppress(ValidationError):
                record = RunRecord.model_validate_json(store.read(entry.key)).model_copy(update={"site": new})
                store.write(key, record.model_dump_json(indent=1).encode())
        elif entry.key.startswith(f"{old_folder}/") and not entry.key.startswith(f"{_copies_folder(old)}/"):
            store.copy(entry.key, key)
    for version in versions:
        renamed = {
            "site": new,
            "folder": new_folder + version.folder.removeprefix(old_folder),
            "former_names": [*version.former_names, old],
        }
        store.delete(f"{_REMOVALS}/{removal_mark(new, version.first_published_at)}")
        version.model_copy(update=renamed).claim(store)


def delete_site(store: Store, site: str, renamed_to: str | None = None) -> None:
    """Manifests go first, from the oldest, so that the site is either published as it was or not at all."""
    entries = site_entries(store, site)
    for note in (entry.key for entry in entries if entry.key.startswith(f"{_copies_folder(site)}/")):
        if (name := PurePosixPath(note).name) != renamed_to:
            _delete_unfinished_copy(store, site, name, entries)
    for entry in entries:
        store.delete(entry.key)
    store.delete_folder(manifests_folder(site))
    store.delete_folder(site_folder(site))


def _copies_folder(site: str) -> str:
    """It has an empty object for each name under which a renaming has begun to copy the site."""
    return f"{site_folder(site)}/copies"


def _delete_unfinished_copy(store: Store, site: str, name: str, originals: list[Entry]) -> None:
    """A finished copy is published, and shows as a site. What a later site of that name has stored is its own."""
    version = current_version(store, name)
    if version and version.former_names[-1:] == [site]:
        return
    copies = {site_folder(name) + entry.key.removeprefix(site_folder(site)) for entry in originals}
    entries = site_entries(store, name)
    if copies.issuperset(entry.key for entry in entries):
        store.delete_folder(site_folder(name))
        return
    # Only these have random names, which the later site cannot have come to use.
    folders = tuple(f"{site_folder(name)}/{folder}/" for folder in ("runs", "versions", "actions"))
    for entry in entries:
        if entry.key in copies and entry.key.startswith(folders):
            store.delete(entry.key)
    if runs := list_runs(store, name):
        delete_unused_packs(store, name, runs, list_versions(store, name))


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
