"""A URL's scheme, host and port."""

import re

_ORIGIN = re.compile(r"https?://[^/?#]+", re.IGNORECASE)


def origin(url: str) -> str:
    """Empty for anything but an HTTP address."""
    found = _ORIGIN.match(url)
    return found[0] if found else ""
