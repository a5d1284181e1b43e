"""Folders, zips and tars as one thing: named files to read. No archive is ever unpacked to disk."""

import bz2
import gzip
import io
import lzma
import os
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Protocol

from openceres.crawl.content import GZIP_MAGIC, TooLargeError, read_bounded, suffix_of
from openceres.crawl.events import Failed, Skipped
from openceres.crawl.styles import CACHE_BYTES, MAX_SHEET_BYTES
from openceres.errors import InputError
from openceres.page.document import MAX_PAGE_BYTES

# An archive may unpack to the larger of these two.
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_UNPACKED_RATIO = 100

READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
HIDDEN = "a hidden or system file"
_ESCAPES = "its path leads outside the archive"


@dataclass(frozen=True, slots=True)
class Member:
    """`read` is valid until the next member is taken."""

    name: str
    read: Callable[[], bytes]


class Container(Protocol):
    def members(self) -> Iterator[Member | Skipped | Failed]: ...

    def has(self, name: str) -> bool: ...

    def read_sheet(self, name: str) -> bytes | None: ...


def is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX")) or "/." in name or "/__MACOSX" in name


def open_unpacked(path: Path) -> io.BufferedIOBase:
    """The file's content, through gzip, bzip2 or xz if its first bytes say so."""
    with path.open("rb") as file:
        magic = file.read(6)
    if magic.startswith(GZIP_MAGIC):
        return gzip.GzipFile(path)
    if magic.startswith(b"BZh"):
        return bz2.BZ2File(path)
    return lzma.LZMAFile(path) if magic == b"\xfd7zXZ\0" else path.open("rb")


def check_unpacked_size(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES and size > MAX_UNPACKED_RATIO * path.stat().st_size:
        raise InputError(
            f"{path} unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GB and over {MAX_UNPACKED_RATIO} times its "
            "size. If you trust it, unpack it yourself and give the result as the source."
        )


class Folder:
    """With `only`, that one file and the style sheets around it."""

    def __init__(self, root: Path, only: str | None = None) -> None:
        self._root = root
        self._only = only

    def members(self) -> Iterator[Member | Skipped | Failed]:
        if self._only:
            yield Member(self._only, partial(self._read, self._only))
            return
        pending, visited = [""], set[Path]()
        while pending:
            folder = pending.pop()
            try:
                real = (self._root / folder).resolve()
                if real in visited:
                    yield Skipped(folder, "a link to a folder that was read already")
                    continue
                visited.add(real)
                with os.scandir(real) as listing:
                    entries = sorted((entry.name, entry.is_dir()) for entry in listing)
            except OSError as error:
                yield Failed(folder or ".", f"the folder cannot be read: {error.strerror}")
                continue
            for base, is_folder in entries:
                if is_hidden(base):
                    yield Skipped(folder + base, HIDDEN)
                elif not is_folder:
                    yield Member(folder + base, partial(self._read, folder + base))
            pending += [f"{folder}{base}/" for base, is_folder in entries[::-1] if is_folder and not is_hidden(base)]

    def has(self, name: str) -> bool:
        return os.path.isfile(self._root / name)  # noqa: PTH113 - pathlib raises on a name that is too long

    def read_sheet(self, name: str) -> bytes | None:
        try:
            return self._read(name, MAX_SHEET_BYTES)
        except (OSError, ValueError, TooLargeError):
            return None

    def _read(self, name: str, limit: int = MAX_PAGE_BYTES) -> bytes:
        path = self._root / name
        if not path.is_file():
            raise OSError("not a regular file")
        if path.stat().st_size > limit:
            raise TooLargeError(limit)
        return path.read_bytes()


class Zip:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._files = {_zip_name(entry): entry for entry in archive.infolist() if not entry.is_dir()}
        sizes = (entry.file_size for entry in self._files.values())
        check_unpacked_size(path, sum(size for size in sizes if size <= MAX_PAGE_BYTES))

    def members(self) -> Iterator[Member | Skipped | Failed]:
        for entry in sorted(self._archive.infolist(), key=_zip_name):
            name = _zip_name(entry)
            if not entry.is_dir():
                yield _refusal(name, self._files[name] is entry) or Member(name, partial(self._read, entry))

    def has(self, name: str) -> bool:
        return name in self._files

    def read_sheet(self, name: str) -> bytes | None:
        try:
            return self._read(self._files[name], MAX_SHEET_BYTES)
        except (*READ_ERRORS, KeyError, TooLargeError):
            return None

    def _read(self, entry: zipfile.ZipInfo, limit: int = MAX_PAGE_BYTES) -> bytes:
        if entry.file_size > limit:
            raise TooLargeError(limit)
        with open_member(self._archive, entry) as stream:
            return read_bounded(stream, limit)


def open_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise OSError("it needs a password; unpack the zip first")
    # For its other methods, zipfile puts no bound on what one read unpacks.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise OSError("it is not compressed with deflate; unpack the zip first")
    return archive.open(entry)


class Tar:
    """Read twice in order, because a compressed tar cannot seek: first for names and style sheets, then for pages."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._last_offsets: dict[str, int] = {}
        self._sheets: dict[str, bytes] = {}
        room = CACHE_BYTES
        for name, entry, read in self._entries():
            self._last_offsets[name] = entry.offset
            if suffix_of(name) == ".css" and entry.isfile() and entry.size <= min(room, MAX_SHEET_BYTES):
                self._sheets[name] = read()
                room -= entry.size

    def members(self) -> Iterator[Member | Skipped | Failed]:
        for name, entry, read in self._entries():
            if entry.isfile() or entry.islnk():
                yield _refusal(name, self._last_offsets[name] == entry.offset) or Member(name, read)
            else:
                yield Skipped(name, "a symbolic link or special file")

    def has(self, name: str) -> bool:
        return name in self._last_offsets

    def read_sheet(self, name: str) -> bytes | None:
        return self._sheets.get(name)

    def _entries(self) -> Iterator[tuple[str, tarfile.TarInfo, Callable[[], bytes]]]:
        with open_unpacked(self._path) as unpacked, tarfile.open(fileobj=_SmallReads(unpacked), mode="r:") as archive:
            for entry in archive:
                check_unpacked_size(self._path, entry.offset_data + entry.size)
                if not entry.isdir():
                    yield _normal(entry.name), entry, partial(self._read, archive, entry)
            # tarfile takes a file that breaks off between two members for a whole one.
            if not unpacked.read(1):
                raise EOFError("it ends early")

    @staticmethod
    def _read(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
        if entry.size > MAX_PAGE_BYTES:
            raise TooLargeError
        try:
            stream = archive.extractfile(entry)
        except (KeyError, RecursionError):
            stream = None
        if stream is None:
            raise OSError("a link to a file that the archive lacks")
        return read_bounded(stream)


class _SmallReads(io.BufferedIOBase):
    """tarfile reads a long name's header whole, whatever size it claims."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= MAX_PAGE_BYTES:
            raise OSError("a header is too large")
        return self._stream.read(size)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)


@contextmanager
def open_archive(path: Path) -> Iterator[Container]:
    try:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                yield Tar(path)
                return
            with zipfile.ZipFile(file) as archive:
                yield Zip(path, archive)
    except (*READ_ERRORS, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged or incomplete ({error}). Copy or pack it again.") from error


def _normal(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 names without saying so."""
    try:
        return _normal(entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode())
    except UnicodeError:
        return _normal(entry.filename)


def _refusal(name: str, is_last_copy: bool) -> Skipped | None:
    if name.startswith(("/", "../")) or name[1:3] == ":/":
        return Skipped(name, _ESCAPES)
    if is_hidden(name):
        return Skipped(name, HIDDEN)
    return None if is_last_copy else Skipped(f"{name} (earlier copy)", "the archive holds a later copy")
