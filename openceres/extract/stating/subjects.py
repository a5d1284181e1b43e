"""Takes the template's own words off the names of a site's topics."""

import re
from collections.abc import Sequence

_BREAK = re.compile(r"\s[-–—·•/»]\s|\s?[|｜]\s?|[:：]\s")


def bare_names(names: Sequence[str]) -> list[str]:
    """Names may all end in "University", so only what a mark sets off is the template's."""
    parted = [_BREAK.split(name) for name in names]
    if len(set(names)) < 2:
        return list(names)
    shared = set(parted[0]).intersection(*parted)
    bare = []
    for name, parts in zip(names, parted, strict=True):
        own = [part for part in parts if part not in shared]
        bare.append(name[name.find(own[0]) : name.rfind(own[-1]) + len(own[-1])] if own and shared else name)
    return bare
