"""An archived response, whichever format held it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

BROKE_OFF = "the capture was cut short"


@dataclass(frozen=True, slots=True)
class Exchange:
    """`read` takes a size limit, and is valid until the next exchange is taken. It raises if the body is not whole.

    A revisit has no `read`: its body is that of the exchange with the same `digest`.
    `framed` says that a body that broke off would be noticed. `key` is what a `Submission` calls it.
    """

    url: str
    at: datetime
    status: int
    content_type: str
    location: str | None
    read: Callable[[int], bytes] | None
    digest: str | None = None
    framed: bool = True
    key: str = ""


@dataclass(frozen=True, slots=True)
class Submission:
    """Says that the exchange with this key, which may come earlier or later, answered a form or a script.

    Such an answer is not the page at its URL.
    """

    key: str


def parse_time(text: str) -> datetime:
    at = datetime.fromisoformat(text)
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
