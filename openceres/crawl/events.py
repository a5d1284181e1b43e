"""What a crawl reports, one event at a time, so that no site has to fit in memory."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Validators:
    """What an earlier crawl knew of a page, for a conditional request."""

    etag: str | None = None
    last_modified: str | None = None
    # The crawler's own memory of the page, such as the links that a 304 does not repeat. Store it and hand it back.
    notes: str | None = None


@dataclass(frozen=True, slots=True)
class Captured:
    """A page's bytes. `name` is its URL or, for a saved page, its path below the source."""

    name: str
    body: bytes
    url: str | None = None
    charset: str | None = None
    validators: Validators | None = None
    captured_at: datetime | None = None
    # The page's CSS, by the href that the page links it with. Pages that share a sheet share the bytes object.
    style_sheets: tuple[tuple[str, bytes], ...] = ()


@dataclass(frozen=True, slots=True)
class Unchanged:
    """The server confirmed that the stored page is still current."""

    name: str


@dataclass(frozen=True, slots=True)
class Gone:
    """The page is confirmed to exist no more, so its facts retire."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Skipped:
    """Seen and left out on purpose, such as an image or a duplicate."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Failed:
    """The page could not be read this time. Its facts stay."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event. Only when `exhaustive` does a known page that no event named count as gone."""

    exhaustive: bool
    cut_short: str | None = None


PageEvent = Captured | Unchanged | Gone | Skipped | Failed
CrawlEvent = PageEvent | Finished
