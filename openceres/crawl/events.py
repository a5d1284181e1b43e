"""What a crawl reports, one event at a time, so that no site has to fit in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

# The reason of a failure that may mean that the page was deleted. If it lasts, it does.
TO_ANOTHER_PAGE = "redirects to another of the site's pages for the time being"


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
class Answer:
    """What came in place of a page, for the operator to look at."""

    body: bytes
    charset: str | None = None


@dataclass(frozen=True, slots=True)
class Gone:
    """The page is confirmed to exist no more, so its facts retire."""

    name: str
    reason: str
    answer: Answer | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Moved:
    """A known page now lives at `to`: a name that was not known, that this crawl read, and that no other moved to."""

    name: str
    to: str


@dataclass(frozen=True, slots=True)
class OutOfScope:
    """The operator took a known page out of the site, so its facts retire, and that is no sign of trouble."""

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
    answer: Answer | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Finished:
    """The last event. Only when `exhaustive` does a known page that no event named count as gone.

    `pending` has the URLs that were never read and still waited at the deadline, each with its depth. Store them and
    hand them to the next crawl. `notices` are sentences for the operator.
    """

    exhaustive: bool
    cut_short: str | None = None
    pending: Mapping[str, int] = field(default_factory=dict)
    notices: tuple[str, ...] = ()


PageEvent = Captured | Unchanged | Gone | Moved | OutOfScope | Skipped | Failed
CrawlEvent = PageEvent | Finished
