"""What every store offers. An object appears whole or not at all."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from openceres.errors import InputError, OpenCeresError

STORE_FORMAT = 2
_FORMAT_KEY = "format.json"


class StoreError(OpenCeresError):
    """The store cannot be reached, or refuses the request."""


class MissingObjectError(StoreError):
    def __init__(self, key: str) -> None:
        super().__init__(f"The store has no {key}. It was pruned or deleted, or OPENCERES_STORE differs on this host.")


class DamagedFileError(StoreError):
    def __init__(self, store: "Store", key: str, remedy: str) -> None:
        super().__init__(f"{store}/{key} is damaged or lost. {remedy}")


class Entry(NamedTuple):
    key: str
    modified: datetime
    size: int


def utc_now() -> datetime:
    return as_utc(datetime.now(UTC))


def as_utc(moment: datetime) -> datetime:
    """Every stored time is in UTC, without a zone."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


class Store(ABC):
    """Keys are `/`-separated paths."""

    @abstractmethod
    def read(self, key: str, start: int = 0, length: int | None = None) -> bytes:
        """Raises `MissingObjectError` where there is no such key, as does `local_copy`."""

    @abstractmethod
    def local_copy(self, key: str) -> Path:
        """A file with the object's present content, for reading only."""

    @abstractmethod
    def write(self, key: str, data: bytes) -> None: ...

    @abstractmethod
    def create(self, key: str, data: bytes) -> bool:
        """Write only if the key is free. Of several writers, on any hosts, exactly one gets True."""

    @abstractmethod
    def move_in(self, key: str, file: Path) -> None:
        """Store the file, which is gone afterwards."""

    @abstractmethod
    def entries(self, folder: str, recursive: bool = True) -> list[Entry]:
        """The objects below a folder, ordered by key."""

    @abstractmethod
    def delete(self, key: str) -> None: ...

    def checked_copy(self, key: str, is_whole: Callable[[Path], bool]) -> Path | None:
        """As `local_copy`, but None for an object that is damaged."""
        return path if is_whole(path := self.local_copy(key)) else None

    def copy(self, key: str, to: str) -> None:
        self.write(to, self.read(key))

    def delete_folder(self, folder: str) -> None:
        for entry in self.entries(folder):
            self.delete(entry.key)

    def check_format(self, writing: bool = False) -> None:
        """A writer marks the store with its own format, so that an older OpenCeres keeps away from it."""
        mark = json.dumps({"format": STORE_FORMAT}).encode()
        try:
            found = int(json.loads(self.read(_FORMAT_KEY))["format"])
        except MissingObjectError:
            if writing:
                self.create(_FORMAT_KEY, mark)
            return
        except (ValueError, LookupError, TypeError):
            raise DamagedFileError(self, _FORMAT_KEY, "Delete it: the next run writes it again.") from None
        if found > STORE_FORMAT:
            raise InputError(
                f"The store {self} has format {found}, and this OpenCeres reads up to {STORE_FORMAT}. Upgrade it."
            )
        if writing and found < STORE_FORMAT:
            self.write(_FORMAT_KEY, mark)
