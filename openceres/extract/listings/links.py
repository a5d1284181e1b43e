"""The link to an item's own page."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from openceres.extract.repeats.cells import Cell, Row, leads_away

_PARAMETER = re.compile(r"(?<=[?&])([^=&#]+)=([^&#]*)&?")
_LAST_NUMBER = re.compile(r"(\d{1,6})\D*$")


def item_link(row: Row, named: Cell | None) -> str | None:
    """The name's link. A table's row may instead lead with one, and a card have it on its picture or its button."""
    if named and named.link:
        return named.link
    if row.parts[0].tag == "tr" and named and named.label:
        return row.cells[0].link or _only_link(row)
    links = [link for part in row.parts for link in part.element.iter("a") if leads_away(link.get("href"))]
    hrefs = [link.get("href", "").strip() for link in links]
    wordless = [
        href
        for link, href in zip(links, hrefs, strict=True)
        if link.find(".//img") is not None or (not len(link) and not (link.text or "").strip())
    ]
    return max(hrefs, key=lambda href: (hrefs.count(href), href in wordless), default=None)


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


def _only_link(row: Row) -> str | None:
    """The last cell's, as in a column of "Details" links. Others lead to the pages of their own values."""
    last = next(row.parts[0].element.iterchildren("td", reversed=True), None)
    link = None if last is None else last.find(".//a")
    is_value = last is not None and any(cell.part.element is last and cell.label for cell in row.cells)
    return None if link is None or is_value else leads_away(link.get("href"))
