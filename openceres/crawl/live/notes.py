"""What the crawler remembers of a stored page from one night to the next, as `Validators.notes`."""

import json
from dataclasses import astuple, dataclass
from typing import Self

from openceres.crawl.events import Validators

_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Notes:
    """`links` are those that no other page gave first, so all pages' notes together name each URL once.

    `repeat` marks a page of an endless calendar or facet.
    `scripts` names the group of pages that was tried in the browser, and `rendered` is how that came out.
    """

    depth: int = 1
    digest: str = ""
    links: tuple[str, ...] = ()
    repeat: bool = False
    scripts: str | None = None
    rendered: bool = False

    @classmethod
    def of(cls, validators: Validators) -> Self | None:
        """Notes in another format count as none, which costs one unconditional request."""
        if not validators.notes or (stored := json.loads(validators.notes))[0] != _FORMAT:
            return None
        _, depth, digest, links, *rest = stored
        return cls(depth, digest, tuple(links), *rest)

    def dump(self) -> str:
        return json.dumps([_FORMAT, *astuple(self)], separators=(",", ":"))
