"""A site's published versions. Their files never change, and publishing creates the next numbered manifest."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel

from openceres.errors import InputError
from openceres.store.base import MissingObjectError, Store
from openceres.store.keys import check_site_name

VersionTable = Literal["spans", "pages", "blobs"]
_MANIFESTS = "published"


class Version(BaseModel):
    """`model` is the id of the detail model, and `approach` the kind and method that it was published with.

    `digest` is equal for versions with the same current facts. A rollback's version `restores` an earlier one.
    """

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
    digest: str
    restores: int | None = None

    def file_key(self, table: VersionTable) -> str:
        return f"{self.folder}/{table}.parquet"

    @property
    def model_key(self) -> str:
        return f"{self.folder}/model.json"

    @property
    def key(self) -> str:
        return _manifest_key(self.site, self.number)

    def claim(self, store: Store) -> bool:
        """Make this the current version, unless another run took its number first."""
        return store.create(self.key, self.model_dump_json(indent=1).encode())


def read_version(store: Store, site: str, number: int) -> Version:
    try:
        return Version.model_validate_json(store.read(_manifest_key(site, number)))
    except MissingObjectError:
        raise InputError(f"Site {site} has no version {number}. `openceres site versions {site}` lists them.") from None


def current_version(store: Store, site: str) -> Version | None:
    return next(newest_first(store, site), None)


def list_versions(store: Store, site: str) -> list[Version]:
    """Newest first, as far back as they are kept."""
    return list(newest_first(store, site))


def newest_first(store: Store, site: str) -> Iterator[Version]:
    for _, number in reversed(_numbers(store, f"{_MANIFESTS}/{check_site_name(site)}")):
        with suppress(MissingObjectError):
            yield Version.model_validate_json(store.read(_manifest_key(site, number)))


def current_numbers(store: Store) -> dict[str, int]:
    """Every published site's current version, from one listing."""
    return dict(_numbers(store, _MANIFESTS))


def _numbers(store: Store, folder: str) -> list[tuple[str, int]]:
    try:
        paths = [PurePosixPath(entry.key) for entry in store.entries(folder)]
    except MissingObjectError:
        return []
    return sorted((path.parent.name, int(path.stem)) for path in paths if path.stem.isdigit())


def _manifest_key(site: str, number: int) -> str:
    return f"{_MANIFESTS}/{check_site_name(site)}/{number:08}.json"
