"""Mending the head of a response that browsers accept and the HTTP library refuses."""

import re
import ssl
from typing import Any

import httpcore

_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_HEADER = re.compile(rb"([-!#$%&'*+.^_`|~0-9A-Za-z]+)[ \t]*:(.*)")
_CONTROLS = re.compile(rb"[\0-\x08\x0a-\x1f\x7f]")
_INTERIM = re.compile(rb"HTTP/1\.[01] 1\d\d")
_MAX_HEAD_BYTES = 2**17


class MendingStream(httpcore.AsyncNetworkStream):
    def __init__(self, stream: httpcore.AsyncNetworkStream) -> None:
        self._stream = stream
        self._awaits_head = False
        self._unread = b""

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data, self._unread = self._unread or await self._stream.read(max_bytes, timeout), b""
        if not self._awaits_head:
            return data
        while not (end := _END_OF_HEAD.search(data := data.lstrip())):
            if len(data) > _MAX_HEAD_BYTES or not (more := await self._stream.read(max_bytes, timeout)):
                return data
            data += more
        self._awaits_head, self._unread = _INTERIM.match(data) is not None, data[end.end() :]
        return _mended(data[: end.start()])

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._awaits_head = True
        await self._stream.write(buffer, timeout)

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        return MendingStream(await self._stream.start_tls(ssl_context, server_hostname, timeout))

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


def _mended(head: bytes) -> bytes:
    """A line that is no header is left out, and of all transfer codings only one `chunked` stays."""
    status, *lines = (_CONTROLS.sub(b"", line) for line in _FOLD.sub(b" ", head).split(b"\n"))
    headers = [(found[1], found[2].strip()) for found in map(_HEADER.fullmatch, lines) if found]
    codings = [value.lower() for name, value in headers if name.lower() == b"transfer-encoding"]
    kept = [name + b": " + value for name, value in headers if name.lower() != b"transfer-encoding"]
    chunked = [b"Transfer-Encoding: chunked"] if b"chunked" in b"".join(codings) else []
    return b"\r\n".join([status, *kept, *chunked, b"", b""])
