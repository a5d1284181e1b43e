"""Telling a page from other content, and unpacking it within the size limit."""

import gzip
import io
import re
import zlib
from pathlib import PurePosixPath
from typing import Protocol

from openceres.page.document import MAX_PAGE_BYTES

GZIP_MAGIC = b"\x1f\x8b"
PAGE_TYPES = frozenset({"text/html", "application/xhtml+xml"})
PAGE_SUFFIXES = frozenset({".html", ".htm", ".xhtml", ".shtml"})
NOT_A_PAGE = "not an HTML page"

# What servers call a file whose type they do not know.
_VAGUE_TYPES = frozenset({"", "text/plain", "application/octet-stream", "application/gzip", "application/x-gzip"})
_OTHER_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in """7z apk avi avif bmp bz2 css csv dmg doc docx eot epub exe flac gif ico ics iso jar jpeg jpg js json
    jsonl m4a map md mjs mov mp3 mp4 odt ogg otf parquet pdf png ppt pptx rar rss svg tar tgz tif tiff tsv ttf wasm wav
    webm webp woff woff2 xls xlsx xz yaml yml zip""".split()  # noqa: SIM905
)
_BINARY_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"%PDF", b"PK\x03\x04", b"RIFF", b"\0\0\0")
_HTML_TAG = re.compile(rb"<(?:!doctype\s+html|html|head|body|title|meta|div|table|dl|ul|h[1-6]|p|a)[\s>]", re.I)
_OTHER_XML = re.compile(rb"<(?:svg|rss|feed|urlset|sitemapindex|rdf:rdf)[\s>]", re.I)
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w:.-]+)", re.I)
_MAX_GZIP_LAYERS = 3


class TooLargeError(Exception):
    def __init__(self, limit: int = MAX_PAGE_BYTES) -> None:
        super().__init__(f"larger than {limit // 2**20} MB")


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def read_bounded(stream: _Readable, limit: int = MAX_PAGE_BYTES) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(2**18):
        size += len(chunk)
        if size > limit:
            raise TooLargeError(limit)
        chunks.append(chunk)
    return b"".join(chunks)


def gunzip(data: bytes, limit: int = MAX_PAGE_BYTES) -> bytes:
    """The data without its gzip layers, if it has any. Damage raises `OSError`."""
    for _ in range(_MAX_GZIP_LAYERS):
        if not data.startswith(GZIP_MAGIC):
            break
        try:
            data = read_bounded(gzip.GzipFile(fileobj=io.BytesIO(data)), limit)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise OSError("damaged gzip data") from error
    return data


def decompress(data: bytes, content_encoding: str, limit: int) -> bytes:
    """Undo an archived response's `Content-Encoding`. Some archivers did that already and kept the header."""
    encoding = content_encoding.strip().lower()
    if encoding not in ("br", "deflate", "zstd") or data.lstrip().startswith(b"<"):
        return gunzip(data, limit)
    from urllib3 import HTTPResponse, exceptions

    try:
        return read_bounded(
            HTTPResponse(io.BytesIO(data), {"Content-Encoding": encoding}, preload_content=False), limit
        )
    except exceptions.DecodeError as error:
        raise OSError(f"damaged {encoding} data") from error


def suffix_of(path: str) -> str:
    """In lower case, looking through `.gz` and through the query that wget leaves in a file's name."""
    return PurePosixPath(path.lower().removesuffix(".gz").partition("?")[0]).suffix


def names_other_content(path: str) -> bool:
    return suffix_of(path) in _OTHER_SUFFIXES


def looks_like_html(body: bytes) -> bool:
    start = body[:8192].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    tag = _HTML_TAG.search(start)
    return bool(start.startswith(b"<") and tag and not _OTHER_XML.search(start, 0, tag.start()))


def may_be_page(content_type: str) -> bool:
    return _media_type(content_type) in PAGE_TYPES | _VAGUE_TYPES


def is_page(content_type: str, body: bytes) -> bool:
    if _media_type(content_type) in PAGE_TYPES:
        return not body.startswith(_BINARY_STARTS)
    return may_be_page(content_type) and looks_like_html(body)


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def charset_of(content_type: str) -> str | None:
    declared = _CHARSET.search(content_type)
    return declared[1] if declared else None
