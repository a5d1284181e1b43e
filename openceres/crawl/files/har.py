"""The exchanges in a HAR file, which a browser's developer tools export."""

import json
from base64 import b64decode
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from openceres.crawl import content
from openceres.crawl.files.containers import open_unpacked
from openceres.crawl.files.exchange import BROKE_OFF, Exchange, parse_time
from openceres.errors import InputError

MAX_HAR_BYTES = 512 * 2**20


def read_har(path: Path) -> Iterator[Exchange]:
    try:
        with open_unpacked(path) as file:
            entries = json.loads(content.read_bounded(file, MAX_HAR_BYTES))["log"]["entries"]
        yield from (_exchange(entry) for entry in entries if _may_be_page_or_sheet(entry))
    except content.TooLargeError as error:
        raise InputError(f"{path} is {error}. Export it in parts, and give their folder as the source.") from error
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("not a HAR entry") from error


def _may_be_page_or_sheet(entry: Any) -> bool:
    """A form's answer or a script's fragment of HTML is not the page at its URL."""
    return entry["request"].get("method", "GET") == "GET" and entry.get("_resourceType") not in ("xhr", "fetch")


def _exchange(entry: Any) -> Exchange:
    response = entry["response"]
    headers = {header["name"].lower(): header["value"] for header in response.get("headers") or ()}
    stored = response.get("content") or {}
    content_type = str(headers.get("content-type") or stored.get("mimeType") or "")
    if stored.get("encoding") != "base64":
        # The browser has decoded the text already, whatever the page declares.
        content_type = f"{content_type.partition(';')[0]}; charset=utf-8"
    return Exchange(
        url=str(entry["request"]["url"]),
        at=parse_time(entry["startedDateTime"]),
        # With a 304 comes the body from the browser's cache.
        status=200 if response["status"] == 304 and stored.get("text") else int(response["status"]),
        content_type=content_type,
        location=headers.get("location") or response.get("redirectURL"),
        read=partial(_body, stored),
    )


def _body(stored: dict[str, Any], limit: int) -> bytes:
    if not (text := stored.get("text")) or not isinstance(text, str):
        raise OSError("the HAR file lacks its body; export it with content")
    try:
        body = b64decode(text) if stored.get("encoding") == "base64" else text.encode(errors="replace")
    except ValueError as error:
        raise OSError("its base64 is damaged") from error
    if len(body) > limit:
        raise content.TooLargeError(limit)
    if isinstance(size := stored.get("size"), int) and size > len(body) and content.breaks_off(body):
        raise EOFError(BROKE_OFF)
    return body
