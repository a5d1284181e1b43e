"""Telling a page from other content, and unpacking it within the size limit."""

import gzip
import io
import re
import sys
import zlib
from collections import Counter
from pathlib import PurePosixPath
from typing import Protocol

import brotli

from openceres.page.document import MAX_PAGE_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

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
_DOCUMENT_END = re.compile(rb"</(?:body|html)\s*>", re.I)
_TAG_NAME = re.compile(rb"<(/?[a-z]+)[\s>]")
_NEED_END_TAGS = (b"article", b"div", b"dl", b"main", b"ol", b"script", b"section", b"span", b"table", b"ul")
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
            stream = zlib.decompressobj(16 + zlib.MAX_WBITS)
            first = stream.decompress(data, limit + 1)
            # Stray bytes after the end do no harm, but `GzipFile` takes them for damage.
            is_all = stream.eof and len(first) <= limit and not stream.unused_data.startswith(GZIP_MAGIC)
            data = first if is_all else read_bounded(gzip.GzipFile(fileobj=io.BytesIO(data)), limit)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise OSError("the gzip data is damaged or broke off") from error
    return data


def decompress(data: bytes, content_encoding: str, limit: int) -> bytes:
    """Undo a response's `Content-Encoding`, unless an archiver or proxy did that already and kept the header.

    A stream that is damaged or breaks off raises `OSError`.
    """
    for encoding in reversed(content_encoding.lower().replace(",", " ").split()[:_MAX_GZIP_LAYERS]):
        if encoding in _DECODERS and data and not looks_like_html(data):
            try:
                data = _DECODERS[encoding](data, limit)
            except (EOFError, zlib.error, brotli.error, zstd.ZstdError) as error:
                raise OSError(f"the {encoding} data is damaged or broke off") from error
            if len(data) > limit:
                raise TooLargeError(limit)
    return gunzip(data, limit)


def _inflate(data: bytes, limit: int) -> bytes:
    """Servers send deflate with and without zlib's header."""
    has_header = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    unpacked = stream.decompress(data, limit + 1)
    if not stream.eof and len(unpacked) <= limit:
        raise EOFError
    return unpacked


def _unbrotli(data: bytes, limit: int) -> bytes:
    stream = brotli.Decompressor()
    unpacked: bytes = stream.process(data, output_buffer_limit=limit + 1)
    if not stream.is_finished() and len(unpacked) <= limit:
        raise EOFError
    return unpacked


def _unzstd(data: bytes, limit: int) -> bytes:
    return read_bounded(zstd.ZstdFile(io.BytesIO(data)), limit)


_DECODERS = {"deflate": _inflate, "br": _unbrotli, "zstd": _unzstd}


def has_end_tags(body: bytes) -> bool:
    return _DOCUMENT_END.search(body[-200:].replace(b"\0", b"")) is not None


def breaks_off(body: bytes, had_end_tags: bool = False) -> bool:
    """Whether a page of unknown length looks cut. HTML may omit `</html>`, but not the end of a tag or of a table."""
    if has_end_tags(body):
        return False
    text = body.replace(b"\0", b"").lower()
    tags = Counter(_TAG_NAME.findall(text))
    if any(tags[b"/" + name] >= max(tags[name], 1) for name in (b"body", b"html")):
        return False
    return had_end_tags or not text.rstrip().endswith(b">") or any(tags[n] > tags[b"/" + n] for n in _NEED_END_TAGS)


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
