"""Answering the tab's requests over DevTools.

The browser gets the document that the crawler has fetched already, and no other: where a script wants to go, the
crawler decides. Secret headers are added request by request, since the browser's own setting sends them to every host.
"""

import json
import threading
from base64 import b64encode
from contextlib import suppress
from typing import Any

import websocket
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, to_unicode

from openceres.crawl.content import charset_of
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import Reply
from openceres.page.decode import decode


class Interceptor:
    """It ends with the browser. `left_for` is where the current page tried to navigate."""

    def __init__(self, tab_socket: str, job: Job) -> None:
        self.left_for: str | None = None
        self._job = job
        self._frame = tab_socket.rpartition("/")[2]
        self._document: Reply | None = None
        self._url = ""
        self._socket = websocket.create_connection(tab_socket, suppress_origin=True, http_no_proxy=["*"])
        self._send("Fetch.enable", {"patterns": [{} if job.credentials.headers else {"resourceType": "Document"}]})
        self._socket.recv()
        threading.Thread(target=self._listen, daemon=True).start()

    def expect(self, document: Reply) -> None:
        self._document, self._url, self.left_for = document, document.url.partition("#")[0], None

    def _listen(self) -> None:
        with suppress(OSError, websocket.WebSocketException, ValueError):
            while True:
                event = json.loads(self._socket.recv())
                if event.get("method") == "Fetch.requestPaused":
                    method, parameters = self._answer(event["params"])
                    self._send(method, {"requestId": event["params"]["requestId"], **parameters})
        self._socket.close(timeout=0)

    def _answer(self, paused: dict[str, Any]) -> tuple[str, dict[str, object]]:
        request = paused["request"]
        if paused["resourceType"] == "Document":
            in_tab = paused["frameId"] == self._frame
            if not in_tab or self._job.normalize(request["url"]) != self._url:
                self.left_for = request["url"] if in_tab else self.left_for
                return "Fetch.failRequest", {"errorReason": "Aborted"}
            if self._document:
                document, self._document = self._document, None
                return "Fetch.fulfillRequest", _as_response(document)
        if not self._job.may_see_secrets(request["url"]):
            return "Fetch.continueRequest", {}
        headers = request["headers"] | self._job.credentials.headers
        return "Fetch.continueRequest", {"headers": [{"name": name, "value": value} for name, value in headers.items()]}

    def _send(self, method: str, parameters: dict[str, object]) -> None:
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))


def _as_response(reply: Reply) -> dict[str, object]:
    """In the page's own encoding, which its scripts inherit, unless Chromium would then read other text than we do."""
    served_type = reply.headers.get("content-type", "")
    label = charset_of(served_type)
    text = decode(reply.body, label)
    declared = http_content_type_encoding(served_type) or html_body_declared_encoding(reply.body)
    body, label = (
        (reply.body, label) if declared and to_unicode(reply.body, declared) == text else (text.encode(), "utf-8")
    )
    headers = [("Content-Type", f"text/html; charset={label}" if label else "text/html")]
    headers += [("Set-Cookie", cookie) for cookie in reply.cookies]
    return {
        "responseCode": 200,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        "body": b64encode(body).decode(),
    }
