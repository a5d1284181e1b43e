"""Takes out of the links of a page's items what only tells their position."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

_PARAMETER = re.compile(r"(?<=[?&])([^=&#]+)=([^&#]*)&?")
_LAST_NUMBER = re.compile(r"(\d{1,6})\D*$")


def position_parameters(links: Sequence[str]) -> list[str]:
    """Those that count the links up. They would give an item a new address whenever it moves."""
    parameters = [dict(_PARAMETER.findall(link)) for link in links]
    counting = []
    for name in parameters[0] if len(links) > 2 else ():
        numbers = [int(found[1]) for own in parameters if (found := _LAST_NUMBER.search(own.get(name, "")))]
        if len(numbers) == len(links) and all(second == first + 1 for first, second in pairwise(numbers)):
            counting.append(name)
    # An id may count up too, but then it is all that tells the links apart.
    return counting if len({without_parameters(link, counting) for link in links}) > 0.8 * len(links) else []


def without_parameters(link: str, names: Collection[str]) -> str:
    if not names:
        return link
    return _PARAMETER.sub(lambda found: "" if found[1] in names else found[0], link).rstrip("?&")
