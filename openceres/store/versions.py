"""A site's published versions. Their files never change, and publishing creates the next numbered manifest."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from openceres.errors import InputError
from openceres.store.base import DamagedFileError, MissingObjectError, Store
from openceres.store.keys import MANIFESTS, manifests_folder, models_folder

VersionTable = Literal["spans", "pages", "blobs"]


class Version(BaseModel):
    """`model` is the id of the detail model, and `approach` the kind and method that it was published with.

    `digest` is equal for versions with the same current facts. A rollback's version `restores` an earlier one.
    `id_name` goes into the site's ids, and stays when it is renamed. `first_published_at` may be unknown.
    `taught` has the rules of the site file's fields, and `ruled_labels` the labels that its `predicates` name.
    """

    format: int
    site: str
    number: int
    run_id: str
    extraction: str
    published_at: datetime
    folder: str
    model: str | None
    approach: str
    pages: int
    pages_read: int
    facts: int
    added: int
    retired: int
    renamed: int = 0
    digest: str
    restores: int | None = None
    checksums: dict[str, str]
    taught: dict[str, dict[str, Any]] = {}
    ruled_labels: list[str] = []
    model_file: str | None = None
    id_name: str
    former_names: list[str] = []
    first_published_at: datetime | None = None
    linking: dict[str, Any] = {}

    def file_key(self, table: VersionTable) -> str:
        return f"{self.folder}/{table}.parquet"

    @property
    def model_key(self) -> str:
        """Versions share the file of a model that is unchanged."""
        return f"{models_folder(self.site)}/{self.model_file}"

    @property
    def key(self) -> str:
        return _manifest_key(self.site, self.number)

    def file(self, store: Store, table: VersionTable) -> Path:
        """A local copy that is known to be whole. Damage inside Parquet would show late, or as other facts."""
        with suppress(MissingObjectError):
            if path := store.checked_copy(self.file_key(table), lambda path: checksum(path) == self.checksums[table]):
                return path
        raise DamagedFileError(store, self.file_key(table), _remedy(self.key))

    def claim(self, store: Store) -> bool:
        """Make this the current version, unless another run took its number first."""
        return store.create(self.key, self.model_dump_json(indent=1).encode())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def model_file_name(model: bytes) -> str:
    return f"{hashlib.sha256(model).hexdigest()[:32]}.json"


def _remedy(manifest: str) -> str:
    return f"Restore it from a backup. Or delete {manifest} to go back to the version before, and run the site again."


def _read_manifest(store: Store, site: str, number: int) -> Version:
    key = _manifest_key(site, number)
    try:
        return Version.model_validate_json(store.read(key))
    except ValidationError as error:
        if any(fault["loc"] == ("format",) for fault in error.errors()):
            remedy = f"If it is only not migrated, delete {store}/format.json, and run again. Otherwise: {_remedy(key)}"
            raise DamagedFileError(store, key, remedy) from None
        raise DamagedFileError(store, key, _remedy(key)) from None


def read_version(store: Store, site: str, number: int) -> Version:
    try:
        return _read_manifest(store, site, number)
    except MissingObjectError:
        raise InputError(f"Site {site} has no version {number}. `openceres site versions {site}` lists them.") from None


def current_version(store: Store, site: str) -> Version | None:
    return next(newest_first(store, site), None)


def list_versions(store: Store, site: str) -> list[Version]:
    """Newest first, as far back as they are kept."""
    return list(newest_first(store, site))


def newest_first(store: Store, site: str) -> Iterator[Version]:
    for _, number in reversed(_numbers(store, manifests_folder(site))):
        with suppress(MissingObjectError):
            yield _read_manifest(store, site, number)


def current_numbers(store: Store) -> dict[str, int]:
    """Every published site's current version, from one listing."""
    return dict(_numbers(store, MANIFESTS))


def _numbers(store: Store, folder: str) -> list[tuple[str, int]]:
    try:
        paths = [PurePosixPath(entry.key) for entry in store.entries(folder)]
    except MissingObjectError:
        return []
    return sorted((path.parent.name, int(path.stem)) for path in paths if path.stem.isdigit())


def _manifest_key(site: str, number: int) -> str:
    return f"{manifests_folder(site)}/{number:08}.json"
