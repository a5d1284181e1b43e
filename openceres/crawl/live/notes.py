"""What the crawler remembers of a stored page from one night to the next, as `Validators.notes`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Self

from openceres.crawl.events import Validators
from openceres.crawl.summary import PageSummary

_FORMAT = 1
_SHRUNK_TO = 0.6


@dataclass(frozen=True, slots=True)
class Notes:
    """`links` are those that no other page gave first, so all pages' notes together name each URL once.

    `setup` is `Job.setup` at the time. `repeat` marks a page of an endless calendar or facet.
    `scripts` names the group of pages that was tried in the browser, and `rendered` is how that came out.
    `entry` is the operator's URL that led here. `closed` says that the page ended with its end tags.
    `headline`, `gist` and `size` are the summary's. `settings` are the `links` whose text names a currency or language.
    `access` is known where the crawl logs in. Stored notes may end at any field from `entry` on.
    """

    setup: str
    depth: int = 1
    digest: str = ""
    links: tuple[str, ...] = ()
    repeat: bool = False
    scripts: str | None = None
    rendered: bool = False
    entry: str | None = None
    closed: bool = False
    headline: str = ""
    gist: str = ""
    size: int = 0
    settings: Sequence[str] = ()
    access: int | None = None

    @classmethod
    def of(cls, validators: Validators | None) -> Self:
        """Notes in another format count as empty, which costs one unconditional request."""
        if not validators or not validators.notes or (stored := json.loads(validators.notes))[0] != _FORMAT:
            return cls("")
        _, setup, depth, digest, links, *rest = stored
        return cls(setup, depth, digest, tuple(links), *rest)

    @classmethod
    def of_text(cls, summary: PageSummary, url: str) -> Self:
        return cls("", digest=summary.digest, headline=summary.headline, gist=summary.gist(url), size=summary.size)

    def can_answer_for_page(self, setup: str, entry: str | None) -> bool:
        """Whether a 304 would mean anything. The frame of a JavaScript page stays the same while its facts change."""
        return not self.rendered and (self.setup, self.entry) == (setup, entry)

    def is_same_page(self, now: "Notes") -> bool:
        """Whether what is served now is plainly this page, and not something shown in its place."""
        return self.digest == now.digest or (self.headline == now.headline and now.size > _SHRUNK_TO * self.size)

    def with_validators(self, headers: Mapping[str, str]) -> Validators:
        # A page written within this very second may change again within it, and the date would not show that.
        modified = None if headers.get("last-modified") == headers.get("date") else headers.get("last-modified")
        return Validators(headers.get("etag"), modified, json.dumps([_FORMAT, *astuple(self)], separators=(",", ":")))


def conditions_for(validators: Validators) -> dict[str, str]:
    headers = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in headers.items() if value}
