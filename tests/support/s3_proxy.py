"""A proxy on loopback that spoils chosen requests to a MinIO server."""

import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


def error_reply(status, code):
    body = f"<?xml version='1.0'?>\n<Error><Code>{code}</Code><Message>Try again</Message></Error>"
    return status, {"Content-Type": "application/xml"}, body.encode()


class LoopbackService(ThreadingHTTPServer):
    """`answer` takes a request and gives the status, headers and body."""

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class FaultyProxy(LoopbackService):
    def __init__(self, upstream):
        super().__init__(self._answer)
        self.waiting_faults = []
        self.hides_missing_keys = False
        self._upstream = urlsplit(upstream).netloc

    def spoil(self, method, path_part, reply, times=1, carried_out=False):
        """The next such requests get `reply`. With `carried_out`, the server has done the work all the same."""
        self.waiting_faults += [(method, path_part, reply, carried_out)] * times

    def _answer(self, request):
        for fault in self.waiting_faults:
            method, path_part, reply, carried_out = fault
            if request.command == method and path_part in request.path:
                self.waiting_faults.remove(fault)
                if carried_out:
                    self._forward(request)
                return reply
        reply = self._forward(request)
        return error_reply(403, "AccessDenied") if reply[0] == 404 and self.hides_missing_keys else reply

    def _forward(self, request):
        upstream = http.client.HTTPConnection(self._upstream)
        try:
            upstream.request(request.command, request.path, request.body, dict(request.headers))
            response = upstream.getresponse()
            headers = {name: value for name, value in response.getheaders() if name != "Transfer-Encoding"}
            return response.status, headers, response.read()
        finally:
            upstream.close()


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = self.server.answer(self)
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _serve
