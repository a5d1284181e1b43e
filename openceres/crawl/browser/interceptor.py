"""Answering the browser's requests over DevTools: the tab's, and those of any worker that a page starts.

The browser gets the document that the crawler has fetched already, and no other: where a script wants to go, the
crawler decides. Secret headers are added request by request, since the browser's own setting sends them to every host.
"""

import json
import threading
from base64 import b64encode
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import websocket
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, to_unicode

from openceres.crawl import urls
from openceres.crawl.content import charset_of
from openceres.crawl.controls import is_transaction
from openceres.crawl.http.job import Job
from openceres.crawl.http.reply import Reply
from openceres.page.browser import Browser
from openceres.page.decode import decode
from openceres.page.domains import domain_of

RobotsCheck = Callable[[str], Future[bool]]

_CLOSED = (OSError, websocket.WebSocketException)
_FOR_CONTENT = ("Script", "XHR", "Fetch")


class Interceptor:
    """It ends with the browser. `left_for` is where the current page tried to navigate.

    `disallowed` is a script or data of the site that robots.txt kept from the page. While `cut_off`, no request passes.
    """

    def __init__(self, browser: Browser, job: Job, robots_allow: RobotsCheck) -> None:
        self.left_for: str | None = None
        self.disallowed: str | None = None
        self.cut_off = False
        self._job = job
        self._robots_allow = robots_allow
        self._frame = browser.tab_id
        self._document: Reply | None = None
        self._url = ""
        self._socket = websocket.create_connection(browser.socket, suppress_origin=True, http_no_proxy=["*"])
        self._send("Fetch.enable")
        self._socket.recv()
        threading.Thread(target=self._listen, daemon=True).start()

    def expect(self, document: Reply) -> None:
        self._document, self._url = document, document.url.partition("#")[0]
        self.left_for, self.disallowed, self.cut_off = None, None, False

    def _listen(self) -> None:
        with suppress(*_CLOSED, ValueError):
            while True:
                event = json.loads(self._socket.recv())
                if event.get("method") == "Fetch.requestPaused":
                    self._answer(event["params"])
        self._socket.close(timeout=0)

    def _answer(self, paused: dict[str, Any]) -> None:
        url, is_get = paused["request"]["url"], paused["request"]["method"] == "GET"
        if self.cut_off:
            self._abort(paused)
        elif paused["resourceType"] != "Document":
            if urls.is_action(url) or (not is_get and is_transaction(urls.place(url))):
                self._refuse(paused)
            else:
                self._robots_allow(url).add_done_callback(lambda allowed: self._obey_robots(paused, allowed))
        elif paused.get("frameId") != self._frame or not is_get:
            self._abort(paused)
        elif self._job.normalize(url) != self._url:
            self.left_for = url
            self._abort(paused)
        elif self._document:
            document, self._document = self._document, None
            self._send("Fetch.fulfillRequest", requestId=paused["requestId"], **_as_response(document))
        else:
            self._pass(paused)

    def _obey_robots(self, paused: dict[str, Any], allowed: Future[bool]) -> None:
        url = paused["request"]["url"]
        with suppress(*_CLOSED):
            if allowed.cancelled() or allowed.exception():
                self._abort(paused)
            elif allowed.result():
                self._pass(paused)
            else:
                if paused["resourceType"] in _FOR_CONTENT and domain_of(url) == domain_of(self._url):
                    self.disallowed = url
                self._refuse(paused)

    def _pass(self, paused: dict[str, Any]) -> None:
        request, changes = paused["request"], {}
        if self._job.credentials.headers and self._job.may_see_secrets(request["url"]):
            changes["headers"] = _listed((request["headers"] | self._job.credentials.headers).items())
        self._send("Fetch.continueRequest", requestId=paused["requestId"], **changes)

    def _abort(self, paused: dict[str, Any]) -> None:
        self._send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")

    def _refuse(self, paused: dict[str, Any]) -> None:
        """With an answer that the page may read, or it would count as an outage. A 403 would count as a lost login."""
        origin = paused["request"]["headers"].get("Origin", "*")
        headers = _listed([("Access-Control-Allow-Origin", origin), ("Access-Control-Allow-Credentials", "true")])
        self._send("Fetch.fulfillRequest", requestId=paused["requestId"], responseCode=451, responseHeaders=headers)

    def _send(self, method: str, **parameters: object) -> None:
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))


def _listed(headers: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in headers]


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
    return {
        "responseCode": 200,
        "responseHeaders": _listed(headers),
        "body": b64encode(body).decode(),
    }
