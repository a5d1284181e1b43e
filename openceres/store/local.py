"""A store in a folder."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from openceres.store.base import Entry, MissingObjectError, Store, as_utc


class LocalStore(Store):
    def __init__(self, root: Path) -> None:
        self._root = root

    def __str__(self) -> str:
        return str(self._root)

    def read(self, key: str, start: int = 0, length: int | None = None) -> bytes:
        try:
            with (self._root / key).open("rb") as file:
                file.seek(start)
                return file.read(length)
        except FileNotFoundError:
            raise MissingObjectError(key) from None

    def local_copy(self, key: str) -> Path:
        if not (path := self._root / key).is_file():
            raise MissingObjectError(key)
        return path

    def write(self, key: str, data: bytes) -> None:
        with self._draft(key) as draft:
            draft.write_bytes(data)
            _flush(draft).replace(self._root / key)

    def create(self, key: str, data: bytes) -> bool:
        with self._draft(key) as draft:
            draft.write_bytes(data)
            try:
                os.link(_flush(draft), self._root / key)
            except FileExistsError:
                return False
            return True

    def move_in(self, key: str, file: Path) -> None:
        with self._draft(key) as draft:
            shutil.move(file, draft)
            _flush(draft).replace(self._root / key)

    def copy(self, key: str, to: str) -> None:
        """No object is changed in place, so two keys can share a file."""
        with self._draft(to) as draft:
            os.link(self.local_copy(key), draft)
            draft.replace(self._root / to)

    def entries(self, folder: str, recursive: bool = True) -> list[Entry]:
        found = []
        for parent, _, names in os.walk(self._root / folder):
            for path in (Path(parent, name) for name in names if not name.startswith(".")):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    modified = as_utc(datetime.fromtimestamp(status.st_mtime, UTC))
                    found.append(Entry(path.relative_to(self._root).as_posix(), modified, status.st_size))
            if not recursive:
                break
        return sorted(found)

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)

    def delete_folder(self, folder: str) -> None:
        try:
            shutil.rmtree(self._root / folder)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTEMPTY):
                raise

    @contextmanager
    def _draft(self, key: str) -> Iterator[Path]:
        folder = (self._root / key).parent
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{uuid.uuid4().hex}"
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def _flush(file: Path) -> Path:
    """Without this, a power cut could keep the rename and lose the content."""
    with file.open("rb") as opened:
        os.fsync(opened.fileno())
    return file
