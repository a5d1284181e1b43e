"""Web archives, which are WARC, WACZ and HAR files: telling them by their content, and reading their exchanges."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from openceres.crawl.events import Failed
from openceres.crawl.files.containers import READ_ERRORS, open_unpacked
from openceres.crawl.files.exchange import Exchange, Submission
from openceres.crawl.files.har import read_har
from openceres.crawl.files.warc import read_wacz, read_warc, warcs_in

SUFFIXES = frozenset({".warc", ".wacz", ".har"})

_HAR_START = re.compile(rb'(?:\xef\xbb\xbf|\xff\xfe)?\s*\{\s*"log"\s*:')
_DAMAGE = (*READ_ERRORS, ValueError, NotImplementedError)


def is_web_archive(path: Path) -> bool:
    return _reader_of(path) is not None


def exchanges(files: Sequence[Path], damage: list[Failed]) -> Iterator[Exchange | Submission]:
    """Each time in the same order. A file is read up to any damage, which is added to `damage`."""
    for path in files:
        try:
            yield from (_reader_of(path) or read_warc)(path)
        except _DAMAGE:
            damage.append(Failed(str(path), "the file is damaged or incomplete"))


def _reader_of(path: Path) -> Callable[[Path], Iterator[Exchange | Submission]] | None:
    with suppress(*_DAMAGE):
        with open_unpacked(path) as file:
            start = file.read(512)
        if start.lstrip().startswith(b"WARC/"):
            return read_warc
        if _HAR_START.match(start.replace(b"\0", b"")):
            return read_har
        if start.startswith(b"PK"):
            with zipfile.ZipFile(path) as package:
                return read_wacz if warcs_in(package) else None
    return None
