"""What comes of one request: a reply or an error."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from openceres.crawl.content import charset_of
from openceres.crawl.events import Answer
from openceres.crawl.styles import join

_ASCII = bytes(range(128))


@dataclass(frozen=True)
class Reply:
    """Header names are in lower case."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def location(self) -> str | None:
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        # As in a browser, bytes beyond ASCII go back to the server as they came.
        return join(self.url, quote(self.headers["location"], _ASCII, "latin-1"))

    @property
    def charset(self) -> str | None:
        return charset_of(self.headers.get("content-type", ""))

    @property
    def is_outage(self) -> bool:
        """Whether the server is down or overloaded, which says nothing about the page."""
        return self.status >= 500 or self.status == 429

    @property
    def is_framed(self) -> bool:
        """Whether a body that broke off would have been noticed. If not, it simply ended with the connection."""
        compressed = self.headers.get("content-encoding", "").lower() in ("gzip", "deflate", "br", "zstd")
        return compressed or "content-length" in self.headers or "transfer-encoding" in self.headers


class FetchError(Exception):
    """`transient` failures may pass, so they are retried. No failure retires a fact."""

    def __init__(self, reason: str, transient: bool = True, answer: Answer | None = None) -> None:
        super().__init__(reason)
        self.transient = transient
        self.answer = answer


class ForbiddenError(FetchError):
    """No request was made, on purpose."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, transient=False)


class OutOfTimeError(Exception):
    """The request would have to start after the crawl's deadline."""
