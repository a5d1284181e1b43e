"""The browser's only way out: a proxy on loopback that holds every connection to the address policy."""

import re
import select
import socket
import socketserver
import threading
from collections.abc import Sequence
from contextlib import suppress

from openceres.crawl import urls
from openceres.crawl.http.addresses import AddressPolicy, RefusedAddressError
from openceres.crawl.http.credentials import Proxy

_MAX_HEAD_BYTES = 2**17
_IDLE_SECONDS = 120
_REQUEST_LINE = re.compile(rb"([A-Z]+) (\S+) HTTP/1\.[01]")
_HOP_HEADERS = (b"connection:", b"proxy-")


class Gateway(socketserver.ThreadingTCPServer):
    daemon_threads = True
    block_on_close = False
    request_queue_size = 64

    def __init__(self, policy: AddressPolicy, proxy: Proxy | None) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.port: int = self.server_address[1]
        self._policy = policy
        self._proxy = proxy
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def finish_request(self, request: socket.socket | tuple[bytes, socket.socket], client_address: object) -> None:
        assert isinstance(request, socket.socket)
        request.settimeout(_IDLE_SECONDS)
        with suppress(OSError):
            try:
                self._serve(request)
            except RefusedAddressError:
                request.sendall(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")

    def _serve(self, client: socket.socket) -> None:
        head, rest = _read_head(client)
        first, *headers = head.split(b"\r\n")
        if not (line := _REQUEST_LINE.fullmatch(first)):
            return
        method, target = line.groups()
        tunnel = method == b"CONNECT"
        scheme = "" if not tunnel else "http://" if target.endswith(b":80") else "https://"
        url = urls.normalize(urls.origin(scheme + target.decode("latin-1"))) or ""
        addresses = self._policy.route(url, self._proxy)
        with _connect(addresses, self._proxy.port if self._proxy else urls.endpoint(url)[1]) as server:
            if tunnel and not self._proxy:
                client.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                server.sendall(self._forwarded(method, target, headers))
            server.sendall(rest)
            _relay(client, server, closing=not tunnel)

    def _forwarded(self, method: bytes, target: bytes, headers: list[bytes]) -> bytes:
        lines = [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
        if method != b"CONNECT":
            # One request a connection, or the next could be for a host that nobody checked.
            lines.append(b"Connection: close")
        if not self._proxy:
            target = b"/" + target.partition(b"://")[2].partition(b"/")[2]
        elif self._proxy.authorization:
            lines.append(b"Proxy-Authorization: " + self._proxy.authorization.encode())
        return b"\r\n".join([b"%b %b HTTP/1.1" % (method, target), *lines, b"", b""])


def _read_head(client: socket.socket) -> tuple[bytes, bytes]:
    received = b""
    while b"\r\n\r\n" not in received:
        if len(received) > _MAX_HEAD_BYTES or not (more := client.recv(2**16)):
            raise ConnectionError
        received += more
    head, _, rest = received.partition(b"\r\n\r\n")
    return head, rest


def _connect(addresses: Sequence[str], port: int) -> socket.socket:
    for address in addresses[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), 10)
    return socket.create_connection((addresses[-1], port), 30)


def _relay(client: socket.socket, server: socket.socket, closing: bool) -> None:
    """With `closing`, the browser is told not to use the connection again, whatever the server says."""
    while readable := select.select([client, server], [], [], _IDLE_SECONDS)[0]:
        for source in readable:
            if not (data := source.recv(2**16)):
                return
            if closing and source is server:
                data, closing = data.replace(b"\r\n", b"\r\nConnection: close\r\n", 1), False
            (server if source is client else client).sendall(data)
