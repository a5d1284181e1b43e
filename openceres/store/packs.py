"""Pages in the store. A pack is a row of zstd frames, because an object per page would be too slow on S3."""

import hashlib
from collections import deque
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from openceres.page.document import Page, parse_page
from openceres.store.base import DamagedFileError, MissingObjectError, Store
from openceres.store.keys import site_folder

PACK_BYTES = 8 * 2**20
_COMPRESSING_AT_ONCE = 4

# A row with a page's `page`, `url` and `charset`, and its blob's `snapshot`, `pack`, `start`, `length` and `size`.
StoredPage = Mapping[str, Any]


class Blob(NamedTuple):
    snapshot: str
    pack: str
    start: int
    length: int
    size: int
    url: str | None
    charset: str | None


def packs_folder(site: str) -> str:
    return f"{site_folder(site)}/packs"


def pack_key(site: str, pack: str) -> str:
    return f"{packs_folder(site)}/{pack}.zst"


class PackWriter:
    """Stores each distinct body once. `blobs` is complete after `flush`."""

    def __init__(self, store: Store, site: str, stored: Iterable[str]) -> None:
        self.blobs: list[Blob] = []
        self._store = store
        self._site = site
        self._stored = set(stored)
        self._frames = bytearray()
        self._pending: list[Blob] = []
        # Compressing takes as long as reading, and a second core can do it meanwhile.
        self._compressor = ThreadPoolExecutor(1)
        self._compressing: deque[tuple[Blob, Future[bytes]]] = deque()

    def add(self, body: bytes, url: str | None = None, charset: str | None = None) -> str:
        snapshot = _content_hash(body)
        if snapshot not in self._stored:
            self._stored.add(snapshot)
            frame = self._compressor.submit(_codec().compress, body, asbytes=True)
            self._compressing.append((Blob(snapshot, "", 0, 0, len(body), url, charset), frame))
            if len(self._compressing) > _COMPRESSING_AT_ONCE:
                self._collect_frame()
        return snapshot

    def flush(self) -> None:
        while self._compressing:
            self._collect_frame()
        self._write_pack()

    def _collect_frame(self) -> None:
        blob, frame = self._compressing.popleft()
        self._pending.append(blob._replace(start=len(self._frames), length=len(frame.result())))
        self._frames += frame.result()
        if len(self._frames) >= PACK_BYTES:
            self._write_pack()

    def _write_pack(self) -> None:
        if self._pending:
            data = bytes(self._frames)
            pack = _content_hash(data)
            self._store.write(pack_key(self._site, pack), data)
            self.blobs += (blob._replace(pack=pack) for blob in self._pending)
            self._frames, self._pending = bytearray(), []


class PackReader:
    """For reading many pages: from S3 it fetches whole packs, once each."""

    def __init__(self, store: Store, site: str) -> None:
        self._store = store
        self._site = site
        # Each pack's file, and whether it is whole.
        self._files: dict[str, tuple[Path, bool]] = {}

    def frame(self, stored: StoredPage) -> bytes:
        if (pack := stored["pack"]) not in self._files:
            self._files[pack] = self._open(pack)
        path, is_whole = self._files[pack]
        with path.open("rb") as file:
            file.seek(stored["start"])
            frame = file.read(stored["length"])
        if not (is_whole or _is_intact(stored, frame)):
            raise _damaged(self._store, self._site, pack)
        return frame

    def _open(self, pack: str) -> tuple[Path, bool]:
        key = pack_key(self._site, pack)
        try:
            whole = self._store.checked_copy(key, lambda path: _content_hash(path.read_bytes()) == pack)
            return whole or self._store.local_copy(key), whole is not None
        except MissingObjectError:
            raise _damaged(self._store, self._site, pack) from None

    def body(self, stored: StoredPage) -> bytes:
        return unpack(stored, self.frame(stored))

    def page(self, stored: StoredPage) -> Page:
        return parse_stored(stored, self.frame(stored))


def read_frame(store: Store, site: str, stored: StoredPage) -> bytes:
    """For reading one page: from S3 it fetches only that part of the pack."""
    with suppress(MissingObjectError):
        if _is_intact(stored, frame := store.read(pack_key(site, stored["pack"]), stored["start"], stored["length"])):
            return frame
    raise _damaged(store, site, stored["pack"])


def unpack(stored: StoredPage, frame: bytes) -> bytes:
    body: bytes = _codec().decompress(frame, stored["size"], asbytes=True)
    return body


def parse_stored(stored: StoredPage, frame: bytes) -> Page:
    return parse_page(unpack(stored, frame), stored["page"], stored["url"], stored["charset"])


def _is_intact(stored: StoredPage, frame: bytes) -> bool:
    try:
        return bool(_content_hash(unpack(stored, frame)) == stored["snapshot"])
    except OSError:
        return False


def _damaged(store: Store, site: str, pack: str) -> DamagedFileError:
    remedy = "Restore it from a backup. Or delete it and run the site with fetching, which stores its pages again."
    return DamagedFileError(store, pack_key(site, pack), remedy)


def _content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def _codec() -> pa.Codec:
    return pa.Codec("zstd", 3)
