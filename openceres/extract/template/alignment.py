"""Aligns a site's pages into one tree of places, so that an element on one page has its counterparts on the others.

A place is a path of tags without positions, so optional and repeated elements shift nothing. A class name or id joins
a step only where it has siblings of the same tag to tell apart, and only if it recurs across pages.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from openceres.page.reader import PageText, Part

_NUMBERING = re.compile(r"[\d/]+")
# Names for an element's position or state, which its like siblings have on another row or day.
_PASSING = re.compile(r"\.(?:(?:.*[-_])?(?:odd|even)|first|last|(?:is-)?(?:active|selected))", re.IGNORECASE)
_REMEMBERED_STEPS = 50_000


class Places:
    """`names` has, for the place of a tag, the names that tell its elements apart, the most telling first."""

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        self.names = names
        self._steps: dict[tuple[str, str, str, str | None], str] = {}

    def locate(self, part: Part) -> str:
        """The part's place. Its parent has one already."""
        step = part.parent.place if part.parent else "", part.tag, part.classes, part.element.get("id")
        if (place := self._steps.get(step)) is None:
            place = f"{step[0]}/{part.tag}"
            own = _names(*step[2:])
            place += next((name for name in self.names.get(place, ()) if name in own), "")
            if len(self._steps) > _REMEMBERED_STEPS:
                self._steps.clear()
            self._steps[step] = place = sys.intern(place)
        return place


def align_pages(texts: Sequence[PageText]) -> Places:
    """Also gives every part of these pages its place."""
    names: dict[str, list[str]] = {}
    places = Places(names)
    levels: dict[int, list[tuple[int, Part]]] = defaultdict(list)
    for page, text in enumerate(texts):
        for part in text.parts[1:]:
            levels[part.depth].append((page, part))
    for depth in sorted(levels):
        alike = defaultdict(list)
        for page, part in levels[depth]:
            alike[f"{part.parent.place if part.parent else ''}/{part.tag}"].append((page, part))
        for place, members in alike.items():
            if len({part.parent for _, part in members}) < len(members) and (found := _telling(members, len(texts))):
                names[place] = found
            for _, part in members:
                part.place = places.locate(part)
    return places


def _telling(members: Sequence[tuple[int, Part]], sample_pages: int) -> list[str]:
    """Names on many pages first, as a state such as `sold-out` is on fewer. Among equals, the more specific."""
    pages: dict[str, set[int]] = defaultdict(set)
    elements: Counter[str] = Counter()
    for page, part in members:
        for name in _names(part.classes, part.element.get("id")):
            pages[name].add(page)
            elements[name] += 1
    recurring = (name for name in pages if len(pages[name]) >= min(2, sample_pages))
    return sorted(recurring, key=lambda name: (-len(pages[name]), elements[name], name))


@lru_cache(maxsize=8192)
def _names(classes: str, own_id: str | None) -> frozenset[str]:
    names = [f".{name}" for name in classes.split()] + ([f"#{own_id}"] if own_id else [])
    return frozenset(_NUMBERING.sub("", name) for name in names if not _PASSING.fullmatch(name))
