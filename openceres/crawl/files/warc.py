"""WARC files: for each URL, the last capture up to a given day."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed

from openceres.crawl import content, urls
from openceres.crawl.events import Captured, CrawlEvent, Failed, Finished, Skipped, Validators
from openceres.crawl.files.containers import READ_ERRORS, check_unpacked_size, open_unpacked
from openceres.crawl.scope import Patterns
from openceres.crawl.settings import CrawlSettings
from openceres.crawl.styles import CACHE_BYTES, MAX_SHEET_BYTES, SheetLibrary
from openceres.crawl.triage import judge_stored, no_page
from openceres.errors import InputError
from openceres.page.document import MAX_PAGE_BYTES

_Place = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Capture:
    """`place` is the file and record that hold the payload. A revisit record has none of its own."""

    at: datetime
    status: int
    place: _Place | None
    digest: str | None

    @property
    def rank(self) -> tuple[bool, datetime]:
        """A failed fetch says nothing about the page, so any other capture goes before it."""
        return self.status in (200, 301, 308, 404, 410), self.at


def capture_dates(files: Sequence[Path]) -> list[date]:
    return sorted({at.date() for _, _, at, _ in _records(files, None, [])})


def read_warcs(
    files: Sequence[Path], settings: CrawlSettings, known: Mapping[str, Validators], as_of: date | None
) -> Iterator[CrawlEvent]:
    patterns, damage = Patterns(settings), list[Failed]()
    # Days are replayed in any order, so what is known now does not tell which pages were known then.
    replay = as_of is not None
    latest, sheets = _index(files, frozenset(settings.drop_parameters), as_of, damage)
    if damage and not latest:
        raise InputError(f"{damage[0].name}: {damage[0].reason}. Copy or download it again.")
    yield from damage
    wanted: dict[_Place, list[tuple[str, datetime]]] = {}
    for url, capture in latest.items():
        if reason := patterns.refusal(url):
            yield Skipped(url, reason)
        elif capture.status in (301, 308, 404, 410):
            yield no_page(url, f"HTTP {capture.status}", replay or url in known)
        elif capture.status != 200:
            yield (Skipped if capture.status < 400 else Failed)(url, f"HTTP {capture.status}")
        elif capture.place is None:
            yield (Skipped if url in known else Failed)(url, "revisits a capture that these files lack")
        else:
            wanted.setdefault(capture.place, []).append((url, capture.at))
    library = SheetLibrary(lambda address: sheets.get(urls.normalize(address) or ""))
    for place, _, _, record in _records(files, None, []):
        if captures := wanted.pop(place, None):
            page = _read_page(record, captures[0][0])
            for url, at in captures:
                if isinstance(page, Captured) and _is_cut(record) and url in known:
                    yield Failed(url, "the capture was cut short")
                else:
                    yield _event(replace(page, name=url), at, replay or url in known, library)
    yield Finished(exhaustive=False)


def _index(
    files: Sequence[Path], dropped: frozenset[str], as_of: date | None, damage: list[Failed]
) -> tuple[dict[str, _Capture], dict[str, bytes]]:
    latest: dict[str, _Capture] = {}
    payloads: dict[str | None, _Place] = {}
    sheets: dict[str, bytes] = {}
    room = CACHE_BYTES
    for place, target, at, record in _records(files, as_of, damage):
        if not (url := urls.normalize(target, dropped)):
            continue
        digest = record.rec_headers.get_header("WARC-Payload-Digest")
        revisit = record.rec_type == "revisit"
        status = _status(record)
        if status == 304:
            continue
        capture = _Capture(at, status, None if revisit else place, digest)
        if digest and not revisit:
            payloads.setdefault(digest, place)
        if url not in latest or capture.rank >= latest[url].rank:
            latest[url] = capture
            if room > 0 and status == 200 and not revisit and _content_type(record).startswith("text/css"):
                with suppress(*READ_ERRORS, content.TooLargeError):
                    sheets[url] = _payload(record, MAX_SHEET_BYTES)
                    room -= len(sheets[url])
    return {url: c if c.place else replace(c, place=payloads.get(c.digest)) for url, c in latest.items()}, sheets


def _records(
    files: Sequence[Path], as_of: date | None, damage: list[Failed]
) -> Iterator[tuple[_Place, str, datetime, Any]]:
    for number, path in enumerate(files):
        try:
            # Unpacking here, not in warcio, also reads files that were gzipped whole.
            with open_unpacked(path) as stream:
                for position, record in enumerate(ArchiveIterator(stream)):
                    check_unpacked_size(path, stream.tell() + (record.length or 0))
                    if record.rec_type in ("response", "revisit", "resource"):
                        at = _date(record)
                        if as_of is None or at.date() <= as_of:
                            yield (number, position), record.rec_headers.get_header("WARC-Target-URI", ""), at, record
        except (*READ_ERRORS, ArchiveLoadFailed, ValueError, AttributeError):
            damage.append(Failed(str(path), "the WARC file is damaged or incomplete"))


def _date(record: Any) -> datetime:
    at = datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", ""))
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


def _status(record: Any) -> int:
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    return int(status) if status.isdecimal() else 0


def _content_type(record: Any) -> str:
    return str((record.http_headers.get_header("Content-Type") if record.http_headers else record.content_type) or "")


def _is_cut(record: Any) -> bool:
    return record.rec_headers.get_header("WARC-Truncated") is not None


def _payload(record: Any, limit: int) -> bytes:
    """Not by warcio's `content_stream`, which puts no bound on what a block unpacks to."""
    body = content.read_bounded(record.raw_stream, limit)
    if getattr(record.raw_stream, "limit", 0):
        raise EOFError("the record ends early")
    header = record.http_headers.get_header if record.http_headers else lambda _name, default: default
    if "chunked" in header("Transfer-Encoding", "").lower():
        body = ChunkedDataReader(io.BytesIO(body)).read()
    return content.decompress(body, header("Content-Encoding", ""), limit)


def _read_page(record: Any, url: str) -> Captured | Skipped | Failed:
    content_type = _content_type(record)
    if not content.may_be_page(content_type):
        return Skipped(url, content.NOT_A_PAGE)
    try:
        body = _payload(record, MAX_PAGE_BYTES)
    except content.TooLargeError as error:
        return Failed(url, str(error))
    except READ_ERRORS as error:
        return Failed(url, f"cannot be read: {error}")
    if not content.is_page(content_type, body):
        return Skipped(url, content.NOT_A_PAGE)
    return Captured(url, body, charset=content.charset_of(content_type))


def _event(page: Captured | Skipped | Failed, at: datetime, known: bool, sheets: SheetLibrary) -> CrawlEvent:
    if not isinstance(page, Captured):
        return page
    if rejection := judge_stored(page.body, page.name, page.charset):
        return rejection.event(page.name, known)
    return replace(page, url=page.name, captured_at=at, style_sheets=sheets.for_page(page.body, page.name))
