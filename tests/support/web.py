"""A real web server on loopback, whose pages a test can change between requests.

with WebServer({"/": '<a href="/a">A</a>', "/a": "<h1>A</h1>"}) as server:
    server.pages["/a"] = Reply(status=503)
    server.url("/a"), server.paths()
"""

import hashlib
import mimetypes
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    path: str
    headers: Message
    time: float
    status: int | None = None
    method: str = "GET"
    body: bytes = b""


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


def unframed(body):
    """A reply whose end is marked only by the connection closing."""
    return Reply(body, headers={"Content-Length": None, "Connection": "close"})


def link_page(paths):
    """An index page."""
    return "<title>Index</title><ul>" + "".join(f'<li><a href="{path}">{path}</a></li>' for path in paths) + "</ul>"


class WebServer:
    """`pages` maps a path with its query to text, bytes, a `Reply`, or a function from `Request` to one of those.

    `fallback` answers every other path. `tls` is an `ssl.SSLContext`.
    With `etags`, pages carry an ETag and answer 304 while it holds.
    """

    def __init__(self, pages=None, *, fallback=None, etags=True, tls=None):
        self.pages = dict(pages or {})
        self.fallback = fallback or Reply("Not found", 404)
        self.etags = etags
        self.requests = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._scheme = "https" if tls else "http"
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, path="/"):
        return f"{self._scheme}://127.0.0.1:{self.port}{path}"

    def paths(self, status=None):
        """The paths requested so far, in order, or those that got this status."""
        return [request.path for request in self.requests if status in (None, request.status)]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        request = Request(self.path, self.headers, time.monotonic(), method=self.command)
        request.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site.requests.append(request)
        reply = site.pages.get(self.path, site.fallback)
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        site.closing.wait(reply.delay)
        status, body = reply.status, reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": mimetypes.guess_type(self.path.partition("?")[0])[0] or "text/html"}
        if site.etags and status == 200:
            headers["ETag"] = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            if self.headers.get("If-None-Match") == headers["ETag"]:
                status, body = 304, b""
        request.status = status
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))} | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_CONNECT = do_POST = do_GET

    def log_message(self, *_):
        pass
