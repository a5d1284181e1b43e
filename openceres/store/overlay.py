"""A store for trying things: it shows another's objects, and keeps all changes to itself."""

from collections.abc import Callable
from pathlib import Path

from openceres.store.base import Entry, MissingObjectError, Store
from openceres.store.local import LocalStore


class OverlayStore(LocalStore):
    def __init__(self, below: Store, changes: Path) -> None:
        super().__init__(changes)
        self._below = below

    def __str__(self) -> str:
        return str(self._below)

    def read(self, key: str, start: int = 0, length: int | None = None) -> bytes:
        try:
            return super().read(key, start, length)
        except MissingObjectError:
            return self._below.read(key, start, length)

    def local_copy(self, key: str) -> Path:
        return self._root / key if (self._root / key).is_file() else self._below.local_copy(key)

    def checked_copy(self, key: str, is_whole: Callable[[Path], bool]) -> Path | None:
        if (self._root / key).is_file():
            return super().checked_copy(key, is_whole)
        return self._below.checked_copy(key, is_whole)

    def entries(self, folder: str, recursive: bool = True) -> list[Entry]:
        try:
            below = self._below.entries(folder, recursive)
        except MissingObjectError:
            below = []
        return sorted({entry.key: entry for entry in (*below, *super().entries(folder, recursive))}.values())
