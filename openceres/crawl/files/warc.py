"""The exchanges in a WARC file, or in the WARC files that a WACZ packs."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from openceres.crawl import content
from openceres.crawl.files.containers import check_unpacked_size, open_member, open_unpacked
from openceres.crawl.files.exchange import BROKE_OFF, Exchange, Submission, parse_time


def read_warc(path: Path) -> Iterator[Exchange | Submission]:
    # Unpacking here, not in warcio, also reads files that were gzipped whole.
    with open_unpacked(path) as stream:
        yield from _exchanges(stream, path)


def read_wacz(path: Path) -> Iterator[Exchange | Submission]:
    with zipfile.ZipFile(path) as package:
        unpacked = 0
        for entry in warcs_in(package):
            with open_member(package, entry) as member:
                stream = gzip.GzipFile(fileobj=member) if entry.filename.lower().endswith(".gz") else member
                yield from _exchanges(stream, path, unpacked)
                unpacked += stream.tell()


def warcs_in(package: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    entries = (entry for entry in package.infolist() if entry.filename.startswith("archive/"))
    return sorted((e for e in entries if content.suffix_of(e.filename) == ".warc"), key=lambda entry: entry.filename)


def _exchanges(stream: IO[bytes] | io.BufferedIOBase, path: Path, unpacked: int = 0) -> Iterator[Exchange | Submission]:
    # Imported late, since every command loads this module.
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    pairs = _Pairs()
    try:
        for record in ArchiveIterator(stream):
            check_unpacked_size(path, unpacked + stream.tell() + (record.length or 0))
            if record.rec_type in ("response", "revisit", "resource"):
                yield _exchange(record)
            yield from map(Submission, pairs.submitted(record))
    except (ArchiveLoadFailed, AttributeError) as error:
        raise ValueError("not a WARC record") from error


class _Pairs:
    """Finds each response's request. Either may come first, and either may name the other, or neither does."""

    def __init__(self) -> None:
        self._submitting: set[str] = set()
        self._answers: dict[str, str] = {}
        self._unpaired: Any = None

    def submitted(self, record: Any) -> Iterator[str]:
        """The keys of the responses that this record shows to answer something else than a visit."""
        is_request, own = record.rec_type == "request", _key(record)
        if not is_request and record.rec_type not in ("response", "revisit"):
            return
        partners = [value for name, value in record.rec_headers.headers if name.lower() == "warc-concurrent-to"]
        before, self._unpaired = self._unpaired, None if partners else record
        if before and not partners and (before.rec_type == "request") != is_request and _url(before) == _url(record):
            partners, self._unpaired = [_key(before)], None
        if not is_request:
            self._answers |= dict.fromkeys(partners, own)
            is_for_script = record.rec_headers.get_header("WARC-Resource-Type") in ("xhr", "fetch")
            yield from [own] if is_for_script or not self._submitting.isdisjoint(partners) else ()
        elif record.http_headers and record.http_headers.protocol.upper() != "GET":
            self._submitting.add(own)
            yield from filter(None, [*partners, self._answers.get(own)])


def _key(record: Any) -> str:
    return str(record.rec_headers.get_header("WARC-Record-ID", ""))


def _url(record: Any) -> str:
    return str(record.rec_headers.get_header("WARC-Target-URI", ""))


def _exchange(record: Any) -> Exchange:
    field, revisit = record.rec_headers.get_header, record.rec_type == "revisit"
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    if revisit and field("WARC-Profile", "").endswith("server-not-modified"):
        status = "304"
    return Exchange(
        url=_url(record),
        at=parse_time(field("WARC-Date", "")),
        status=int(status) if status.isdecimal() else 0,
        content_type=_header(record, "Content-Type") if record.http_headers else record.content_type or "",
        location=_header(record, "Location") or None,
        read=None if revisit else partial(_payload, record),
        digest=field("WARC-Payload-Digest"),
        framed=bool(_header(record, "Content-Length")),
        key=_key(record),
    )


def _header(record: Any, name: str) -> str:
    return str(record.http_headers.get_header(name, "")) if record.http_headers else ""


def _payload(record: Any, limit: int) -> bytes:
    """Not by warcio's `content_stream`, which puts no bound on what a block unpacks to."""
    from warcio.bufferedreaders import ChunkedDataReader

    sent = content.read_bounded(record.raw_stream, limit)
    if getattr(record.raw_stream, "limit", 0) or record.rec_headers.get_header("WARC-Truncated") is not None:
        raise EOFError(BROKE_OFF)
    chunked = "chunked" in _header(record, "Transfer-Encoding").lower()
    packed = ChunkedDataReader(io.BytesIO(sent)).read() if chunked else sent
    body = content.decompress(packed, _header(record, "Content-Encoding"), limit)
    # Some archivers decode a body and keep its headers, so these alone do not prove that something is missing.
    length = _header(record, "Content-Length").strip()
    lacks_last_chunk = packed != sent and not sent.rstrip().endswith(b"\n0")
    if (lacks_last_chunk or (length.isdecimal() and int(length) > len(sent))) and content.breaks_off(body, True):
        raise EOFError(BROKE_OFF)
    return body
