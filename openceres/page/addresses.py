"""Where a page says that it lives, and where its copies for other languages and countries do."""

import hashlib
from typing import NamedTuple

from openceres.page.document import Page


class Addresses(NamedTuple):
    """`copies` is equal for pages that name each other with `hreflang`."""

    own: str | None
    copies: str | None
    language: str | None


def addresses_of(page: Page) -> Addresses:
    canonical, alternates = None, set()
    for link in page.root.iter("link"):
        if not (href := link.get("href")):
            continue
        if link.get("rel", "").lower() == "canonical":
            canonical = canonical or href
        elif link.get("hreflang", "x-default").lower() != "x-default":
            alternates.add(page.resolve(href))
    declared = page.resolve(canonical or page.meta("og:url") or "")
    own = declared if declared.startswith(("http://", "https://")) else page.url
    # Some sites name their home pages on every page. With its own address added, each then has a set of its own.
    group = sorted({url.partition("//")[2].rstrip("/") for url in (*alternates, own)}) if own else []
    copies = hashlib.sha256(" ".join(group).encode()).hexdigest()[:16] if len(group) > 1 else None
    return Addresses(own, copies, page.language)
