"""Choosing the pages to learn from. The choice depends on names and content, never on the order of the crawl."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import md5
from math import sqrt

from openceres.page.document import Page
from openceres.page.origins import origin

SURVEYED_PAGES, SAMPLE_PAGES = 300, 120

# Parsed pages take some thirty times their size, and the whole sample is in memory at once.
_SAMPLE_BYTES = 16 * 2**20
# The model's memory and time go by a page's texts, each of which costs about as much as this much markup.
_FIELD_BYTES = 600
ALWAYS_SAMPLED, _FEWEST_SAMPLED = 12, 3
_NAME_ELEMENT = re.compile(r"<(title|h[12])\b[^>]{0,500}>(.{1,1000}?)</\1", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"<[^>]*>")
_TITLE_SEPARATOR = re.compile(r"\s[-–—·•/»]\s|[|:(),｜：（）]")
_DIGITS = re.compile(r"\d+")
_MOST_SHAPES = 40


def shuffled(names: Iterable[str]) -> list[str]:
    """The host plays no part, so a site gives the same model wherever it is served."""
    return sorted(
        names,
        key=lambda name: (md5(name.removeprefix(f"{origin(name)}/").encode(), usedforsecurity=False).digest(), name),
    )


def spread(names: Iterable[str]) -> list[str]:
    """Shuffled, but so that a small folder of the site, which may have a template of its own, comes up early."""
    ordered = shuffled(names)
    shapes = {name: _shape(name) for name in ordered}
    common = {shape for shape, pages in Counter(shapes.values()).most_common(_MOST_SHAPES) if pages > 1}
    return interleave(ordered, {name: shape if shape in common else None for name, shape in shapes.items()})


def interleave(names: Sequence[str], groups: Mapping[str, object]) -> list[str]:
    """Any prefix of the result holds each group in proportion to the square root of its size, in the given order."""
    members = defaultdict(list)
    for name in names:
        members[groups[name]].append(name)
    turns = {name: (n + 1) / sqrt(len(group)) for group in members.values() for n, name in enumerate(group)}
    return sorted(names, key=turns.__getitem__)


def alternate(favoured: Collection[str], names: Sequence[str]) -> list[str]:
    """Every other place goes to a favoured page while they last, so that the sample stays typical of the site."""
    turns: dict[str, int] = {}
    for first, group in enumerate(([n for n in names if n in favoured], [n for n in names if n not in favoured])):
        turns |= {name: 2 * n + first for n, name in enumerate(group)}
    return sorted(names, key=turns.__getitem__)


def within_budget(pages: Iterable[Page]) -> list[Page]:
    """As many of the first pages as memory allows."""
    taken: list[Page] = []
    total = 0
    for page in pages:
        total += max(len(page.source), _FIELD_BYTES * len(page.fields))
        if total > _SAMPLE_BYTES and len(taken) >= (ALWAYS_SAMPLED if total < 4 * _SAMPLE_BYTES else _FEWEST_SAMPLED):
            break
        taken.append(page)
    return taken


def topic_names(markup: str) -> set[str]:
    """What the page may be about, by its title and top headings, at a fraction of the cost of a parse."""
    found = (html.unescape(_TAG.sub("", match[2])) for match in _NAME_ELEMENT.finditer(markup))
    return {name for text in found for name in title_parts(text)}


def title_parts(title: str) -> set[str]:
    return {" ".join(part.split()) for part in (title, *_TITLE_SEPARATOR.split(title))} - {""}


def _shape(name: str) -> tuple[str, int]:
    folders = name.partition("?")[0].split("://")[-1].rstrip("/").split("/")[:-1]
    return _DIGITS.sub("0", "/".join(folders[: 2 if "://" in name else 1])), len(folders)
