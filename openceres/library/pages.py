"""The forms in which a caller may give a page."""

import os
import re
from pathlib import Path
from typing import NamedTuple, Protocol

from openceres.errors import InputError
from openceres.page.document import Page, parse_page

_FORMS = "Give HTML as str or bytes, a pathlib.Path, a (url, html) pair, or a response with .url and .text."
_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
_FILE_NAME = re.compile(r".*\.x?html?", re.IGNORECASE)
_LONGEST_NAME = 4096


class Response(Protocol):
    """Such as that of Scrapy, Requests or HTTPX."""

    @property
    def url(self) -> object: ...

    @property
    def text(self) -> str: ...


Html = str | bytes | os.PathLike[str]
AnyPage = Html | tuple[str, Html] | Response


class GivenPage(NamedTuple):
    """A file is read only when it is needed, so that a large folder takes no memory."""

    content: str | bytes | Path
    url: str | None

    @property
    def name(self) -> str:
        """Empty for a page that has neither an address nor a file."""
        return self.url or (self.content.name if isinstance(self.content, Path) else "")

    def body(self) -> bytes:
        if isinstance(self.content, Path):
            return _read(self.content)
        return self.content.encode("utf-8", "replace") if isinstance(self.content, str) else self.content

    def parse(self, name: str) -> Page:
        return parse_page(self.body(), name, self.url, "utf-8" if isinstance(self.content, str) else None)


def given_page(page: object, url: object = None) -> GivenPage:
    if isinstance(page, tuple | list) and len(page) == 2 and not isinstance(page[0], bytes | os.PathLike):
        url, page = url or page[0], page[1]
    elif hasattr(page, "url") and isinstance(text := getattr(page, "text", None), str):
        return GivenPage(text, _address(url or page.url))
    address = _address(url)
    if isinstance(page, os.PathLike):
        return GivenPage(Path(page), address)
    if isinstance(page, bytes | bytearray | memoryview):
        return GivenPage(bytes(page), address)
    if not isinstance(page, str):
        raise InputError(f"A page cannot be of the type {type(page).__name__}. {_FORMS}")
    if "<" not in page and len(page) < _LONGEST_NAME:
        _refuse_a_name(page.strip())
    return GivenPage(page, address)


def _address(url: object) -> str | None:
    address = str(url) if url else None
    if address and address.lstrip().startswith("<"):
        raise InputError("A page's URL is HTML. In a pair the URL comes first, as in (url, html).")
    return address


def _refuse_a_name(text: str) -> None:
    if _ADDRESS.fullmatch(text):
        raise InputError(f"{text} is a URL, not HTML, and nothing is fetched here. Fetch it, and give (url, html).")
    if text and (_FILE_NAME.fullmatch(text) or os.path.exists(text)):  # noqa: PTH110 (Path.exists may raise.)
        raise InputError(f"{text!r} is a path, and a str is taken as HTML. Give pathlib.Path({text!r}).")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except IsADirectoryError:
        raise InputError(f'{path} is a folder. Give its pages, as in Path("{path}").glob("*.html").') from None
    except OSError as error:
        raise InputError(f"The page {path} cannot be read: {error.strerror}. Check the path.") from None
