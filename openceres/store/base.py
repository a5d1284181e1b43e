"""What every store offers. An object appears whole or not at all."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from openceres.errors import InputError, OpenCeresError

STORE_FORMAT = 3
_FORMAT_KEY = "format.json"


class StoreError(OpenCeresError):
    """The store cannot be reached, or refuses the request."""


class MissingObjectError(StoreError):
    def __init__(self, key: str) -> None:
        super().__init__(f"The store has no {key}. It was pruned or deleted, or OPENCERES_STORE differs on this host.")


class DamagedFileError(StoreError):
    def __init__(self, store: "Store", key: str, remedy: str) -> None:
        super().__init__(f"{store}/{key} is damaged or lost. {remedy}")


class FormatMark(BaseModel):
    """`unmigrated` are the sites that a migration has yet to finish."""

    format: int
    unmigrated: list[str] = []


class Entry(NamedTuple):
    key: str
    modified: datetime
    size: int


def is_full_disk(error: Exception) -> bool:
    """DuckDB and Arrow give the system's words, but not its number."""
    return any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG))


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

    def format_mark(self) -> FormatMark | None:
        """Refuses the store of a newer OpenCeres."""
        try:
            mark = FormatMark.model_validate_json(self.read(_FORMAT_KEY))
        except MissingObjectError:
            return None
        except ValidationError:
            raise DamagedFileError(self, _FORMAT_KEY, "Delete it: the next command writes it again.") from None
        if mark.format > STORE_FORMAT:
            raise InputError(
                f"The store {self} has format {mark.format}, and this OpenCeres reads up to {STORE_FORMAT}. Upgrade it."
            )
        return mark

    def write_mark(self, mark: FormatMark) -> None:
        self.write(_FORMAT_KEY, mark.model_dump_json(exclude_defaults=True).encode())

    def prepare_to_write(self) -> None:
        """Marks a new store with its format, so that an older OpenCeres keeps away from it."""
        if not self.format_mark():
            self.write_mark(FormatMark(format=STORE_FORMAT))
