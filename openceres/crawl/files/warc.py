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
from openceres.crawl.files.exchange import BROKE_OFF, Exchange, parse_time


def read_warc(path: Path) -> Iterator[Exchange]:
    # Unpacking here, not in warcio, also reads files that were gzipped whole.
    with open_unpacked(path) as stream:
        yield from _exchanges(stream, path)


def read_wacz(path: Path) -> Iterator[Exchange]:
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


def _exchanges(stream: IO[bytes] | io.BufferedIOBase, path: Path, unpacked: int = 0) -> Iterator[Exchange]:
    # Imported late, since every command loads this module.
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    try:
        for record in ArchiveIterator(stream):
            check_unpacked_size(path, unpacked + stream.tell() + (record.length or 0))
            if record.rec_type in ("response", "revisit", "resource"):
                yield _exchange(record)
    except (ArchiveLoadFailed, AttributeError) as error:
        raise ValueError("not a WARC record") from error


def _exchange(record: Any) -> Exchange:
    field, revisit = record.rec_headers.get_header, record.rec_type == "revisit"
    status = record.http_headers.get_statuscode() if record.http_headers else "200"
    if revisit and field("WARC-Profile", "").endswith("server-not-modified"):
        status = "304"
    return Exchange(
        url=field("WARC-Target-URI", ""),
        at=parse_time(field("WARC-Date", "")),
        status=int(status) if status.isdecimal() else 0,
        content_type=_header(record, "Content-Type") if record.http_headers else record.content_type or "",
        location=_header(record, "Location") or None,
        read=None if revisit else partial(_payload, record),
        digest=field("WARC-Payload-Digest"),
        framed=bool(_header(record, "Content-Length")),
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
