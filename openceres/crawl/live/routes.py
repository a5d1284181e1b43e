"""Orders new URLs so that a limited crawl reaches things of every kind, and not every tab of the first few."""

import re
from collections import Counter
from math import log2

from openceres.crawl import urls

_VALUE = re.compile(r"=[^&]*")
_NUMBERED = re.compile(r"(?:^|=)\d+(?:\.\w+)?$")
_MOST_REMEMBERED = 500_000
# These count as so many more links from the start. They are bounded, so that no page is first found by a long detour.
_TAB_DELAY, _LONGEST_DELAY = 2, 6


class Routes:
    """A tab is an address whose last step also ends others, as `/stars` and `?tab=reviews` do. A thing's is its own."""

    def __init__(self) -> None:
        self._endings: set[int] = set()
        self._waiting: Counter[object] = Counter()

    def delay(self, url: str) -> float:
        """It grows with the number of URLs that took the same route before."""
        path, _, query = urls.place(url).partition("?")
        *folders, last = path.rstrip("/").split("/")
        ending = query or last
        # A lone `?id=7` names a thing, while `/issues?label=7` filters a page that is known already.
        is_numbered = _NUMBERED.search(ending) and not (query and ("&" in query or hash(last) in self._endings))
        is_tab = not is_numbered and (hash(ending) in self._endings or (bool(query) and hash(last) in self._endings))
        if len(self._endings) < _MOST_REMEMBERED:
            self._endings.add(hash(ending))
        named = last if is_tab or query else folders[-1] if is_numbered and folders else ""
        route = len(folders), urls.mask_digits(named), _VALUE.sub("", query), is_tab
        earlier = self._waiting[route]
        self._waiting[route] += 1
        return min(_TAB_DELAY + earlier if is_tab else log2(1 + earlier) / 2, _LONGEST_DELAY)
