"""What the crawler remembers of a stored page from one night to the next, as `Validators.notes`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from typing import Self

from openceres.crawl import urls
from openceres.crawl.events import Validators

UNLISTED = "no longer in the file of URLs"

_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Notes:
    """`links` are those that no other page gave first, so all pages' notes together name each URL once.

    `setup` is `Job.setup` at the time. `repeat` marks a page of an endless calendar or facet.
    `scripts` names the group of pages that was tried in the browser, and `rendered` is how that came out.
    `entry` is the URL in the operator's file that led here, by a redirect, a sitemap or links.
    """

    setup: str
    depth: int = 1
    digest: str = ""
    links: tuple[str, ...] = ()
    repeat: bool = False
    scripts: str | None = None
    rendered: bool = False
    entry: str | None = None

    @classmethod
    def of(cls, validators: Validators) -> Self | None:
        """Notes in another format count as none, which costs one unconditional request."""
        if not validators.notes or (stored := json.loads(validators.notes))[0] != _FORMAT:
            return None
        _, setup, depth, digest, links, *rest = stored
        return cls(setup, depth, digest, tuple(links), *rest)

    def can_answer_for_page(self, setup: str) -> bool:
        """Whether a 304 would mean anything. The frame of a JavaScript page stays the same while its facts change."""
        return not self.rendered and self.setup == setup

    def with_validators(self, headers: Mapping[str, str]) -> Validators:
        # A page written within this very second may change again within it, and the date would not show that.
        modified = None if headers.get("last-modified") == headers.get("date") else headers.get("last-modified")
        return Validators(headers.get("etag"), modified, json.dumps([_FORMAT, *astuple(self)], separators=(",", ":")))


def unlisted(known: Mapping[str, Validators], listed: Iterable[str]) -> list[str]:
    """The known pages that neither are on the list nor were reached from it."""
    entries = set(map(urls.identity, listed))
    absent = ((url, Notes.of(known[url])) for url in known if urls.identity(url) not in entries)
    return [url for url, notes in absent if not (notes and notes.entry and urls.identity(notes.entry) in entries)]


def conditions_for(validators: Validators) -> dict[str, str]:
    headers = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in headers.items() if value}
